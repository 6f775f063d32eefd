import { asError, LmctlError } from "../error.ts";
import { changesBetween, commitTree, gitOutput, isAncestor, moveBranch } from "../git/mod.ts";
import { Store, taskById, type TaskRow, updateTask, type Worktree } from "../store/mod.ts";
import { teamName } from "../teamfile/mod.ts";
import { excerpt } from "../words.ts";
import { conflictFailure, type RoundFailure, runChecks, type Submission } from "../work/mod.ts";
import {
  defaultLandingBranch,
  openLandingBranch,
  syncWorktree,
  treeToLand,
} from "../worktree/mod.ts";

/** The branch that tasks land on in one repository. One task at a time may move it. */
export class LandingBranch {
  readonly checkout: string;
  readonly name: string;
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

  /** Its latest commit, and that commit's tree. */
  async tip(): Promise<{ commit: string; tree: string }> {
    const ref = `refs/heads/${this.name}`;
    const [commit, tree] = (await gitOutput(this.checkout, ["rev-parse", ref, `${ref}^{tree}`]))
      .split("\n");
    return { commit, tree };
  }

  /** Runs `work` once all that came here before it have finished. */
  inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#queue.then(work);
    this.#queue = result.catch(() => {});
    return result;
  }
}

export interface Landing {
  task: TaskRow;
  worktree: Worktree;
  branch: LandingBranch;
}

/**
 * Lands work that has passed, as one commit. If the branch has moved since the work started, the
 * merged result must pass the checks too. Work that changes nothing leaves the branch as it is.
 */
export function landTask(
  submission: Submission,
  { task, worktree, branch }: Landing,
): Promise<RoundFailure | undefined> {
  const { progress, prepared: { claim: { caller } } } = submission;
  const { store } = caller.runtime;
  return branch.inTurn(async () => {
    caller.signal.throwIfAborted();
    const tip = await branch.tip();
    if (tip.commit !== taskById(store, task.id).baseCommit) {
      const { conflicts } = await syncWorktree(worktree, tip.commit);
      progress.base = tip.tree;
      updateTask(store, task.id, { baseCommit: tip.commit });
      if (conflicts.length > 0) return conflictFailure(conflicts);
    }
    const tree = await treeToLand(worktree, tip.commit).catch(asError);
    if (tree instanceof LmctlError) return unlandable(tree);
    if (tree === tip.tree) return undefined;

    const failure = tree === submission.tree
      ? undefined
      : await runChecks({ ...submission, restore: tree });
    if (failure) {
      const summary = `passed alone, but together with what landed meanwhile it ${failure.summary}`;
      return {
        ...failure,
        summary,
        advice: `That other work is now in your folder. ${failure.advice}`,
      };
    }
    const [commit, { files, added, removed }] = await Promise.all([
      commitTree(worktree, { tree, parents: [tip.commit], message: commitMessage(task) }),
      changesBetween(worktree, tip.tree, tree),
    ]);
    caller.signal.throwIfAborted();
    updateTask(store, task.id, { landingCommit: commit, files: files.length, added, removed });
    await moveBranch(branch.checkout, branch.name, { from: tip.commit, to: commit });
  });
}

/** Whether the commit that a task was about to land is on its branch. If not, it is forgotten. */
export async function hasLanded(store: Store, id: number): Promise<boolean> {
  const { checkout, landingBranch, landingCommit } = taskById(store, id);
  if (!checkout || !landingCommit) return false;
  // The user may have merged the branch and deleted it since.
  for (const holder of [`refs/heads/${landingBranch}`, "HEAD"]) {
    if (await isAncestor(checkout, landingCommit, holder).catch(() => false)) return true;
  }
  updateTask(store, id, { landingCommit: null });
  return false;
}

/** Work in a submodule, say, which one commit of this repository can't carry. */
function unlandable(error: LmctlError): RoundFailure {
  if (error.kind !== "invalid") throw error;
  const advice = "Do the work in this repository's own files.";
  return { kind: "merge_conflict", summary: `can't land: ${error.explanation}`, advice };
}

function commitMessage({ name, title, team }: TaskRow): string {
  const subject = excerpt(title.replace(/\p{Cc}+/gu, " "), 100);
  return `${subject}\n\nTask: ${name}\nTeam: ${teamName(team)}\n`;
}
