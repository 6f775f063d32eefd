import { basename, join } from "node:path";
import { foldersAbove, gitFields, matchesGlobs } from "../../base/git/mod.ts";
import { ifExists } from "../../error.ts";

const INCLUDE_FILE = ".worktreeinclude";

/** The untracked files that `copy` and the repository's list name. */
export async function filesToCopy(
  checkout: string,
  { copy = [], folder }: { copy?: readonly string[]; folder: string },
): Promise<string[]> {
  const patterns = copy.flatMap((glob) => [join(".", glob), join(folder, glob)])
    .filter((glob) => !glob.startsWith("../"))
    .flatMap((glob) => [`:(glob)${glob}`, `:(glob)${join(glob, "**")}`]);
  const named = patterns.length === 0
    ? []
    : await gitFields(checkout, ["ls-files", "-z", "--others", "--", ...patterns]);
  return [...new Set([...named, ...await namedByIncludeFile(checkout)])];
}

async function namedByIncludeFile(checkout: string): Promise<string[]> {
  const rules = ifExists(() => Deno.readTextFileSync(join(checkout, INCLUDE_FILE)));
  if (rules === undefined) return [];
  const list = ["ls-files", "-z", "--others", "--ignored"];
  const [named, ignored] = await Promise.all([
    gitFields(checkout, [...list, `--exclude-from=${INCLUDE_FILE}`]),
    gitFields(checkout, [...list, "--exclude-standard", "--directory"]).then((all) => new Set(all)),
  ]);
  const isNamed = (folder: string): boolean =>
    ignored.has(`${folder}/`) &&
    (rules.includes(basename(folder)) || matchesGlobs(`${folder}/`, rules.split(/\r?\n/)));
  return named.filter((path) => ignored.has(path) || foldersAbove(path).some(isNamed));
}
