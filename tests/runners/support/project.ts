/** A repository whose checks run on a rig, with lmctl's sandbox on as it is for a user. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { shellWord } from "../../../team/words.ts";
import { Repository } from "../../support/repository.ts";
import type { Running } from "../../support/running.ts";
import { until } from "../../support/sandbox.ts";
import { lines, type Rig, standIns } from "./rig.ts";

export const LANDED = "lmctl/team/landed";

/** What the tests' commands use on this machine. */
const PROGRAMS = "chmod grep hostname ls mkdir readlink rm sed setsid touch tr wc yes".split(" ");

export class Project extends Repository {
  /** A word for a command line, by which the test finds that process on any rig. */
  readonly mark = `mark-${crypto.randomUUID()}`;

  private constructor(readonly rig: Rig) {
    super();
  }

  static async on(rig: Rig, slots = 1) {
    const box = new Project(rig).confine();
    for (const name of PROGRAMS) box.link(name);
    for (const [name, script] of Object.entries(standIns("local"))) {
      box.writeScript(join(box.bin, name), script);
    }
    for (const [name, command] of Object.entries(rig.programs)) {
      const record = `printf '%s\\n' "${name} $*" >>${box.root}/calls`;
      const script = `#!/bin/sh\n${record}\nexec ${command.map(shellWord).join(" ")} "$@"\n`;
      box.writeScript(join(box.bin, name), script);
    }
    if (rig.table) box.configure(`${rig.table}\nslots = ${slots}`);
    await box.git(["init", "-q"]);
    return box;
  }

  /** Writes the keys of the runner's table, and chooses it. */
  configure(table: string) {
    this.write(
      join(this.lmctlHome, "config.toml"),
      `runner = "there"\n[runners.there]\n${table}\n`,
    );
  }

  /** Commits the files, and a team with one member for each line of keys. */
  async prepare(keys: string | string[], files: Record<string, string> = {}) {
    const team = [keys].flat().map((line, n) => `_MEMBER_ alias=M${n} provider=mock ${line}\n`);
    for (const [name, text] of Object.entries({ ...files, "team.lmctl": team.join("") })) {
      this.write(name, text);
    }
    await this.commit();
  }

  /** Adds tasks by their ids. With `inOrder`, each comes after the one before. */
  async addTasks(scripts: Record<string, string>, { inOrder = false } = {}) {
    const list = Object.entries(scripts).map(([id, body], n, all) => (
      { id, title: `Do ${id}`, body, after: inOrder && n > 0 ? [all[n - 1][0]] : [] }
    ));
    await this.ok(["task", "add", "--from", "-"], { stdin: JSON.stringify(list) });
  }

  /** Adds tasks that each write a file of their own. */
  addIndependentTasks(count: number) {
    const ids = Array.from({ length: count }, (_, n) => `t${n + 1}`);
    return this.addTasks(Object.fromEntries(ids.map((id) => [id, `!write ${id}.txt done`])));
  }

  /** Gives the JSON of `lmctl check`. */
  check() {
    return this.json(["check"]);
  }

  /** Runs a check that must pass, and gives its output. */
  async passes() {
    const result = await this.check();
    assert.equal(result.status, "ok", JSON.stringify(result));
    return result.check.output;
  }

  startRun(...flags: string[]) {
    return this.start(["task", "run", ...flags]);
  }

  /** Waits for the end of a run in which each task lands with one turn, and no check is a flake. */
  async assertAllLand(run: Running) {
    assert.equal((await run.done).code, 0, String(run));
    const tasks = Object.values(await this.tasks());
    assert.deepEqual(
      tasks.map(({ id, state, rounds, flakes }) => [id, state, rounds, flakes ?? 0]),
      tasks.map(({ id }) => [id, "landed", 1, 0]),
    );
    const [{ turns }] = this.query(
      "SELECT count(*) AS turns FROM turns WHERE kind NOT IN ('seed', 'check', 'review')",
    );
    assert.equal(turns, tasks.length);
    assert.equal(await this.git(["rev-list", "--count", `main..${LANDED}`]), String(tasks.length));
  }

  /** Waits for the end of a run that a runner's trouble stops, with the cause and no task failed. */
  async assertStops(run: Running, cause: RegExp) {
    const { code, stdout, stderr } = await run.done;
    assert.equal(code, 1, String(run));
    assert.match(stdout + stderr, cause);
    assert.doesNotMatch(stderr, /^\s+at .*:\d+/m);
    const states = Object.values(await this.tasks()).map(({ state }) => state);
    assert.deepEqual([...new Set(states.filter((state) => state !== "landed"))], ["queued"]);
  }

  /** A line of shell that stays until the test ends its process, or for so many seconds. */
  hold(seconds = 600) {
    return `sh -c 'sleep ${seconds}; :' "${this.mark}-$(hostname)"`;
  }

  /** The processes of `hold`, wherever they run: the real machine sees those of every namespace. */
  async held() {
    const pattern = new RegExp(`^ *(\\d+) (\\S+) +sh -c sleep .* ${this.mark}-(\\S+)$`, "gm");
    return [...(await allProcesses()).matchAll(pattern)]
      .map(([, pid, state, host]) => ({ pid: Number(pid), state, host }));
  }

  /** Waits until a command of the run has come to `hold`. */
  async untilHeld(run: Running) {
    await until("a command is held", async () => run.exited || (await this.held()).length > 0);
    assert.ok(!run.exited, String(run));
    return await this.held();
  }

  /** Stops a held process on a host whose name matches, so that its check is sure to be under way. */
  freezeCheck(run: Running, name: RegExp) {
    return until("a check is frozen", async () => {
      assert.ok(!run.exited, String(run));
      const { pid } = (await this.held()).find(({ host }) => name.test(host)) ?? {};
      if (!pid) return undefined;
      await this.spawn(join(this.bin, "kill"), ["-STOP", String(pid)]).done;
      return (await this.held()).find((held) => held.pid === pid && held.state.startsWith("T"));
    });
  }

  async untilLanded(run: Running, count: number) {
    const landed = () => this.query("SELECT id FROM tasks WHERE state = 'landed'").length;
    await until(`${count} have landed`, () => run.exited || landed() >= count);
  }

  /** The command lines that lmctl has given to ssh, podman or kubectl. */
  calls() {
    const path = join(this.root, "calls");
    return this.exists(path) ? lines(this.read(path)) : [];
  }

  /** Waits until nothing of lmctl's is left there. */
  async assertNothingLeft(limitMs?: number) {
    let left: unknown[] = [];
    await until("nothing is left", async () => {
      left = [...await this.held(), ...await this.rig.leftovers()];
      // To ask a rig starts programs, which would otherwise keep a core busy.
      if (left.length > 0) await new Promise((resolve) => setTimeout(resolve, 500));
      return left.length === 0;
    }, limitMs).catch((thrown) =>
      assert.fail(`${thrown.message}\n${JSON.stringify(left, null, 1)}`)
    );
  }
}

/** Each process's id, state and command line. */
export async function allProcesses() {
  const args = ["-Aww", "-o", "pid=,stat=,args="];
  return new TextDecoder().decode((await new Deno.Command("ps", { args }).output()).stdout);
}
