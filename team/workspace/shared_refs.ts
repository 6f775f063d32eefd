/** Copies of the user's branches and tags, so that `git diff main` and `git describe` work. */
import { join } from "node:path";
import { onDisk } from "../error.ts";
import { gitOutput, type Repository } from "../base/git/mod.ts";
import { privatePath, workspaceState } from "../base/store/mod.ts";
import { textIfExists } from "../base/platform/mod.ts";
import { borrowsObjects } from "./furnish.ts";
import { ownHead, parseRefs, readOwnFile, removeOwnFile, writeOwnFile } from "./own_repository.ts";
import type { Workspace } from "./workspace.ts";

const LIST = ["for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/tags"];
/** Tasks that start together share one listing, for as long as their repository's facts are kept. */
const listings = new WeakMap<Repository, Promise<string>>();

/** Brings the copies up to date, but for those that the agent has moved or has checked out. */
export async function shareRefs(workspace: Workspace): Promise<void> {
  const listing = await listRefs(workspace, workspaceState(workspace).base);
  if (workspace.mirror) shareShallowEnds(workspace);
  const record = privatePath(workspace, "shared-refs");
  const last = textIfExists(record);
  const packed = readOwnFile(workspace, "packed-refs");
  if (!borrowsObjects(workspace) || (listing === last && packed !== undefined)) return;
  const [before, now, refs] = [last, listing, packed].map(parseRefs);
  const own = [workspace.branch, ownHead(workspace).branch].map((name) => `refs/heads/${name}`);
  for (const ref of new Set([...before.keys(), ...now.keys()])) {
    if (own.includes(ref) || (refs.has(ref) && refs.get(ref) !== before.get(ref))) continue;
    // A branch can't be a folder of branches too.
    const clashes = own.some((name) => name.startsWith(`${ref}/`) || ref.startsWith(`${name}/`));
    const object = now.get(ref);
    if (object && !clashes) refs.set(ref, object);
    else refs.delete(ref);
  }
  // With no header, git sorts and peels them itself.
  writeOwnFile(workspace, "packed-refs", [...refs].map(([ref, id]) => `${id} ${ref}\n`).join(""));
  onDisk(`write ${record}`, () => Deno.writeTextFileSync(record, listing));
}

/** Each fetch may move the ends of a shallow clone, and git fails on one that it isn't told of. */
function shareShallowEnds(workspace: Workspace): void {
  const file = join(workspace.repository.commonDir, "shallow");
  const ends = textIfExists(file);
  if (!borrowsObjects(workspace) || ends === readOwnFile(workspace, "shallow")) return;
  if (ends === undefined) removeOwnFile(workspace, "shallow");
  else writeOwnFile(workspace, "shallow", ends);
}

function listRefs({ checkout, repository, mirror }: Workspace, base: string): Promise<string> {
  if (mirror) return gitOutput(checkout, [...LIST, "refs/remotes"]);
  // A task's copies are never renewed, so it gets only those whose commits its base holds.
  const listing = listings.get(repository) ?? gitOutput(checkout, [...LIST, `--merged=${base}`]);
  listings.set(repository, listing);
  return listing;
}
