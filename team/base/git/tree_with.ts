import { join } from "node:path";
import type { ChangedEntry } from "./changes.ts";
import { gitOutput, nulSeparated } from "./run_git.ts";
import { scratchFolder } from "./scratch.ts";
import { treeOf } from "./commit.ts";

/** A file of a tree. With a mode of zeros, the tree has none at that path. */
export type TreeEntry = Pick<ChangedEntry, "path" | "mode" | "id">;

/** A tree, or that of a commit, with some of its entries replaced. */
export async function treeWith(
  checkout: string,
  tree: string,
  entries: readonly TreeEntry[],
): Promise<string> {
  if (entries.length === 0) return await treeOf(checkout, tree);
  using scratch = scratchFolder();
  const env = { GIT_INDEX_FILE: join(scratch.path, "index") };
  const plain = ["-c", "core.splitIndex=false", "-c", "index.sparse=false"];
  const input = nulSeparated(entries.map(({ path, mode, id }) => `${mode} ${id}\t${path}`));
  await gitOutput(checkout, [...plain, "read-tree", "--no-sparse-checkout", tree], { env });
  await gitOutput(checkout, [...plain, "update-index", "-z", "--index-info"], { env, input });
  // A partial clone may lack the blobs of files that stay as they are.
  return await gitOutput(checkout, [...plain, "write-tree", "--missing-ok"], { env });
}
