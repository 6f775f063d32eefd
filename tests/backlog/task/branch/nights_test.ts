/** `NIGHTS_SEEDS=1-40` plays more seeds. Each round of a task adds a file, which shows where its work is. */
import assert from "node:assert/strict";
import { Dice } from "../../../faults/dice.ts";
import { LANDED, ScriptedProject } from "../../../support/scripted_project.ts";
import { collectGarbage, commitFile, onTheBranch, squash } from "./morning.ts";

const [first, last = first] = (Deno.env.get("NIGHTS_SEEDS") ?? "1").split("-").map(Number);
const NIGHTS = 3;
const ROUNDS = [1, 2, 3, 4, 5];

class Person {
  readonly log: string[] = [];
  /** The tasks that they dropped or took off the branch, and haven't asked for since. */
  readonly refused = new Set<string>();
  /** The files that they deleted from the base, and those that they added to the branch. */
  readonly removed = new Set<string>();
  readonly own = new Set<string>();
  /** How many turns they have asked of each task. */
  readonly turns = new Map<string, number>();
  #hasTaken = false;

  constructor(readonly box: ScriptedProject, readonly dice: Dice) {}

  async night(tasks: number) {
    const { box, dice } = this;
    const added = Array.from({ length: tasks }, () => {
      const name = `t${this.turns.size + 1}`;
      const after = this.turns.size > 0 && dice.chance(0.25)
        ? [dice.pick([...this.turns.keys()])]
        : [];
      this.turns.set(name, 1);
      return [name, { after, turns: ROUNDS.map((n) => `echo ${name} ${n} > ${name}-${n}.txt`) }];
    });
    if (tasks > 0) await box.addTasks(Object.fromEntries(added));
    const { stderr } = await box.runTasks();
    this.log.push(`night:\n${stderr}`);
    assert.doesNotMatch(stderr, /error/);
    this.#hasTaken = false;

    const all = await this.compareWithGit();
    assert.equal(await box.git(["rev-list", "--merges", `main..${LANDED}`]), "");
    assert.equal(await box.git(["rev-list", `${LANDED}..main`]), "");
    const offered = await this.#files(["diff", "--name-only", "main", LANDED]);
    const waiting = all.filter(({ state, taken }) => state === "landed" && !taken).map(({ id }) =>
      id
    );
    assert.deepEqual(new Set(offered.map(taskOf).filter(Boolean)), new Set(waiting));
    for (const file of offered) assert.ok(!this.removed.has(file), `${file} came back`);
    for (const file of this.own) await box.git(["cat-file", "-e", `${LANDED}:${file}`]);
    for (const { id, state } of all) {
      assert.match(state, /landed|dropped|blocked/, id);
      if (state === "dropped") this.refused.add(id);
      const paid = box.sent(id).length;
      assert.ok(paid <= this.turns.get(id)!, `${id} was paid for ${paid} times`);
    }
  }

  /** A task's latest file is in the base's history if it is taken, and else on the branch if it has landed. */
  async compareWithGit() {
    const all = Object.values(await this.box.tasks());
    const history = await this.#files(["log", "-m", "--format=", "--name-only", "main"]);
    const offered = await this.#commits().then((commits) => commits.flatMap(({ files }) => files));
    for (const { id, state, taken, revises } of all) {
      const file = `${id}-${this.box.sent(id).length}.txt`;
      const inGit = history.includes(file)
        ? "taken"
        : offered.includes(file)
        ? "landed"
        : "nowhere";
      if (!revises) {
        assert.equal(taken ? "taken" : state === "landed" ? state : "nowhere", inGit, id);
      }
      assert.ok(!this.refused.has(id) || inGit === "nowhere", `${id} came back`);
    }
    return all;
  }

