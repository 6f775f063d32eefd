/** Starts lmctl, brings trouble on it, and kills it. It counts only what has really struck. */
import { settlesWithin } from "../../../team/time.ts";
import type { Running } from "../../support/running.ts";
import { until } from "../../support/sandbox.ts";
import { openStore } from "../../support/store.ts";
import type { Dice } from "../dice.ts";
import { LAST_BYTES, NO_ROOM } from "../disk.ts";
import { freezeSome } from "../processes.ts";
import type { Project } from "./project.ts";
import { GIT_STEPS } from "./steps.ts";

export const FULL_QUEUE = 4;
const STACK = /^\s+at .*:\d+|bug of its own/m;
const EXIT_CODES = { SIGKILL: 137, SIGTERM: 143 };

export interface Attack {
  /** The kill comes at whichever of these steps is reached first. */
  steps: string[];
  /** About how many calls of git the command makes. */
  calls: number;
  dice: Dice;
  /** Whether it may be a SIGTERM, after which lmctl can still tidy up. */
  mayBeGentle?: boolean;
}

export class Killer {
  readonly kills: Record<string, number> = {};
  readonly troubles = { SIGKILL: 0, SIGTERM: 0, freezes: 0, fullDisks: 0, fullQueues: 0 };
  readonly faults: string[] = [];
  /** Each command, what struck it, and what it said. */
  readonly history: string[] = [];

  constructor(readonly project: Project) {}

  get total() {
    return this.troubles.SIGKILL + this.troubles.SIGTERM;
  }

  /** Gives the step that lmctl has come to, or nothing if it ended before. */
  async attack(command: string, victim: Running, attack: Attack) {
    const { steps: [first], dice, calls, mayBeGentle } = attack;
    const { box, steps, disk } = this.project;
    const held = first === "full-disk" && dice.chance(0.6) ? Object.keys(GIT_STEPS) : [];
    steps.await([...attack.steps, ...held.filter(() => dice.chance(0.3))]);
    const moment = this.#afterCalls(dice.upTo(calls));
    if (dice.chance(0.12)) {
      const due = this.#afterCalls(dice.upTo(calls / 2));
      await until("it is time to freeze", () => due() || steps.reached || victim.exited);
      if (!victim.exited && await freezeSome(box, dice)) this.troubles.freezes++;
    }
    let step = await this.#reach(victim, attack.steps, moment);
    if (step === "queue" && dice.chance(0.5)) {
      // Half of these kills come as the queue's checks end and its commits land.
      steps.release();
      await this.#goOn(victim, dice.upTo(12));
    }
    using full = new DisposableStack();
    if (step && first === "full-disk") {
      step = first;
      full.use(disk!.fill(dice.pick(LAST_BYTES)));
      this.troubles.fullDisks++;
      steps.release();
      await this.#goOn(victim, dice.upTo(15));
      if (dice.chance(0.5)) full.dispose();
    }
    const signal = mayBeGentle && dice.chance(0.2) ? "SIGTERM" : "SIGKILL";
    const isStruck = await this.kill(`${command} ${step}`, victim, signal);
    if (isStruck && step === "queue") this.troubles.fullQueues++;
    return isStruck || first === "full-disk" ? step : undefined;
  }

  /** Gives whether the signal has ended it. */
  async kill(what: string, victim: Running, signal: keyof typeof EXIT_CODES) {
    const ended = victim.end(signal);
    this.project.steps.release();
    await until(`${signal} has ended ${what}`, () => victim.code !== undefined);
    const { code, stdout, stderr } = await ended;
    const isStruck = code === EXIT_CODES[signal];
    this.history.push(`## ${what}, ${isStruck ? signal : `exit ${code}`}\n${stdout}${stderr}`);
    const isExplained = (what.endsWith("full-disk") && NO_ROOM.test(stderr)) ||
      (isStruck && signal === "SIGTERM" && !/^error: (?!Interrupted)/m.test(stderr));
    if (STACK.test(stderr) || (/^error:/m.test(stderr) && !isExplained)) {
      this.faults.push(`noStrayFailure: ${what}: ${stderr}`);
    }
    if (!isStruck) return false;
    this.troubles[signal]++;
    this.kills[what] = (this.kills[what] ?? 0) + 1;
    return true;
  }

  async #reach(victim: Running, awaited: string[], isMoment: () => boolean) {
    const { box, steps } = this.project;
    using store = awaited.includes("queue") ? openStore(box) : undefined;
    const queued = store?.prepare(
      "SELECT count(*) AS n FROM task_runs, json_each(queue_json) WHERE pid = ?",
    );
    const unheld = {
      any: isMoment,
      "full-disk": isMoment,
      removal: () => /^\S+ landed/m.test(victim.stderr),
      queue: () => Number(queued!.get(victim.pid)!.n) >= FULL_QUEUE,
    };
    let last = { calls: steps.calls, at: Date.now() };
    // A queue that is held never fills if too few tasks pass, or if a check waits to run alone.
    const standsStill = () => {
      if (steps.calls > last.calls) last = { calls: steps.calls, at: Date.now() };
      return queued && Date.now() - last.at > 8000 && "short-queue";
    };
    const reached = () =>
      steps.reached ?? awaited.find((step) => unheld[step]?.()) ?? standsStill();
    const step = await until(`lmctl reaches ${awaited}`, () => victim.exited || reached(), 600_000);
    return step === true ? undefined : step;
  }

  /** lmctl may also be waiting, as for room on the disk. */
  async #goOn(victim: Running, calls: number) {
    const isDue = this.#afterCalls(calls);
    for (let looks = 0; looks < 60 && !isDue() && !await settlesWithin(victim.done, 25); looks++);
  }

  #afterCalls(calls: number) {
    const due = this.project.steps.calls + calls;
    return () => this.project.steps.calls > due;
  }
}
