/** One round of the fault test for tasks: runs, drops and publishing are killed one after another. */
import { cpSync } from "node:fs";
import { until } from "../../support/sandbox.ts";
import { Dice } from "../dice.ts";
import { NO_ROOM } from "../disk.ts";
import { Backlog, GROUPS, plain, three } from "./backlog.ts";
import { publishedOnce, unpublished } from "./check_published.ts";
import {
  checksStartClean,
  everyCommitPasses,
  noProcessLeft,
  nothingLeftOver,
  repositoryWhole,
  tasksAccountedFor,
} from "./checks.ts";
import { type Card, Deck } from "./deck.ts";
import { FULL_QUEUE, Killer } from "./killer.ts";
import { Project, type ProjectOptions } from "./project.ts";
import { GIT_STEPS } from "./steps.ts";

export interface RoundOptions extends ProjectOptions {
  seed: number;
  kills: number;
  /** It ends the kills early. The checks still follow. */
  stop?: AbortSignal;
  /** Where the round's folder is copied to if it finds a fault. */
  keepIn?: string;
}

const CHECKS = {
  publishedOnce,
  everyCommitPasses,
  tasksAccountedFor,
  checksStartClean,
  repositoryWhole,
  nothingLeftOver,
};
const MOST_MISSES = 12;
/** Without the flag, an ssh host's checks would run one at a time, since they share a folder. */
const RUN = ["task", "run", "--checks", "4"];

/** Gives the faults that were found, each after the name of its check, and what the round did. */
export async function runTaskRound(options: RoundOptions) {
  await using project = await Project.open(options);
  const round = new Round(project, options);
  const { box, remote, hub } = project;
  const { faults, kills, troubles, total, history } = await round.play();
  if (faults.length > 0 && options.keepIn) {
    box.write(`${box.root}/history`, [...history, "## Faults", ...faults].join("\n"));
    cpSync(box.root, options.keepIn, { recursive: true, verbatimSymlinks: true });
  }
  const states = box.query("SELECT state, count(*) FROM tasks GROUP BY 1").map(Object.values);
  const work = {
    ...box.query("SELECT count(stand_in) AS standInTurns FROM turns")[0],
    ...round.work,
    pushedBranches: remote ? remote.tips().size - 1 : 0,
    pullRequests: hub?.pulls.length ?? 0,
  };
  const onSsh = { killsWithSshRunner: options.ssh ? total : 0 };
  const tasks = Object.fromEntries(states);
  return { faults, counts: { kills, troubles: { ...troubles, ...onSsh }, work, tasks } };
}

class Round {
  readonly work = { drops: 0, returns: 0, collections: 0 };
  readonly #backlog: Backlog;
  readonly #killer: Killer;
  readonly #deck: Deck;
  #dice: Dice;
  #groups = 0;

  constructor(readonly project: Project, readonly options: RoundOptions) {
    this.#backlog = new Backlog(project.box);
    this.#killer = new Killer(project);
    this.#deck = new Deck(project);
  }

  async play() {
    try {
      await this.#kill();
      await this.#finish();
      for (const [name, check] of Object.entries(CHECKS)) {
        await this.#note(name, check(this.project, this.#backlog));
      }
    } catch (thrown) {
      this.#killer.faults.push(`roundEnds: ${thrown.stack}`);
    }
    return this.#killer;
  }

