/**
 * The queue and its planner against a model of git and of checks. A seed decides what ends when,
 * which checks are flaky, when others move the branch, and when the run is killed.
 */
import assert from "node:assert/strict";
import { MergeQueue } from "../../../team/backlog/queue/mod.ts";
import { planQueue } from "../../../team/backlog/queue/plan_queue.ts";
import { Dice } from "../../faults/dice.ts";

const SEEDS = Number(Deno.env.get("LMCTL_QUEUE_SEEDS") ?? 300);
const ROUNDS = 2;

/** A commit is the list of the tasks in it. Its tree is the same list. */
const tipOf = (commit: string) => ({ commit, tree: commit });
const namesIn = (commit: string) => commit.split(" ").slice(1);

class World {
  branch = "base";
  /** The commits that have passed as they stand. */
  passed = new Set<string>();
  tasks = new Map();
  /** What is under way. Each ends when the dice pick it. */
  steps: (() => void)[] = [];
  checks = new Set();
  life = 0;
  mostChecks = 0;
  outsideCommits = 0;

  constructor(readonly dice: Dice, readonly slots: number) {}

  add(name: string) {
    const { dice } = this;
    const task = {
      name,
      file: dice.chance(0.4) ? dice.pick(["x", "y"]) : name,
      isBad: dice.chance(0.15),
      rival: dice.chance(0.2) ? dice.pick([...this.tasks.keys()]) : undefined,
      base: this.branch,
      rounds: 0,
      conflicts: 0,
      end: undefined,
    };
    this.tasks.set(name, task);
    return task;
  }

  /** A killed run's steps never end. */
  step() {
    return new Promise<void>((resolve) => this.steps.push(resolve));
  }

  has(commit: string) {
    return `${this.branch} `.startsWith(`${commit} `);
  }

  isSound(commit: string) {
    const names = namesIn(commit);
    const tasks = names.flatMap((name) => this.tasks.get(name) ?? []);
    return !tasks.some(({ isBad, rival }) => isBad || names.includes(rival));
  }

  /** Starts a run, which takes up every task that hasn't ended. */
  start() {
    this.life++;
    this.steps = [];
    this.checks.clear();
    this.queue = new MergeQueue({
      tip: () => this.step().then(() => tipOf(this.branch)),
      merge: (candidate, below) => this.step().then(() => this.merge(candidate, below)),
      move: async (from, to) => {
        await this.step();
        if (this.branch !== from) throw new Error("the branch has moved");
        assert.ok(this.passed.has(to.commit), `${to.commit} lands with no pass`);
        assert.deepEqual(namesIn(to.commit).slice(0, -1), namesIn(from));
        this.branch = to.commit;
        await this.step();
      },
    }, { limit: this.slots });
    for (const task of this.tasks.values()) {
      if (task.landing && this.has(task.landing)) task.end ??= "landed";
      if (!task.end) this.work(task);
    }
  }

  merge(candidate, below) {
    const { name, file } = this.tasks.get(candidate.commit);
    const meanwhile = namesIn(below.commit).slice(namesIn(candidate.base).length);
    if (meanwhile.some((other) => this.tasks.get(other)?.file === file)) {
      return { conflicts: [file] };
    }
    return { merged: { ...candidate, ...tipOf(`${below.commit} ${name}`), base: below.commit } };
  }

  async judge({ commit }, { signal, doubted }) {
    const check = {};
    this.checks.add(check);
    signal.addEventListener("abort", () => this.checks.delete(check));
    this.mostChecks = Math.max(this.mostChecks, this.checks.size);
    await this.step();
    const isSound = this.isSound(commit);
    if (!isSound || this.dice.chance(0.2)) {
      doubted();
      await this.step();
    }
    this.checks.delete(check);
    // A check that was ended may still give its result, which must then count for nothing.
    if (isSound && !signal.aborted) this.passed.add(commit);
    return isSound ? {} : { refusal: { kind: "check_failed", summary: commit } };
  }

  async work(task) {
    using place = this.queue.join(task.name);
    const stop = task.stop = new AbortController();
    try {
      while (!task.end) {
        await this.step();
        const { state, tip, refusal } = await place.submit({
          candidate: { commit: task.name, base: task.base },
          paths: [task.file],
          signal: stop.signal,
          judge: (merged, trial) => this.judge(merged, trial),
          landing: ({ commit }) => task.landing = commit,
        });
        if (state === "landed") task.end = state;
        else assert.ok(this.has(tip), `${task.name} is blamed on top of ${tip}`);
        task.base = tip;
        if (state === "conflict") task.conflicts++;
        if (state !== "failed") continue;
        assert.equal(refusal.summary, `${tip} ${task.name}`);
        if (++task.rounds === ROUNDS) task.end = "failed";
        else if (this.dice.chance(0.5)) Object.assign(task, { isBad: false, rival: undefined });
      }
    } catch (thrown) {
      if (thrown !== stop.signal.reason) this.fault ??= thrown;
      task.end = "stopped";
    }
  }

