import { join } from "node:path";
import ignore from "npm:ignore@7.0.18";

/** Whether a relative path matches one of some globs, which are read as lines of a .gitignore. */
export function matchesGlobs(path: string, globs: readonly string[]): boolean {
  const rules = globs.map((glob) => glob.replace(/^\.\//, "/").replace(/^#/, "\\#"));
  return ignore({ ignorecase: false, allowRelativePaths: true }).add(rules).ignores(path);
}

/** The files that match globs which start at the top of the repository, or at a folder in it. */
export function filesMatching(
  files: readonly string[],
  globs: readonly string[],
  folder: string,
): string[] {
  const prefix = join(folder, "/");
  return files.filter((file) =>
    matchesGlobs(file, globs) ||
    (file.startsWith(prefix) && matchesGlobs(file.slice(prefix.length), globs))
  );
}