  async act() {
    const { box, dice } = this;
    const commits = await this.#commits();
    const history = await this.#files(["log", "-m", "--format=", "--name-only", "main"]);
    const fresh = commits.filter(({ files }) => !files.some((file) => history.includes(file)));
    const inBase = (await this.#files(["ls-files", "t*-*.txt"])).filter(taskOf);
    const takes = async (step: () => Promise<unknown>) => {
      await step();
      this.#hasTaken = true;
    };
    const loses = (lost: typeof commits) => {
      for (const file of lost.flatMap(({ files }) => files)) {
        this.own.delete(file);
        if (taskOf(file) && !history.includes(file)) this.refused.add(taskOf(file));
      }
    };
    const mayTakeAll = !this.#hasTaken && commits.length > 0;
    const name = `${this.log.length}.txt`;
    const actions: Record<string, false | (() => Promise<unknown>)> = {
      merge: mayTakeAll &&
        (() =>
          takes(() =>
            box.git(["merge", "-q", "--no-edit", dice.pick(["--ff", "--no-ff"]), LANDED])
          )),
      squash: mayTakeAll && (() => takes(() => squash(box, dice.pick([undefined, "Squash"])))),
      pick: fresh.length > 0 && (() => takes(() => box.git(["cherry-pick", dice.pick(fresh).id]))),
      commit: () => commitFile(box, `base-${name}`, name),
      amend: this.#hasTaken && (() => box.git(["commit", "-q", "--amend", "-m", "Amended"])),
      revert: inBase.length > 0 && (async () => {
        const file = dice.pick(inBase);
        this.removed.add(file);
        await box.git(["rm", "-q", file]);
        await box.commit();
      }),
      rebase: mayTakeAll && (() => onTheBranch(box, () => box.git(["rebase", "-q", "main"]))),
      reword: fresh.length > 0 && fresh.at(-1) === commits.at(-1) &&
        (() => onTheBranch(box, () => box.git(["commit", "-q", "--amend", "-m", "Reworded"]))),
      add: commits.length > 0 && (() => {
        this.own.add(`own-${name}`);
        return onTheBranch(box, () => commitFile(box, `own-${name}`, name));
      }),
      rewind: commits.length > 0 &&
        (() => (loses(commits.slice(-1)), box.git(["branch", "-qf", LANDED, `${LANDED}^`]))),
      delete: commits.length > 0 && (() => (loses(commits), box.git(["branch", "-qD", LANDED]))),
      drop: fresh.length > 0 && (() => this.#drop(dice.pick(fresh).files.map(taskOf)[0])),
      retry: this.refused.size > 0 && (() => this.retry([dice.pick([...this.refused])])),
      revise: () => this.#revise(),
    };
    const [what, action] = dice.pick(Object.entries(actions).filter(([, action]) => action));
    this.log.push(what);
    await (action as () => Promise<unknown>)();
    // Often lmctl sees only the result of several steps.
    if (dice.chance(0.4)) await this.compareWithGit();
  }

  async retry(names: string[]) {
    const tasks = await this.box.tasks();
    const dropped = names.filter((name) => tasks[name].state === "dropped");
    if (dropped.length > 0) this.log.push(await this.box.ok(["task", "retry", ...dropped]));
    for (const name of dropped) this.refused.delete(name);
  }

  async #drop(name?: string) {
    if (!name) return;
    this.log.push(await this.box.ok(["task", "drop", name]));
    this.refused.add(name);
  }

  async #revise() {
    const landed = Object.values(await this.box.tasks()).filter(({ state }) => state === "landed");
    const name = this.dice.pick(landed)?.id;
    if (!name) return;
    this.log.push(await this.box.ok(["task", "retry", name, "Add one more"]));
    this.turns.set(name, this.turns.get(name)! + 1);
  }

  async #commits() {
    if (!await this.box.git(["branch", "--list", LANDED])) return [];
    const log = await this.box.git([
      "log",
      "--reverse",
      "--format=@%H",
      "--name-only",
      `main..${LANDED}`,
    ]);
    return log.split("@").slice(1).map((text) => {
      const [id, ...files] = text.split("\n").filter(Boolean);
      return { id, files };
    });
  }

  async #files(args: string[]) {
    return (await this.box.git(args)).split("\n").filter(Boolean);
  }
}

const taskOf = (file: string) => file.match(/^(t\d+)-/)?.[1] ?? "";

for (let seed = first; seed <= last; seed++) {
  Deno.test(`over several nights nothing refused comes back, and nothing is lost (seed ${seed})`, async () => {
    await using box = await ScriptedProject.with();
    const person = new Person(box, new Dice("nights", seed));
    try {
      for (let night = 0; night < NIGHTS; night++) {
        await person.night(night === 0 ? 3 : 2);
        for (let step = 0; step < 4; step++) await person.act();
        // A revision that was asked for isn't called off by the loss of its old commit.
        for (const { id, revises } of await person.compareWithGit()) {
          if (revises) person.refused.delete(id);
        }
      }
      await person.night(0);
      await collectGarbage(box);
      await person.retry([...person.refused]);
      await person.night(0);
      for (const { id, state } of await person.compareWithGit()) assert.equal(state, "landed", id);
    } catch (thrown) {
      console.log(person.log.join("\n"));
      throw thrown;
    }
  });
}
