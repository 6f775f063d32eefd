import { blobSizes, SUBMODULE_MODE } from "../../base/git/mod.ts";
import { type Change, type Finding, newContents, readIfSmall } from "./change.ts";

const MEGABYTE = 1_000_000;
const LARGEST_FILE = 10 * MEGABYTE;

/** Finds the files that are new and over the limit, or that grew past it. LFS commits only a pointer. */
export async function findLargeFiles(change: Change): Promise<Finding[]> {
  if (await readIfSmall(change)) return [];
  const files = newContents(change);
  const sizes = await blobSizes(change.checkout, files.map(({ id }) => id));
  const large = files.filter(({ id }) => (sizes.get(id) ?? 0) > LARGEST_FILE);
  const grown = large.filter(({ status, oldMode }) => status !== "A" && oldMode !== SUBMODULE_MODE);
  const oldSizes = await blobSizes(change.checkout, grown.map(({ oldId }) => oldId));
  return large.filter(({ oldId }) => (oldSizes.get(oldId) ?? 0) <= LARGEST_FILE)
    .map(({ path, id }) => ({ path, problem: `is ${megabytes(sizes.get(id) ?? 0)} MB`, blob: id }));
}

/** A file just over the limit is never said to be 10 MB. */
function megabytes(bytes: number): number {
  const exact = bytes / MEGABYTE;
  return exact < 11 ? Math.ceil(exact * 10) / 10 : Math.round(exact);
}
