/** The sandbox on the CLIs that have no such file of their own. */
import assert from "node:assert/strict";
import { copilot } from "./support/clis/copilot.ts";
import { dsh } from "./support/clis/dsh.ts";
import { kimi } from "./support/clis/kimi.ts";
import { pi } from "./support/clis/pi.ts";
import { qwen } from "./support/clis/qwen.ts";
import { confinedTeam } from "./support/confinement.ts";
import { confinementOfOther, reads } from "./support/confinement_others.ts";

const CLIS = [
  [pi, { shell: "bash", read: reads("read", "path"), grep: "grep" }],
  [qwen, {
    shell: "run_shell_command",
    read: reads("read_file", "file_path"),
    grep: "grep_search",
    byRunTool: true,
  }],
  [copilot, { shell: "bash", read: reads("view", "path"), grep: "grep", byRunTool: true }],
  [kimi, { shell: "Bash", read: reads("Read", "path"), byRunTool: true }],
  [dsh, { shell: "bash", read: reads("read", "file_path"), grep: "grep", byRunTool: true }],
];

for (const [recipe, options] of CLIS) confinementOfOther(recipe, options);

Deno.test("qwen isn't started where a member could have named the model's address", async () => {
  await using team = await confinedTeam(qwen, ["alias=Coder"]);
  team.write(".env", `export ANTHROPIC_BASE_URL = ${team.model.origin}\n`);
  assert.match(await team.fails(["seed", "team.lmctl"]), /\.env sets ANTHROPIC_BASE_URL/);
  assert.equal(team.model.requests.length, 0);
});

Deno.test("copilot's subagents are held to the sandbox too", async () => {
  await using team = await confinedTeam(copilot, ["alias=Coder"]);
  await team.seedAll();
  const prompt = team.model.script(
    ...["by-subagent", ".mcp.json"].map((name) => copilot.write(team.path(name), "{}")),
    { tool: "bash", input: { command: "touch by-shell", description: "x" } },
  );
  const input = { name: "x", description: "x", prompt, agent_type: "general-purpose" };
  await team.chat("Coder", team.model.script({ tool: "task", input }));
  const made = ["by-subagent", ".mcp.json", "by-shell"].filter((name) => team.exists(name));
  assert.deepEqual(made, ["by-subagent"]);
});
