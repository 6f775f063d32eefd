import { basename, dirname, join, relative, resolve } from "node:path";
import { ifExists, onDisk } from "../error.ts";
import { foldersAbove, gitFields, matchesGlobs, scratchFolder } from "../base/git/mod.ts";
import { entryAt, fileText, isWithin } from "../base/platform/mod.ts";

const INCLUDE_FILE = ".worktreeinclude";

/** Copies the files that `copy` and the repository's list name into a checkout of lmctl's. */
export async function copyFiles(
  folder: { path: string; checkout: string },
  { dir, copy = [] }: { dir: string; copy?: readonly string[] },
): Promise<void> {
  const { checkout, path: top } = folder;
  for (const path of await filesToCopy(checkout, { copy, folder: relative(top, dir) })) {
    const [from, to] = [join(checkout, path), join(top, path)];
    onDisk(`set up ${top} with a copy of ${from}`, () => {
      // What is there is tracked, or was copied whole by an earlier try.
      if (path.endsWith("/") || entryAt(to)) return;
      // A commit may have a link or a file where the folder was, and a link could lead anywhere.
      if (foldersAbove(path).some((above) => isNoFolder(join(top, above)))) return;
      Deno.mkdirSync(dirname(to), { recursive: true });
      if (Deno.lstatSync(from).isSymlink) return copyLink(from, to, checkout);
      using scratch = scratchFolder();
      Deno.copyFileSync(from, join(scratch.path, "copy"));
      Deno.renameSync(join(scratch.path, "copy"), to);
    });
  }
}

/** The files that `copy` and the repository's list name. `folder` is the member's, from the top. */
export async function filesToCopy(
  checkout: string,
  { copy = [], folder }: { copy?: readonly string[]; folder: string },
): Promise<string[]> {
  const named = await namedByGlobs(checkout, copy, folder);
  return [...new Set([...named, ...await namedByIncludeFile(checkout)])];
}

export function hasIncludeFile(checkout: string): boolean {
  return ifExists(() => Deno.statSync(join(checkout, INCLUDE_FILE))) !== undefined;
}

function isNoFolder(path: string): boolean {
  return entryAt(path)?.isDirectory === false;
}

/** A link that leaves the checkout would lead elsewhere from the copy, so it is made absolute. */
function copyLink(from: string, to: string, checkout: string): void {
  const text = Deno.readLinkSync(from);
  const target = resolve(dirname(from), text);
  Deno.symlinkSync(isWithin(target, checkout) ? text : target, to);
}

/** The untracked files that globs name, from the top or from the member's own folder. */
async function namedByGlobs(
  checkout: string,
  globs: readonly string[],
  folder: string,
): Promise<string[]> {
  if (globs.length === 0) return [];
  const patterns = globs.flatMap((glob) => [join(".", glob), join(folder, glob)])
    .filter((glob) => !glob.startsWith("../"))
    .flatMap((glob) => [`:(glob)${glob}`, `:(glob)${join(glob, "**")}`]);
  if (patterns.length === 0) return [];
  return await gitFields(checkout, ["ls-files", "-z", "--others", "--", ...patterns]);
}

/** The ignored files that the repository's list names, in the syntax of a .gitignore. */
async function namedByIncludeFile(checkout: string): Promise<string[]> {
  const file = join(checkout, INCLUDE_FILE);
  const bytes = ifExists(() => Deno.readFileSync(file));
  if (bytes === undefined) return [];
  const rules = fileText(bytes, file);
  const list = ["ls-files", "-z", "--others", "--ignored"];
  const [named, ignored] = await Promise.all([
    gitFields(checkout, [...list, `--exclude-from=${INCLUDE_FILE}`]),
    gitFields(checkout, [...list, "--exclude-standard", "--directory"]).then((all) => new Set(all)),
  ]);
  // The line `.env` doesn't mean those inside node_modules: an ignored folder must be named.
  const isNamed = (folder: string): boolean =>
    ignored.has(`${folder}/`) &&
    (rules.includes(basename(folder)) || matchesGlobs(`${folder}/`, rules.split(/\r?\n/)));
  return named.filter((path) => ignored.has(path) || foldersAbove(path).some(isNamed));
}
