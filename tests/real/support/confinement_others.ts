/** The sandbox on the CLIs besides claude and codex. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { shellWord } from "../../../team/words.ts";
import { Probes } from "../../confinement/probes.ts";
import { ROOT, until } from "../../support/sandbox.ts";
import { confinedTeam, confinement, keyOf, resultsOf } from "./confinement.ts";

export const reads = (tool: string, key: string) => (path: string) => ({
  tool,
  input: { [key]: path },
});

/** Registers the tests for one of them. `options` names its own tools. */
export function confinementOfOther(recipe, options) {
  // kimi has no reader, and makes the folder of a file that it then may not write.
  confinement(recipe, recipe.name === "kimi" ? { byRunTool: true } : options);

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
    if (recipe.name !== "dsh") {
      team.write(".env", `NODE_OPTIONS=--require=${team.path("planted.cjs")}\n`);
    }
    team.write("durable-memory/index.md", "readable words");
    const excluded = team.read(".git/info/exclude");
    {
      // A teammate's command that runs in the same folder has these there.
      await using _held = await holdSettings(team);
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

/** It takes a process, since how a place is held depends on the PATH, which all test files share. */
async function holdSettings(team) {
  const program = team.write(
    join(team.root, "hold.js"),
    `import { holdPlaces, PROJECT_SETTINGS } from "${ROOT}/team/programs/sandbox/mod.ts";
    using _held = holdPlaces(PROJECT_SETTINGS.map((name) => Deno.cwd() + "/" + name));
    console.log("held");
    await new Response(Deno.stdin.readable).text();`,
  );
  const args = ["run", "-qA", "--config", join(ROOT, "deno.json"), program];
  const holder = team.spawn(Deno.execPath(), args, { keepStdin: true });
  await until("the places are held", () => holder.stdout || holder.code !== undefined);
  assert.equal(holder.stdout, "held\n", String(holder));
  return {
    async [Symbol.asyncDispose]() {
      await holder.closeStdin();
      assert.equal((await holder.done).code, 0, String(holder));
    },
  };
}
