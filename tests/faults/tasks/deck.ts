/** Chooses where the next kill strikes, so that each step of each command has its turn. */
import type { Dice } from "../dice.ts";
import type { Project } from "./project.ts";

type Command = "run" | "drop" | "publish";

export interface Card {
  command: Command;
  steps: string[];
}

const times = (count: number, step: string) => Array<string>(count).fill(step);

/**
 * A kill comes in the set-up of a task's folder or of a clean checkout, in a check, just after one
 * of `GIT_STEPS`, as a landed task's folder is removed, when GitHub has opened a pull request but
 * not answered, with the queue or the disk full, or at any moment.
 */
const STEPS: Record<Command, string[]> = {
  run: [
    ...["setup", "check-setup", "check", "recheck", "checkout", "snapshot", "candidate", "review"],
    ...["merge", "rebase-files", "rebase-index", "landing", "removal", "queue"],
  ],
  drop: ["merge", "check-setup", "recheck", "old-commit", "landing"],
  publish: ["remote-branches", "check", "push", "pull-request"],
};
const FULL_DISKS = { run: 2, drop: 1, publish: 1 };
/** The first deal has fewer of these, so that a short round comes to every step. */
const ANY_MOMENTS = { run: 18, drop: 12, publish: 10 };

/** These take a command's whole life. Of the others, it is killed at the first that it comes to. */
const ALONE = ["any", "queue", "full-disk"];

export class Deck {
  deals = 0;
  #left: { command: Command; step: string }[] = [];

  constructor(readonly project: Project) {}

  has(command: Command) {
    return this.#left.some((card) => card.command === command);
  }

  /** If no command that is left has anything to do, a run lands some work first. */
  draw(dice: Dice, canRun: Record<Command, boolean>): Card {
    if (this.#left.length === 0) this.#deal();
    const ready = this.#left.filter(({ command }) => canRun[command]);
    const { command, step } = dice.pick(ready) ?? { command: "run", step: "landing" };
    const others = ready.filter((card) => card.command === command && !ALONE.includes(card.step));
    const steps = ALONE.includes(step) ? [step] : [step, ...others.map(({ step }) => step)];
    return { command, steps };
  }

  discard(command: Command, step: string) {
    const at = this.#left.findIndex((card) => card.command === command && card.step === step);
    if (at >= 0) this.#left.splice(at, 1);
  }

  #deal() {
    const { disk, remote, hub } = this.project;
    const needs = { "full-disk": disk, "pull-request": hub };
    this.#left = Object.entries(STEPS)
      .flatMap(([command, steps]) =>
        [
          ...steps,
          ...times(FULL_DISKS[command], "full-disk"),
          ...times(this.deals === 0 ? 1 : ANY_MOMENTS[command], "any"),
        ].map((step) => ({ command, step }))
      )
      .filter(({ command }) => command !== "publish" || remote)
      .filter(({ step }) => !(step in needs) || needs[step]);
    this.deals++;
  }
}
