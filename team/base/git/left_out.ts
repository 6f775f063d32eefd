/** Files that git doesn't ignore, but that aren't a member's work either. */
import { join } from "node:path";
import { ifExists } from "../../error.ts";
import { isFolder, isWithin, realPath } from "../platform/mod.ts";
import { type Worktree, worktreeState } from "../store/mod.ts";
import { foldersAbove, LINK_MODE, type ListedFile } from "./list_files.ts";
import { git, gitFields, nulSeparated } from "./run_git.ts";
import { scratchFolder } from "./scratch.ts";

/** A file to leave out, and the entry that the tree has in its place, if any. */
export interface LeftOutFile {
  file: ListedFile;
  replacement?: string;
}

/** Finds what set-up made or changed, and the links that stand in for an ignored folder. */
export async function leftOutFiles(
  worktree: Worktree,
  files: ListedFile[],
): Promise<LeftOutFile[]> {
  const state = worktreeState(worktree);
  const made = new Set(state.setupMade);
  const changed = new Map(state.setupChanged?.map((change) => [change.path, change]));
  const found = await ignoredLinks(worktree, files);
  for (const file of made.size + changed.size > 0 ? files : []) {
    const change = changed.get(file.path);
    if (made.has(file.path)) found.push({ file });
    else if (change && change.after === await fingerprint(join(worktree.path, file.path))) {
      found.push({ file, replacement: change.before });
    }
  }
  // A member's `git add -A` may have put them in the index, but so may the project's own commits.
  const added = found.filter(({ file, replacement }) => file.entry && file.entry !== replacement);
  if (added.length === 0) return found;
  const project = await projectEntries(worktree, state.base);
  const projects = new Set(
    added.filter(({ file, replacement }) =>
      project.get(file.path)?.some((entry) => replacement === undefined || entry === file.entry)
    ),
  );
  return found.filter((leftOut) => !projects.has(leftOut));
}

/** Tells one content of a file from another. */
export async function fingerprint(path: string): Promise<string> {
  const info = ifExists(() => Deno.lstatSync(path));
  if (info?.isSymlink) return `link ${Deno.readLinkSync(path)}`;
  if (!info?.isFile) return "none";
  const digest = await crypto.subtle.digest("SHA-256", await Deno.readFile(path));
  return `${info.mode} ${new Uint8Array(digest).toHex()}`;
}

/** To git a link is a file, so the rule `node_modules/` doesn't cover a link of that name. */
async function ignoredLinks(worktree: Worktree, files: ListedFile[]): Promise<LeftOutFile[]> {
  const links = files.filter(({ path, state, entry }) => {
    if (state !== "new" && !entry?.startsWith(LINK_MODE)) return false;
    const link = join(worktree.path, path);
    if (!ifExists(() => Deno.lstatSync(link).isSymlink) || !isFolder(link)) return false;
    return state === "new" || !isWithin(realPath(link), worktree.path);
  });
  if (links.length === 0) return [];
  // git won't look through a link, so it is asked about real folders under the same rules.
  using scratch = scratchFolder();
  for (const { path } of links) {
    Deno.mkdirSync(join(scratch.path, path), { recursive: true });
    for (const folder of ["", ...foldersAbove(path)]) {
      const rules = join(folder, ".gitignore");
      ifExists(() => Deno.copyFileSync(join(worktree.path, rules), join(scratch.path, rules)));
    }
  }
  const { stdout } = await git(
    { ...worktree, path: scratch.path },
    ["check-ignore", "--no-index", "-z", "--stdin"],
    { input: nulSeparated(links.map(({ path }) => `./${path}`)) },
  );
  const ignored = new Set(stdout.split("\0"));
  return links.filter(({ path }) => ignored.has(`./${path}`))
    .map((file) => ({ file }));
}

/** Each path's entries in the user's HEAD and in the commit that the worktree is based on. */
async function projectEntries(worktree: Worktree, base = "HEAD"): Promise<Map<string, string[]>> {
  const entries = new Map<string, string[]>();
  for (const commit of new Set(["HEAD", base])) {
    for (const line of await gitFields(worktree.checkout, ["ls-tree", "-r", "-z", commit])) {
      const [mode, , id] = line.split(/[ \t]/, 3);
      const path = line.slice(line.indexOf("\t") + 1);
      entries.set(path, [...entries.get(path) ?? [], `${mode} ${id}`]);
    }
  }
  return entries;
}
