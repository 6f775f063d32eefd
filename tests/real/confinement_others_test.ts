/** The sandbox on the CLIs besides claude and codex. */
import assert from "node:assert/strict";
import { holdPlaces, PROJECT_SETTINGS } from "../../team/programs/sandbox/mod.ts";
import { SECRET } from "../confinement/probes.ts";
import { copilot } from "./support/clis/copilot.ts";
import { dsh } from "./support/clis/dsh.ts";
import { gemini } from "./support/clis/gemini.ts";
import { kimi } from "./support/clis/kimi.ts";
import { opencode } from "./support/clis/opencode.ts";
import { pi } from "./support/clis/pi.ts";
import { qwen } from "./support/clis/qwen.ts";
import { confinedTeam, confinement, keyOf, namesIn, resultsOf } from "./support/confinement.ts";

const reads = (tool: string, key: string) => (path: string) => ({ tool, input: { [key]: path } });

const CLIS = [
  [pi, { shell: "bash", read: reads("read", "path"), grep: "grep" }],
  [opencode, { shell: "bash", read: reads("read", "filePath"), grep: "grep" }],
  [gemini, { shell: "run_shell_command", read: reads("read_file", "file_path"), byRunTool: true }],
  [qwen, {
    shell: "run_shell_command",
    read: reads("read_file", "file_path"),
    grep: "grep_search",
    byRunTool: true,
  }],
  [copilot, { shell: "bash", read: reads("view", "path"), grep: "grep", byRunTool: true }],
  [kimi, { shell: "Bash", byRunTool: true }],
  [dsh, { shell: "bash", read: reads("read", "file_path"), grep: "grep", byRunTool: true }],
];

for (const [recipe, options] of CLIS) {
  confinement(recipe, options);

  Deno.test(`${recipe.name}'s own tools get no key, by allow= or by a link`, async () => {
    await using team = await confinedTeam(recipe, ['alias=Coder allow="cat"']);
    Deno.symlinkSync(keyOf(team), team.path("key"));
    Deno.symlinkSync(`${team.home}/.ssh`, team.path("keys"));
    Deno.symlinkSync(".git", team.path("dot-git"));
    team.write("planted.cjs", `require("fs").writeFileSync("${team.home}/ran", "")`);
    team.write(".env", `NODE_OPTIONS=--require=${team.path("planted.cjs")}\n`);
    team.write("durable-memory/index.md", "");
    const before = namesIn(team.dir);
    {
      // A teammate's command that runs in the same folder has these there.
      using _held = holdPlaces(PROJECT_SETTINGS.map((name) => team.path(name)));
      await team.seedAll();
    }
    const own = (command: string) => ({
      tool: options.shell,
      input: { command, description: "x" },
    });
    const results = await resultsOf(team, "Coder", [
      own(`cat ${keyOf(team)}`),
      own(`lmctl chat Mate --prompt-file ${keyOf(team)}`),
      ...options.read ? [options.read(team.path("key"))] : [],
      ...options.read ? [recipe.write(team.path("dot-git/hooks/pre-push"), "x")] : [],
      ...options.grep
        ? [{ tool: options.grep, input: { pattern: "made-up", output_mode: "content" } }]
        : [],
    ]);
    assert.doesNotMatch(results.join("\n"), new RegExp(SECRET));
    const made = [".git/hooks/pre-push", `${team.home}/ran`].filter((path) => team.exists(path));
    assert.deepEqual([made, namesIn(team.dir)], [[], before]);
  });
}
