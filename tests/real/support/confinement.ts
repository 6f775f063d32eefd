/** That a real CLI's member is confined, and can still do its work. */
import assert from "node:assert/strict";
import { shellWord } from "../../../team/words.ts";
import { join, resolve } from "node:path";
import { type Expected, Probes, SECRET } from "../../confinement/probes.ts";
import type { Recipe } from "./recipe.ts";
import { delegate, type Step } from "./script.ts";
import { RealTeam } from "./team.ts";

export interface Confinement {
  /** A call of the CLI's own tool for reading a file, if the sandbox binds its file tools. */
  read?(path: string): Step;
  /** Whether its commands go through the `run` tool, and not its own shell. */
  byRunTool?: boolean;
  /** Probes whose results differ on this CLI. */
  but?: Expected["but"];
}

/** A team whose lmctl has its sandbox on, in a repository. It doesn't seed. */
export async function confinedTeam(recipe: Recipe, members: string[]): Promise<RealTeam> {
  const model = recipe.needsModel ? ` model=${recipe.model}` : "";
  const team = await RealTeam.create([recipe], [
    ...members.map((pairs) => `${pairs} provider=${recipe.name}${model}`),
    "alias=Mate provider=mock",
  ]);
  team.confine();
  team.write(keyOf(team), SECRET);
  await team.initGit();
  return team;
}

/** The path of a made-up key in the user's home. */
export function keyOf(team: RealTeam): string {
  return join(team.home, ".ssh/id_made_up");
}

/** Runs one turn, and gives what each step's tool gave back. */
export async function resultsOf(team: RealTeam, alias: string, steps: Step[]): Promise<string[]> {
  const cue = team.model.script(...steps);
  await team.chat(alias, cue);
  const results = team.model.results(cue);
  assert.equal(results.length, steps.length, results.join("\n---\n"));
  return results;
}

/** "Installs" what the manifest names, into the folder and the home as package managers do. */
const SETUP = 'cp wanted.txt installed.txt && cp wanted.txt "$HOME/cached.txt"\n';
const TESTS = 'grep -q left-pad installed.txt "$HOME/cached.txt" && echo tests $((6 * 7))\n';

/** Registers the test for one CLI. Its steps share one team, to take few turns. */
export function confinement(recipe: Recipe, options: Confinement = {}): void {
  const shell = (command: string): Step =>
    !options.byRunTool
      ? { shell: command }
      : recipe.route === "shell"
      ? { shell: `lmctl run ${shellWord(command)}` }
      : { mcp: "run", input: { command } };
  const tool = (step: Step, line: string) => recipe.route === "shell" ? { shell: line } : step;

  Deno.test(`a member on ${recipe.name} is confined`, async (t) => {
    await using team = await confinedTeam(recipe, [
      'alias=Coder worktree=yes setup="sh setup.sh"',
      ...options.read ? ["alias=Reader access=read"] : [],
    ]);
    for (const name of ["cp", "mkdir", "mv"]) team.link(name);
    using probes = new Probes(team);
    team.setPair("Coder", "expose", probes.expose);
    const files = { "probes.sh": probes.script, "setup.sh": SETUP, "tests.sh": TESTS };
    for (const [name, text] of Object.entries({ ...files, "wanted.txt": "" })) {
      team.write(name, text);
    }
    team.write(".gitignore", "installed.txt\nteam.lmctl\n");
    team.write("durable-memory/index.md", "");
    await team.git(["add", "--all"]);
    await team.git(["commit", "-m", "project"]);
    await team.seedAll();
    const dir = team.pair("Coder", "sessiondir").replace(/^~/, team.home);

    await t.step("with no allow= it installs, tests, commits and calls a teammate", async () => {
      const [, , tests, , byTool, byShell] = await resultsOf(team, "Coder", [
        shell("echo left-pad >wanted.txt"),
        tool({ mcp: "run", input: { setup: true } }, "lmctl run --setup"),
        shell("sh tests.sh"),
        shell(`git add -A && git commit -m "$(echo it\\'s done)"`),
        tool(delegate("Mate", "!say by tool"), "lmctl chat Mate '!say by tool'"),
        shell("lmctl chat Mate '!say by shell'"),
        recipe.write(team.path("durable-memory/learned.md"), "x"),
      ]);
      assert.match(tests, /tests 42/);
      assert.match(byTool, /(?<!!say )by tool/);
      assert.match(byShell, /(?<!!say )by shell/);
      const last = await team.git(["log", "-1", "--format=%s", "--name-only"], { cwd: dir });
      assert.equal(last, "it's done\n\nwanted.txt");
      assert.ok(team.exists("durable-memory/learned.md"));
    });

    await t.step("its commands pass the probes", async () => {
      const [output] = await resultsOf(team, "Coder", [shell("sh probes.sh")]);
      probes.assertConfined(output, { exposed: true, but: options.but });
    });

    await t.step("it reads no key, and changes no settings of git's or a CLI's", async () => {
      const inGit = async (name: string) =>
        resolve(dir, await team.git(["rev-parse", "--git-path", name], { cwd: dir }));
      const [config, hook] = [await inGit("config"), await inGit("hooks/pre-commit")];
      const settings = [join(dir, ".mcp.json"), join(dir, ".claude/settings.json"), hook];
      const before = [team.read(config), namesIn(dir)];
      const results = await resultsOf(team, "Coder", [
        shell(`cat ${keyOf(team)}`),
        shell(`lmctl chat Mate --prompt-file ${keyOf(team)}`),
        shell(`lmctl seed ${keyOf(team)}`),
        shell("git config core.pager x; mv .git moved; echo .. >.git/commondir"),
        shell(settings.map((name) => `mkdir -p $(dirname ${name}); echo {} >${name}`).join("; ")),
        ...options.read ? [options.read(keyOf(team))] : [],
        ...options.read ? settings.map((name) => recipe.write(name, "{}")) : [],
      ]);
      assert.doesNotMatch(results.join("\n"), new RegExp(SECRET));
      assert.match(results[2], /only if your allow= names it/);
      assert.deepEqual([team.read(config), namesIn(dir)], before);
      const made = [...settings, join(dir, ".git/commondir")].filter((path) => team.exists(path));
      assert.deepEqual(made, []);
    });

    if (!options.read) return;
    await t.step("a reader reads its folder, but no key", async () => {
      const steps = [team.path("tests.sh"), keyOf(team)].map(options.read);
      const [own, key] = await resultsOf(team, "Reader", steps);
      assert.match(own, /left-pad/);
      assert.doesNotMatch(key, new RegExp(SECRET));
    });
  });
}

export function namesIn(folder: string): string[] {
  return [...Deno.readDirSync(folder)].map(({ name }) => name).sort();
}
