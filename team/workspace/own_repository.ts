/**
 * The `.git` in a workspace, which belongs to the agent. lmctl reads and writes its files directly,
 * follows no link in it, and expects nothing of what it finds.
 */
import { dirname, join } from "node:path";
import { onDisk } from "../error.ts";
import { foldersAbove } from "../base/git/mod.ts";
import { entryAt, realPath, removePath } from "../base/platform/mod.ts";

export interface Folder {
  path: string;
}

export interface Head {
  /** Undefined if HEAD is on no branch. */
  branch?: string;
  /** Undefined if the branch has no commit, or the repository is broken. */
  commit?: string;
}

/** No file of refs comes near this size. */
const LARGEST_FILE = 64 * 1024 * 1024;
const OBJECT_ID = /^([0-9a-f]{40}|[0-9a-f]{64})\b/;
/** What git leaves while a command is under way, or after it was killed. */
const UNFINISHED = [
  ...["MERGE_HEAD", "MERGE_MSG", "MERGE_MODE", "AUTO_MERGE", "SQUASH_MSG"],
  ...["CHERRY_PICK_HEAD", "REVERT_HEAD", "index.lock", "HEAD.lock", "ORIG_HEAD.lock"],
];
const SEQUENCES = ["rebase-merge", "rebase-apply", "sequencer", "REBASE_HEAD"];

/** The path of a plain file in the repository, if there is one that is reached by no link. */
export function ownFile({ path }: Folder, name: string): string | undefined {
  const file = join(path, ".git", name);
  try {
    return Deno.lstatSync(file).isFile && realPath(file) === file ? file : undefined;
  } catch {
    // The agent may have made it unreadable, which is as good as gone.
    return undefined;
  }
}

export function readOwnFile(folder: Folder, name: string): string | undefined {
  const file = ownFile(folder, name);
  try {
    return file && Deno.statSync(file).size < LARGEST_FILE
      ? Deno.readTextFileSync(file)
      : undefined;
  } catch {
    return undefined;
  }
}

/** Replaces a file in one step, with a text or with what a function puts at the path it is given. */
export function writeOwnFile(
  { path }: Folder,
  name: string,
  content: string | ((draft: string) => void),
): void {
  const file = join(path, ".git", name);
  onDisk(`write ${file}`, () => {
    makeFolders(path, `.git/${name}`);
    const draft = join(dirname(file), `${crypto.randomUUID()}.lock`);
    if (typeof content === "string") Deno.writeTextFileSync(draft, content, { createNew: true });
    else content(draft);
    if (entryAt(file)?.isDirectory) removePath(file);
    Deno.renameSync(draft, file);
  });
}

export function removeOwnFile({ path }: Folder, name: string): void {
  const file = join(path, ".git", name);
  if (realPath(dirname(file)) === dirname(file)) removePath(file);
}

/** Makes the folders above a path. A link there could lead out of `top`, so it goes. */
export function makeFolders(top: string, path: string): void {
  for (const folder of foldersAbove(path).map((folder) => join(top, folder))) {
    const found = entryAt(folder);
    if (found?.isDirectory) continue;
    if (found) Deno.removeSync(folder);
    Deno.mkdirSync(folder);
  }
}

export function ownHead(folder: Folder): Head {
  const text = readOwnFile(folder, "HEAD") ?? "";
  const branch = text.match(/^ref: refs\/heads\/([^\0- ~^:?*[\\\x7f]+)\n?$/)?.[1];
  if (branch === undefined) return { commit: text.match(OBJECT_ID)?.[1] };
  if (branch.split("/").some((part) => part === "" || part.startsWith("."))) return {};
  return { branch, commit: ownRef(folder, `refs/heads/${branch}`) };
}

/** What a ref points at, or a file such as `MERGE_HEAD`. */
export function ownRef(folder: Folder, ref: string): string | undefined {
  return readOwnFile(folder, ref)?.match(OBJECT_ID)?.[1] ??
    (ref.startsWith("refs/") ? parseRefs(readOwnFile(folder, "packed-refs")).get(ref) : undefined);
}

/** Reads lines as `packed-refs` has them, into a map from each ref to its object. */
export function parseRefs(text = ""): Map<string, string> {
  return new Map([...text.matchAll(/^([0-9a-f]{40,64}) (.+)$/gm)].map(([, id, ref]) => [ref, id]));
}

/** Moves HEAD as `git reset` would, and with `quit` ends a rebase too. Nobody may be working there. */
export function setOwnHead(
  folder: Folder,
  { branch, commit, quit }: { branch?: string; commit: string; quit: boolean },
): void {
  const ref = branch && `refs/heads/${branch}`;
  if (ref) writeOwnFile(folder, ref, `${commit}\n`);
  writeOwnFile(folder, "HEAD", ref ? `ref: ${ref}\n` : `${commit}\n`);
  for (const name of [...UNFINISHED, ...quit ? SEQUENCES : [], ...ref ? [`${ref}.lock`] : []]) {
    removeOwnFile(folder, name);
  }
}