  async #kill() {
    const { seed, kills, stop } = this.options;
    const backlog = this.#backlog;
    await backlog.add(plain("first", 2));
    // The round's end has one more kill.
    for (let life = 0, misses = 0; this.#killer.total < kills - 1 && !stop?.aborted; life++) {
      const dice = this.#dice = new Dice(seed, "tasks", life);
      const card = this.#deck.draw(dice, {
        run: true,
        drop: backlog.onBranch.length > 1,
        publish: this.#deck.has("publish") && unpublished(this.project, backlog).length > 0,
      });
      const step = await this[card.command](card);
      if (step) this.#deck.discard(card.command, step);
      misses = step ? 0 : misses + 1;
      if (misses > MOST_MISSES) throw new Error(`lmctl never comes to ${JSON.stringify(card)}`);
      await this.#note(`noOrphanGoesOn: ${card.command} ${step}`, noProcessLeft(this.project));
      const dropped = () => backlog.planned.filter(({ dropped }) => dropped === "surely");
      const before = dropped();
      await this.#note("branchKeepsWork", backlog.look());
      for (const { id } of dropped().filter((task) => !before.includes(task))) {
        this.work.drops++;
        if (backlog.named(id).ends.length > 1 || !dice.chance(0.3)) continue;
        await backlog.retry(id);
        this.work.returns++;
      }
      if (!dice.chance(0.1)) continue;
      // It throws away all that no ref holds, which is safe only while no other git writes.
      await this.project.box.git(["gc", "--quiet", "--prune=now"]);
      this.work.collections++;
    }
  }

  async run({ steps }: Card) {
    const [backlog, dice, { open }] = [this.#backlog, this.#dice, this.#backlog];
    const tag = `g${backlog.planned.length}`;
    if (steps.includes("queue")) {
      // The first lands with no second check, so it doesn't wait in the queue.
      const sure = open.filter(({ ends, after }) => `${ends}` === "landed" && !after);
      await backlog.add(plain(tag, Math.max(1, FULL_QUEUE + 1 - sure.length)));
    } else if (open.length === 0) {
      // Only an agent whose work is sent back is sure to have its folder brought up to date.
      const groups = Object.values(GROUPS);
      const group = steps.every((step) => /^rebase|^merge|^recheck/.test(step))
        ? dice.pick([GROUPS.conflict, GROUPS.clash])
        : groups[(this.options.seed + this.#groups++) % groups.length];
      await backlog.add(group(tag));
    }
    // The check of the starting commit would otherwise take most of the kills.
    const flags = dice.chance(0.9) ? ["--allow-failing"] : [];
    flags.push("--parallel", steps[0] !== "queue" && dice.chance(0.5) ? "1" : "4");
    return await this.#attack("run", [...RUN, ...flags], { steps, calls: 60 });
  }

  /** Drops one of the last tasks, so that a few commits are checked again. */
  async drop({ steps }: Card) {
    const [backlog, dice, { box }] = [this.#backlog, this.#dice, this.project];
    const last = backlog.onBranch.slice(-3, -1).map(backlog.named, backlog);
    const task = last.find(({ dropped }) => dropped) ?? dice.pick(last);
    task.dropped = "perhaps";
    const args = ["task", "drop", task.id];
    if (
      !steps.every((step) => step in GIT_STEPS) || backlog.open.length === 0 || dice.chance(0.5)
    ) {
      return await this.#attack("drop", args, { steps, calls: 35 });
    }
    // A run that is going does the rebuild, and if it is killed, whoever has asked takes over.
    const run = box.start([...RUN, "--allow-failing"]);
    await until("the run has begun", () => run.stderr !== "" || run.exited);
    const drop = box.start(args);
    const awaited = dice.pick([["old-commit"], ["any"]]);
    await this.#killer.attack("run with a drop", run, { steps: awaited, calls: 40, dice });
    return await this.#killer.attack("drop", drop, { steps, calls: 35, dice });
  }

  publish({ steps }: Card) {
    return this.#dice.chance(0.2)
      ? this.#attack("publish", [...RUN, "--allow-failing", "--publish"], { steps, calls: 70 })
      : this.#attack("publish", ["task", "publish"], { steps, calls: 35 });
  }

  #attack(command: string, args: string[], attack: { steps: string[]; calls: number }) {
    // Every step gets a SIGKILL before it gets a SIGTERM.
    const [dice, mayBeGentle] = [this.#dice, this.#deck.deals > 1];
    const victim = this.project.box.start(args);
    return this.#killer.attack(command, victim, { ...attack, dice, mayBeGentle });
  }

  /** Lets the work come to its end, with some more that only a sound queue gets right. */
  async #finish() {
    const [backlog, { box, disk }] = [this.#backlog, this.project];
    const run = async (...flags: string[]) => {
      const running = box.start([...RUN, "--allow-failing", "--parallel", "64", ...flags]);
      await until("the run ends", () => running.exited, 600_000);
      await this.#killer.kill("last run", running, "SIGKILL");
      await this.#note("branchKeepsWork", backlog.look());
    };
    // An agent that can't write its file fails its task, and says why.
    for (const { id, state, reason } of Object.values(disk ? await box.tasks() : {})) {
      if (state === "failed" && NO_ROOM.test(reason)) await backlog.retry(id);
    }
    await run();
    // The kills above may all have struck checks of tasks that never land. This one must land.
    await backlog.add(plain("cut", 1));
    this.#dice = new Dice(this.options.seed, "cut");
    await this.#attack("run", [...RUN, "--allow-failing"], { steps: ["check"], calls: 70 });
    await this.#note("noOrphanGoesOn: run check", noProcessLeft(this.project));
    // These two start from one commit, so only the check of the merged result can keep one out.
    await backlog.add(GROUPS.clash("last"));
    await run();
    // A pass on top of work that then fails must count for nothing.
    await backlog.add(three());
    await run(...this.project.remote ? ["--publish"] : []);
    // The kills may have left no drop whole.
    await box.ok(["task", "drop", "cut-1"]);
    backlog.named("cut-1").dropped = "surely";
    this.work.drops++;
    await this.#note("branchKeepsWork", backlog.look());
  }

  async #note(check: string, faults: Iterable<string> | AsyncIterable<string>) {
    for await (const fault of faults) this.#killer.faults.push(`${check}: ${fault}`);
  }
}
