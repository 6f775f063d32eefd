import { basename } from "node:path";

/** The manifests, lock files and settings of the usual package managers. */
const DEPENDENCY_NAME = new RegExp(`^(${
  [
    "package\\.(json5?|yaml)|npm-shrinkwrap\\.json|pnpm-workspace\\.yaml|deno\\.jsonc?|bunfig\\.toml",
    "\\.(npmrc|yarnrc(\\.yml)?|pnpmfile\\.[cm]js|nvmrc|tool-versions|\\w+-version)|\\.?mise\\.toml",
    "(.*requirements|constraints).*\\.(txt|in)|(pyproject|uv|poetry|pdm|hatch)\\.toml|Pipfile",
    "setup\\.(py|cfg)|pip\\.conf|go\\.(mod|sum|work(\\.sum)?)|Cargo\\.toml|rust-toolchain(\\.toml)?",
    "Gemfile|.*\\.gemspec|composer\\.json|mix\\.exs|binding\\.gyp|.*\\.lockb?|.*[.-]lock\\.(json|yaml)",
  ].join("|")
})$`);
const DEPENDENCY_FOLDER = /(^|\/)(\.yarn|\.cargo|\.bundle|patches)\//;

export function isDependencyFile(path: string): boolean {
  return DEPENDENCY_NAME.test(basename(path)) || DEPENDENCY_FOLDER.test(path);
}