  /** Ends one of the things that are under way, and gives false if there is none. */
  async advance() {
    const [step] = this.steps.splice(this.dice.upTo(this.steps.length), 1);
    step?.();
    for (let n = 0; n < 20; n++) await null;
    if (this.fault) throw this.fault;
    return step !== undefined;
  }

  get open() {
    return [...this.tasks.values()].filter(({ end }) => !end);
  }
}

Deno.test("in any order of results and crashes, only what passed lands, once, and all tasks end", async () => {
  const seen = new Set();
  for (let seed = 1; seed <= SEEDS; seed++) {
    const dice = new Dice(seed, "queue");
    const world = new World(dice, dice.pick([1, 2, 4, 16]));
    for (let n = 0; n < 12; n++) world.add(`t${n}`);
    world.start();
    for (let steps = 0; world.open.length > 0; steps++) {
      assert.ok(steps < 5000, `seed ${seed} never ends`);
      assert.ok(await world.advance(), `seed ${seed} is stuck`);
      if (steps > 300) continue;
      if (dice.chance(0.01)) world.start();
      if (dice.chance(0.01)) world.branch += ` outside-${++world.outsideCommits}`;
      if (dice.chance(0.005)) dice.pick([...world.tasks.values()]).stop.abort();
    }
    const landed = namesIn(world.branch);
    for (const { name, end } of world.tasks.values()) {
      const times = landed.filter((each) => each === name).length;
      assert.equal(times, end === "landed" ? 1 : 0, `seed ${seed}: ${name} is ${end}`);
      seen.add(end);
    }
    assert.ok(world.isSound(world.branch), `seed ${seed}`);
    assert.ok(world.mostChecks <= world.slots, `seed ${seed} ran ${world.mostChecks} checks`);
    if (world.mostChecks > 4) seen.add("many checks");
    if (world.life > 1) seen.add("crash");
  }
  assert.deepEqual([...seen].sort(), ["crash", "failed", "landed", "many checks", "stopped"]);
});

Deno.test("no task starves, though new ones keep coming for the same file", async () => {
  for (let seed = 1; seed <= SEEDS / 10; seed++) {
    const world = new World(new Dice(seed, "starve"), 4);
    const add = () =>
      Object.assign(world.add(`t${world.tasks.size}`), {
        file: "x",
        isBad: false,
        rival: undefined,
      });
    const first = Array.from({ length: 12 }, add);
    world.start();
    for (let steps = 0; first.some(({ end }) => !end); steps++) {
      assert.ok(steps < 5000, `seed ${seed}: a task starves`);
      assert.ok(await world.advance());
      if (world.open.length < 20) world.work(add());
    }
    assert.deepEqual(first.filter(({ end, conflicts }) => end !== "landed" || conflicts > 1), []);
  }
});

const entry = (name: string, trial?) => ({ name, paths: [name], resolving: [], trial });
const plan = (entries, slots = 4) => planQueue({ tip: "tip", entries, slots });

Deno.test("those behind a doubted trial are checked without it, and don't land before it is decided", () => {
  const a = entry("a", { number: 1, on: "tip", commit: "A", state: "doubted" });
  const b = entry("b", { number: 2, on: "A", commit: "AB", state: "passed" });
  assert.partialDeepStrictEqual(plan([a, b]), { cancel: [b], begin: { entry: b, on: "tip" } });
  b.trial = { number: 3, on: "tip", commit: "B", state: "passed" };
  assert.equal(plan([a, b]).land, undefined);
  a.trial.state = "passed";
  assert.partialDeepStrictEqual(plan([a, b]), { land: a, cancel: [b], begin: { on: "A" } });
});

Deno.test("a failure on top of work that hasn't landed sends nobody back", () => {
  const a = entry("a", { number: 1, on: "tip", commit: "A", state: "checking" });
  const b = entry("b", { number: 2, on: "A", commit: "AB", state: "failed" });
  assert.deepEqual(plan([a, b]), {
    ranks: new Map([[a, -2]]),
    order: [a, b],
    cancel: [],
    sendBack: [],
  });
});
