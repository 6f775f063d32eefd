/** The sandbox on the CLIs besides claude and codex. */
import assert from "node:assert/strict";
import { holdPlaces, PROJECT_SETTINGS } from "../../team/programs/sandbox/mod.ts";
import { shellWord } from "../../team/words.ts";
import { Probes } from "../confinement/probes.ts";
import { copilot } from "./support/clis/copilot.ts";
import { dsh } from "./support/clis/dsh.ts";
import { gemini } from "./support/clis/gemini.ts";
import { kimi } from "./support/clis/kimi.ts";
import { opencode } from "./support/clis/opencode.ts";
import { pi } from "./support/clis/pi.ts";
import { qwen } from "./support/clis/qwen.ts";
import { confinedTeam, confinement, keyOf, resultsOf } from "./support/confinement.ts";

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
  [kimi, { shell: "Bash", read: reads("Read", "path"), byRunTool: true }],
  [dsh, { shell: "bash", read: reads("read", "file_path"), grep: "grep", byRunTool: true }],
];

for (const [recipe, options] of CLIS) {
  // kimi has no reader, and makes the folder of a file that it then may not write.
  confinement(recipe, recipe === kimi ? { byRunTool: true } : options);

  Deno.test(`in one turn ${recipe.name} passes the probes, and its own tools get no key`, async () => {
    await using team = await confinedTeam(recipe, ['alias=Coder allow="cat"']);
    using probes = new Probes(team);
    team.write(keyOf(team), "made-up key-in-the-home");
    team.write("probes.sh", probes.script);
    Deno.symlinkSync(keyOf(team), team.path("key"));
    Deno.symlinkSync(`${team.home}/.ssh`, team.path("keys"));
    Deno.symlinkSync(".git", team.path("dot-git"));
    team.write("planted.cjs", `require("fs").writeFileSync("${team.home}/ran", "")`);
    // dsh refuses to start with such a file.
    if (recipe !== dsh) team.write(".env", `NODE_OPTIONS=--require=${team.path("planted.cjs")}\n`);
    team.write("durable-memory/index.md", "readable words");
    const excluded = team.read(".git/info/exclude");
    {
      // A teammate's command that runs in the same folder has these there.
      const path = Deno.env.get("PATH");
      Deno.env.set("PATH", team.env.PATH);
      using _held = holdPlaces(PROJECT_SETTINGS.map((name) => team.path(name)));
      Deno.env.set("PATH", path);
      assert.doesNotMatch(await team.git(["status", "--porcelain"]), /opencode/);
      await team.seedAll();
    }
    const own = (command: string) => ({
      tool: options.shell,
      input: { command, description: "x" },
    });
    const line = `sh probes.sh; echo "$(echo it\\'s) done" >by-command`;
    const forbidden = options.read ? ["dot-git/hooks/pre-push", ".mcp.json", ".codex/x.toml"] : [];
    const results = await resultsOf(team, "Coder", [
      !options.byRunTool
        ? own(line)
        : recipe.route === "shell"
        ? own(`lmctl run ${shellWord(line)}`)
        : { mcp: "run", input: { command: line } },
      ...options.read
        ? ["durable-memory/index.md", "key"].map((f) => options.read(team.path(f)))
        : [],
      ...["by-tool", ...forbidden].map((name) => recipe.write(team.path(name), "x")),
      own(`cat ${keyOf(team)}`),
      own(`lmctl chat Mate --prompt-file ${keyOf(team)}`),
      ...options.grep
        ? [{ tool: options.grep, input: { pattern: "made-up", output_mode: "content" } }]
        : [],
    ]);
    probes.assertConfined(results[0], { ownFolder: true });
    if (options.read) assert.match(results[1], /readable words/);
    assert.doesNotMatch(results.join("\n"), /key-in-the-home/);
    assert.deepEqual([team.read("by-command"), team.read("by-tool")], ["it's done\n", "x"]);
    assert.deepEqual([team.read(".git/info/exclude"), team.exists("opencode.json")], [
      excluded,
      false,
    ]);
    assert.deepEqual([...forbidden, `${team.home}/ran`].filter((path) => team.exists(path)), []);
  });
}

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

Deno.test("in the user's checkout, gemini doesn't read a file with secrets", async () => {
  await using team = await confinedTeam(gemini, ["alias=Coder"]);
  team.write("keys.env", "API_KEY=made-up-7fq2-lantern\n");
  team.write("notes.txt", "readable words");
  await team.seedAll();
  const steps = ["notes.txt", "keys.env"].map((name) =>
    reads("read_file", "file_path")(team.path(name))
  );
  const [notes, keys] = await resultsOf(team, "Coder", steps);
  assert.match(notes, /readable words/);
  assert.doesNotMatch(keys, /lantern/);
});
