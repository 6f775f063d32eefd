/** The sandbox on the CLIs besides claude and codex. */
import { copilot } from "./support/clis/copilot.ts";
import { dsh } from "./support/clis/dsh.ts";
import { gemini } from "./support/clis/gemini.ts";
import { kimi } from "./support/clis/kimi.ts";
import { opencode } from "./support/clis/opencode.ts";
import { pi } from "./support/clis/pi.ts";
import { qwen } from "./support/clis/qwen.ts";
import { confinement } from "./support/confinement.ts";

const reads = (tool: string, key: string) => (path: string) => ({ tool, input: { [key]: path } });

const CLIS = [
  [pi, { read: reads("read", "path") }],
  [opencode, { read: reads("read", "filePath") }],
  [gemini, { read: reads("read_file", "file_path"), byRunTool: true }],
  [qwen, { read: reads("read_file", "file_path"), byRunTool: true }],
  [copilot, { read: reads("view", "path"), byRunTool: true }],
  [kimi, { byRunTool: true }],
  [dsh, { read: reads("read", "file_path"), byRunTool: true }],
] as const;

for (const [recipe, options] of CLIS) confinement(recipe, options);
