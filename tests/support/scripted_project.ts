/** A repository with a check, whose agents and reviewers run shell scripts that the test gives. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { Repository } from "./repository.ts";
import { until } from "./sandbox.ts";

export const LANDED = "lmctl/team/landed";

/** As a script, it makes the provider die with no reply. */
export const CRASH = "exit 99";
export const REJECT = "echo 'VERDICT: reject'";

/** A line of shell that says that it has come this far, and waits until the test lets it go on. */
export const hold = (name: string) => `: >"$HOME/at-${name}"; ${waitFor(`open-${name}`)}`;

/** A line of shell that waits for a file in HOME, or for the sandbox's end. */
export const waitFor = (file: string) =>
  `while [ -d "$HOME" ] && [ ! -e "$HOME/${file}" ]; do sleep 0.05; done`;

/** A team of one Coder with these keys, and a Reviewer that has no work unless a key names it. */
export const teamWith = (keys = "", check = "sh check.sh") =>
  `_MEMBER_ alias=Coder provider=claude ${check && `check="${check}"`} ${keys}
_MEMBER_ alias=Reviewer provider=claude access=read
`;

const testOf = (part: string) =>
  `part=${part}\ngrep -q good src/$part.txt || { echo "$part is broken"; exit 1; }\n`;

/** The check passes while each of src/a.txt to src/e.txt says "good". Each has a test of its own. */
const FILES = Object.fromEntries([
  ["check.sh", 'for test in tests/*_test.sh; do sh "$test" || exit 1; done\n'],
  ...[..."abcde"].flatMap((part) => [
    [`src/${part}.txt`, "good\n"],
    [`tests/${part}_test.sh`, testOf(part)],
  ]),
]);

const PROGRAMS = "chmod cp grep ln ls mkdir mv rm sed seq tail touch tr".split(" ");

export interface Scripts {
  turns?: string[];
  reviews?: string[];
}

export class ScriptedProject extends Repository {
  /** Commits the files and `team.lmctl`. Nothing is seeded. */
  static override async with(teamfile = teamWith(), files: Record<string, string> = {}) {
    const box = new ScriptedProject();
    box.installAgent();
    for (const [name, text] of Object.entries({ ...FILES, ...files, "team.lmctl": teamfile })) {
      box.write(name, text);
    }
    await box.git(["init", "-q"]);
    await box.commit();
    return box;
  }

  installAgent() {
    for (const name of PROGRAMS) this.link(name);
    Deno.mkdirSync(this.#scripts(), { recursive: true });
    const agent = Deno.readTextFileSync(join(import.meta.dirname!, "scripted_claude.sh"));
    this.writeScript(join(this.bin, "claude"), agent);
  }

  /** Gives the text of a message that makes an agent, and its reviewer, follow these scripts. */
  script(name: string, { turns = [], reviews = [] }: Scripts) {
    Deno.mkdirSync(this.#scripts(name), { recursive: true });
    turns.forEach((text, n) => this.write(this.#scripts(name, `turn-${n + 1}.sh`), text));
    reviews.forEach((text, n) => this.write(this.#scripts(name, `review-${n + 1}.sh`), text));
    return `%script ${name}`;
  }

  /** Adds tasks by their ids. A string is the script of a task's first turn. */
  async addTasks(tasks: Record<string, string | Scripts & { after?: string[] }>) {
    const list = Object.entries(tasks).map(([id, given]) => {
      const task = typeof given === "string" ? { turns: [given] } : given;
      return { id, title: `Do ${id}`, body: this.script(id, task), after: task.after };
    });
    this.copyEmptyStore();
    await this.ok(["task", "add", "--from", "-"], { stdin: JSON.stringify(list) });
  }

  /** Runs the backlog, and fails if a script did, since the test would then show nothing. */
  async runTasks(...flags: string[]) {
    const result = await this.run(["task", "run", ...flags]);
    this.assertScriptsRan();
    assert.doesNotMatch(result.stderr, /^\s+at .*:\d+/m);
    return result;
  }

  /** Has a member take one turn with this script, whatever becomes of its check. */
  async turn(alias: string, name: string, script: string) {
    await this.run(["chat", alias, this.script(name, { turns: [script] }), "--rounds", "1"]);
    assert.equal(this.sent(name).length, 1);
    this.assertScriptsRan();
  }

  assertScriptsRan() {
    assert.deepEqual(this.lines(this.#scripts("errors")), []);
  }

  /** What the agent of these scripts, or its reviewer, was sent, turn by turn. */
  sent(name: string, kind: "turn" | "review" = "turn") {
    const prompts: string[] = [];
    const next = () => this.#scripts(name, `${kind}-${prompts.length + 1}.prompt`);
    while (this.exists(next())) prompts.push(this.read(next()));
    return prompts;
  }

  instructionsOf(name: string) {
    return this.read(this.#scripts(name, "turn-1.role"));
  }

  /** Where the agent of these scripts last worked. */
  folderOf(name: string) {
    return this.lines(this.#scripts(name, "folder"))[0];
  }

  /** A file's lines. One that doesn't exist has none. */
  lines(file: string) {
    return this.exists(file) ? this.read(file).split("\n").filter(Boolean) : [];
  }

  /** Waits until a script has come to its `hold`, and gives the function that lets it go on. */
  async held(name: string, run: { exited: boolean }) {
    const isThere = () => this.exists(join(this.home, `at-${name}`));
    await until(`a script reaches ${name}`, () => isThere() || run.exited);
    assert.ok(isThere(), `no script reached ${name}: ${run}`);
    return () => void this.write(join(this.home, `open-${name}`), "");
  }

  /** The paths that any commit on the landing branch has changed. */
  async landedFiles(branch = LANDED) {
    if (!await this.git(["branch", "--list", branch])) return [];
    const log = await this.git(["log", "--format=", "--name-only", `main..${branch}`]);
    return [...new Set(log.split("\n").filter(Boolean))].sort();
  }

  /** The open approvals whose text names this file. */
  async approvalsOf(file: string) {
    const { asks } = await this.json(["asks"]);
    return asks.filter(({ kind, text }) => kind === "approval" && text.includes(file));
  }

  /** The tasks of `report --json` by id, and the ids of those that need the person. */
  async report() {
    const { tasks, needsYou } = await this.json(["report"]);
    const needing = needsYou.flatMap(({ task }) => task ?? []).sort();
    return { tasks: Object.fromEntries(tasks.map((task) => [task.id, task])), needsYou, needing };
  }

  #scripts(...names: string[]) {
    return join(this.home, "scripts", ...names);
  }
}
