import { basename, dirname } from "node:path";
import { claimDefaultBranch, firstPathOf, type Store } from "../../base/store/mod.ts";
import { repositoryAt, usableBranchName } from "../../base/git/mod.ts";
import { teamName } from "../teamfile/mod.ts";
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
