import { gitOutput } from "../../base/git/mod.ts";
import { defaultLandingBranch, openLandingBranch } from "../../members/worktree/mod.ts";

/** A branch's latest commit, and that commit's tree. */
export interface Tip {
  commit: string;
  tree: string;
}

/** The branch that tasks land on in one repository. One task at a time may move it. */
export class LandingBranch {
  readonly checkout: string;
  readonly name: string;
  readonly #trees = new Map<string, string>();
  #queue: Promise<unknown> = Promise.resolve();

  private constructor(checkout: string, name: string) {
    this.checkout = checkout;
    this.name = name;
  }

  /** Starts the branch at the user's HEAD, or brings it up to date with that. */
  static async open(checkout: string, team: string, into?: string): Promise<LandingBranch> {
    const name = into ?? await defaultLandingBranch(checkout, team);
    await openLandingBranch(checkout, name);
    return new LandingBranch(checkout, name);
  }

  async tip(): Promise<Tip> {
    const ref = `refs/heads/${this.name}`;
    const [commit, tree] = (await gitOutput(this.checkout, ["rev-parse", ref, `${ref}^{tree}`]))
      .split("\n");
    this.#trees.set(commit, tree);
    return { commit, tree };
  }

  /** The tree of a commit. That of an earlier tip is known without asking git. */
  async treeOf(commit: string): Promise<string> {
    return this.#trees.get(commit) ??
      await gitOutput(this.checkout, ["rev-parse", `${commit}^{tree}`]);
  }

  /** Waits until all who asked earlier have let go of the branch, and holds it. */
  async hold(signal: AbortSignal): Promise<Disposable> {
    const before = this.#queue;
    const { promise: released, resolve: release } = Promise.withResolvers<void>();
    this.#queue = before.then(() => released);
    // Those ahead may be running long checks, and a task that is stopped needn't wait for them.
    const { promise: stopped, resolve: stop } = Promise.withResolvers<unknown>();
    signal.addEventListener("abort", stop);
    if (!signal.aborted) await Promise.race([before, stopped]);
    signal.removeEventListener("abort", stop);
    if (signal.aborted) release();
    signal.throwIfAborted();
    return { [Symbol.dispose]: release };
  }
}
