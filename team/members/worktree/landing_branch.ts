import { basename, dirname } from "node:path";
import { claimDefaultBranch, firstPathOf, type Store } from "../../base/store/mod.ts";
import { LmctlError } from "../../error.ts";
import {
  ancestry,
  branchTip,
  checkSigning,
  git,
  mergeCommits,
  moveBranch,
  refuseCheckedOut,
  repositoryAt,
  usableBranchName,
} from "../../base/git/mod.ts";
import { teamName } from "../teamfile/mod.ts";
import { shellWord } from "../../words.ts";
import { refName } from "../../workspace/mod.ts";

/**
 * The branch that a team's tasks land on, unless the user names another. Of two teamfiles with one
 * name in a repository, the second to run has its folder in the branch's name too.
 */
export async function defaultLandingBranch(
  store: Store,
  { checkout, team }: { checkout: string; team: string },
): Promise<string> {
  const path = firstPathOf(store, team);
  const { commonDir: repository } = await repositoryAt(checkout);
  for (let n = 0;; n++) {
    const words = [n > 0 && basename(dirname(path)), teamName(path), n > 1 && n].filter(Boolean);
    const name = `lmctl/${refName(words.join("-"))}/landed`;
    const branch = await usableBranchName(checkout, name, { unused: false });
    if (claimDefaultBranch(store, { repository, branch, team })) return branch;
  }
}

/** Starts a branch at the checkout's HEAD, or merges HEAD into it. Gives its tip. No file changes. */
export async function openLandingBranch(checkout: string, branch: string): Promise<string> {
  const valid = await git(checkout, ["check-ref-format", "--branch", branch]);
  if (valid.stdout !== `${branch}\n`) {
    throw new LmctlError("usage", `${JSON.stringify(branch)} can't be the name of a branch`);
  }
  await refuseCheckedOut(checkout, branch);
  await checkSigning(checkout);
  const tip = await branchTip(checkout, branch);
  const commits = await ancestry(checkout, tip ?? "HEAD", "HEAD");
  const { commit, conflicts } = await mergeCommits(checkout, commits, `Bring ${branch} up to date`);
  if (commit === undefined) {
    throw new LmctlError(
      "invalid",
      `Cannot bring ${branch} up to date: it conflicts with your HEAD in ${conflicts.join(", ")}`,
      {
        hint: `run \`git merge ${
          shellWord(branch)
        }\` and resolve that, or land --into another branch`,
        details: { conflicts },
      },
    );
  }
  if (commit !== tip) await moveBranch(checkout, branch, { from: tip, to: commit });
  return commit;
}
