import { gitOutput, moveBranch, treeOf } from "../../../base/git/mod.ts";
import { mergeOnto, MergeQueue, type Tip } from "../../queue/mod.ts";
import type { Base } from "../branch/base.ts";

const MOST_TREES = 100;

/** The branch that tasks land on in one repository, and the queue that moves it. */
export class LandingBranch {
  readonly checkout: string;
  readonly name: string;
  /** As it was when the run began. */
  readonly base: Base;
  readonly queue: MergeQueue;
  readonly #trees = new Map<string, string>();

  constructor(
    { checkout, name, base }: { checkout: string; name: string; base: Base },
    slots: { readonly limit: number },
    ordered?: (names: string[]) => void,
  ) {
    this.checkout = checkout;
    this.name = name;
    this.base = base;
    const move = (from: string, to: Tip): Promise<void> =>
      moveBranch(checkout, name, { from, to: to.commit });
    this.queue = new MergeQueue({ tip: () => this.tip(), merge: mergeOnto, move }, slots, ordered);
  }

  async tip(): Promise<Tip> {
    const format = ["log", "-1", "--no-show-signature", "--format=%H %T"];
    const line = await gitOutput(this.checkout, [...format, `refs/heads/${this.name}`, "--"]);
    const [commit, tree] = line.split(" ");
    if (this.#trees.size >= MOST_TREES) this.#trees.clear();
    this.#trees.set(commit, tree);
    return { commit, tree };
  }

  /** The tree of a commit. That of a recent tip is mostly known without asking git. */
  async treeOf(commit: string): Promise<string> {
    return this.#trees.get(commit) ??
      await treeOf(this.checkout, commit);
  }
}
