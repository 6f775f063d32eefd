import ignore from "npm:ignore@7.0.18";

/** Whether a relative path matches one of some globs, which are read as lines of a .gitignore. */
export function matchesGlobs(path: string, globs: readonly string[]): boolean {
  const rules = globs.map((glob) => glob.replace(/^\.\//, "/").replace(/^#/, "\\#"));
  return ignore({ ignorecase: false, allowRelativePaths: true }).add(rules).ignores(path);
}
