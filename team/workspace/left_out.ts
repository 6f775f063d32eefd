/** Files that git doesn't ignore, but that aren't an agent's work either. */
import { join } from "node:path";
import {
  foldersAbove,
  git,
  gitFields,
  type LeftOutFile,
  LINK_MODE,
  type ListedFile,
  listTree,
  nulSeparated,
  scratchFolder,
  type Snapshot,
} from "../base/git/mod.ts";
import { entryAt, isFolder, isWithin, realPath } from "../base/platform/mod.ts";
import { workspaceState } from "../base/store/mod.ts";
import type { Workspace } from "./workspace.ts";

/** Finds what set-up made or changed, and the links that stand in for an ignored folder. */
export async function leftOutFiles(
  workspace: Workspace,
  files: ListedFile[],
): Promise<LeftOutFile[]> {
  const state = workspaceState(workspace);
  const made = new Set(state.setupMade);
  const changed = new Map(state.setupChanged?.map((change) => [change.path, change]));
  const found = await ignoredLinks(workspace, files);
  const links = new Set(found.map(({ file }) => file));
  for (const file of made.size + changed.size > 0 ? files : []) {
    const change = changed.get(file.path);
    if (links.has(file)) continue;
    if (coveringEntry(made, file.path)) found.push({ file });
    else if (change && change.after === await fingerprint(join(workspace.path, file.path))) {
      found.push({ file, replacement: change.before });
    }
  }
  // A member's `git add -A` may have put them in the index, but so may the project's own commits.
  const tracked = found.filter(({ file, replacement }) =>
    file.entry && (replacement === undefined || file.state === "clean")
  );
  if (tracked.length === 0) return found;
  const commits = state.mirror ? [state.base, "HEAD"] : [state.base];
  const trees = await Promise.all(commits.map((commit) => listTree(workspace.checkout, commit)));
  const projects = new Set(
    tracked.filter(({ file, replacement }) =>
      trees.flatMap((tree) => tree.get(file.path) ?? [])
        .some(({ mode, id }) => !replacement || `${mode} ${id}` === file.entry)
    ),
  );
  return found.filter((leftOut) => !projects.has(leftOut));
}

export function mayLeaveOut(workspace: Workspace, { leftOut }: Snapshot): boolean {
  return leftOut.length > 0 || Boolean(workspaceState(workspace).setupMade?.length);
}

/** Whether some paths have one that is left out, or that set-up made and `base` doesn't have. */
export async function hasLeftOut(
  workspace: Workspace,
  paths: string[],
  { snapshot, base }: { snapshot: Snapshot; base: string },
): Promise<boolean> {
  const [leftOut, made] = [new Set(snapshot.leftOut), new Set(workspaceState(workspace).setupMade)];
  if (paths.some((path) => leftOut.has(path))) return true;
  const setUps = paths.filter((path) => coveringEntry(made, path));
  if (setUps.length === 0) return false;
  const project = await listTree(workspace.checkout, base);
  return setUps.some((path) => !project.has(path));
}

/** The entry of a list that is a path, or a folder above it. Folders end in a slash. */
export function coveringEntry(entries: ReadonlySet<string>, path: string): string | undefined {
  return [...foldersAbove(path).map((folder) => `${folder}/`), path]
    .find((entry) => entries.has(entry));
}

/** What git ignores in a workspace. A folder that a rule names stands for all that is in it. */
export async function listIgnored(workspace: Workspace): Promise<string[]> {
  const list = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"];
  const listed = await gitFields(workspace, list);
  // git also lists a folder that merely has nothing else in it, and then lists its files too.
  const parents = new Set(listed.flatMap(foldersAbove).map((folder) => `${folder}/`));
  return listed.filter((path) => !parents.has(path));
}

/** Tells one content of a file from another. */
export async function fingerprint(path: string): Promise<string> {
  const info = entryAt(path);
  if (info?.isSymlink) return `link ${Deno.readLinkSync(path)}`;
  if (!info?.isFile) return "none";
  const hash = (await import("node:crypto")).createHash("sha256");
  for await (const chunk of chunksOf(path)) hash.update(chunk);
  return `${info.mode} ${hash.digest("hex")}`;
}

/** A file's bytes, in pieces that share one buffer, so that a huge file takes no memory. */
export async function* chunksOf(path: string): AsyncGenerator<Uint8Array> {
  using file = await Deno.open(path);
  const buffer = new Uint8Array(64 * 1024);
  for (let size; (size = await file.read(buffer)) !== null;) yield buffer.subarray(0, size);
}

/** To git a link is a file, so the rule `node_modules/` doesn't cover a link of that name. */
async function ignoredLinks(workspace: Workspace, files: ListedFile[]): Promise<LeftOutFile[]> {
  const links = files.filter(({ path, state, entry }) => {
    if (state !== "new" && !entry?.startsWith(LINK_MODE)) return false;
    const link = join(workspace.path, path);
    if (!entryAt(link)?.isSymlink || !isFolder(link)) return false;
    return state === "new" || !isWithin(realPath(link), workspace.path);
  });
  if (links.length === 0) return [];
  // git won't look through a link, so it is asked about real folders under the same rules.
  using scratch = scratchFolder();
  for (const { path } of links) {
    Deno.mkdirSync(join(scratch.path, path), { recursive: true });
    for (const folder of ["", ...foldersAbove(path)]) {
      const rules = join(folder, ".gitignore");
      if (!entryAt(join(workspace.path, rules))?.isFile) continue;
      Deno.copyFileSync(join(workspace.path, rules), join(scratch.path, rules));
    }
  }
  const { stdout } = await git(
    { ...workspace, path: scratch.path },
    ["check-ignore", "--no-index", "-z", "--stdin"],
    { input: nulSeparated(links.map(({ path }) => `./${path}`)) },
  );
  const ignored = new Set(stdout.split("\0"));
  return links.filter(({ path }) => ignored.has(`./${path}`))
    .map((file) => ({ file }));
}
