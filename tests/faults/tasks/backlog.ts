/** The tasks of a round, and what is expected of each. */
import type { Repository } from "../../support/repository.ts";
import { BRANCH } from "./steps.ts";

export const ROUNDS = 2;

/** A task, the one file that it writes, and the states in which it may end. */
export interface Planned {
  id: string;
  file?: string;
  script: string;
  after?: string[];
  ends: string[];
  /** How often it may have got fresh rounds, from `task retry` or by leaving the branch. */
  retries?: number;
  /** A drop that was killed may or may not take effect. */
  dropped?: "perhaps" | "surely";
}

const writes = (id: string, text = id, file = `${id}.txt`): Planned => (
  { id, file, script: `!write ${file} ${text}\n!say VERDICT: approve`, ends: ["landed"] }
);
const EITHER = { ends: ["landed", "failed"] };

/** Each gives some tasks whose ids begin with a tag. */
export const GROUPS: Record<string, (tag: string) => Planned[]> = {
  chain: (tag) => [writes(`${tag}-a`), { ...writes(`${tag}-b`), after: [`${tag}-a`] }],
  clash: (tag) => ["left", "right"].map((side) => ({ ...writes(`${tag}-${side}`), ...EITHER })),
  conflict: (tag) =>
    ["a", "b"].map((side) => ({ ...writes(`${tag}-${side}`, side, `${tag}.txt`), ...EITHER })),
  // A resumed task is sent its text again, and so may write the mistake again in its last round.
  mended: (tag) => [{ ...writes(`${tag}-a`, "bad fixable"), ...EITHER }, writes(`${tag}-b`)],
  broken: (tag) => [
    { ...writes(`${tag}-a`, "bad"), ends: ["failed"] },
    { ...writes(`${tag}-b`), after: [`${tag}-a`], ends: ["blocked"] },
  ],
  rejected: (tag) => [
    { id: `${tag}-a`, script: `!write ${tag}.txt x\n!say VERDICT: reject`, ends: ["failed"] },
    { id: `${tag}-b`, script: "!say VERDICT: approve", ends: ["unchanged"] },
  ],
};

/** Tasks that land whatever else does. */
export const plain = (tag: string, count: number) =>
  Array.from({ length: count }, (_, n) => writes(`${tag}-${n + 1}`));

/** Any one of them passes, and so do all three, but no two. */
export const three = () =>
  [..."abc"].map((letter) => ({ ...writes(`${letter}-of-three`), ...EITHER }));

export class Backlog {
  readonly planned: Planned[] = [];
  /** The tasks that were on the branch at the last look, in their order. */
  onBranch: string[] = [];
  /** Every task that has been seen there. */
  readonly hasLanded = new Set<string>();

  constructor(readonly box: Repository) {}

  async add(tasks: Planned[]) {
    this.planned.push(...tasks);
    const list = tasks.map(({ id, script, after }) => ({ id, title: id, body: script, after }));
    await this.box.ok(["task", "add", "--from", "-"], { stdin: JSON.stringify(list) });
  }

  named(id: string) {
    return this.planned.find((task) => task.id === id)!;
  }

  /** The others that a task can't do without: those before it, and those that write its file. */
  needs({ id, after, file }: Planned) {
    return this.planned.filter((other) =>
      other.id !== id && (after?.includes(other.id) || (file && other.file === file))
    );
  }

  /** The tasks that a run would work on. */
  get open() {
    const ended = "'landed', 'unchanged', 'failed', 'blocked', 'dropped'";
    return this.box.query(`SELECT name FROM tasks WHERE state NOT IN (${ended})`)
      .map(({ name }) => this.named(String(name)));
  }

  /** Looks at the branch. Work may leave it only by a drop, and then doesn't come back by itself. */
  async *look() {
    const range = [`--branches=[l]${BRANCH.slice(1)}`, "^main"];
    const log = await this.box.git(["log", "--reverse", "--format=%s", ...range]);
    const now = log.split("\n").filter(Boolean);
    for (const [at, id] of now.entries()) {
      if (now.indexOf(id) < at) yield `${id} is on the branch twice`;
      if (this.named(id).dropped === "surely") yield `${id} is on the branch after its drop`;
      this.hasLanded.add(id);
    }
    for (const task of this.onBranch.filter((id) => !now.includes(id)).map(this.named, this)) {
      task.retries = (task.retries ?? 0) + 1;
      if (this.needs(task).some(({ dropped }) => dropped)) continue;
      if (task.dropped) task.dropped = "surely";
      else yield `${task.id} has left the branch`;
    }
    this.onBranch = now;
  }

  async retry(id: string) {
    await this.box.ok(["task", "retry", id]);
    const task = this.named(id);
    Object.assign(task, { retries: (task.retries ?? 0) + 1, dropped: undefined });
  }
}
