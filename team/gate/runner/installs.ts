/** Tells a set-up that only installs dependencies from one that may build or copy the code. */
import { basename, dirname, join } from "node:path";
import type { ChangedEntry } from "../../base/git/mod.ts";
import { parseJson } from "../../json.ts";
import { entryAt, plainFileText } from "../../base/platform/mod.ts";
import { isDependencyFile } from "../../workspace/mod.ts";

/** A commit's files, checked out at `top`. */
export interface Project {
  top: string;
  paths: readonly string[];
}

/** Whether a change to a file can change what a set-up installs. */
export type InputTest = (entry: ChangedEntry) => boolean;

/** Installers, when they are given options and no package. */
const OPTIONS = "( (--prefix|--dir|--cwd|-C|--filter|--extra|-E|--group|--with|--python|-p|-j)" +
  " \\S+| -\\S+)*";
const NODE_INSTALL = new RegExp(
  `^(corepack )?((npm|pnpm|bun)${OPTIONS} (ci|install|i|clean-install)|yarn${OPTIONS}( install)?)${OPTIONS}$`,
);
const PYTHON_INSTALL = new RegExp(`^(uv|poetry|pdm|pipenv) (sync|install)${OPTIONS}$`);
const OTHER_INSTALL = new RegExp(
  "^(cargo fetch|go mod download|bundle install|deno install|mix deps\\.get|corepack enable|true|" +
    "mix local\\.(hex|rebar)|bundle config set --local path \\S+|" +
    `(pre-commit|lefthook) install(-hooks)?)${OPTIONS}$`,
);
const COMPOSER_INSTALL = new RegExp(`^composer install${OPTIONS}$`);
const VIRTUAL_ENV =
  /^(python[\d.]* -m venv|uv venv|virtualenv)( |$)|^(\.|source) \S+\/bin\/activate$/;
const PIP_INSTALL = /^(?:python[\d.]* -m |uv )?pip[\d.]* install (.*)$/;

const INSTALL_SCRIPT =
  /^((pre|post)?(install|prepare)|prepublish|dependencies|pnpm:devPreinstall)$/;
const BUILDS_NOTHING =
  /^(npx (-y )?)?(husky( install)?( \S*\.husky)?|lefthook install|simple-git-hooks|patch-package|only-allow \w+|is-ci|true|exit 0|)$/;
/** With these, even an editable install compiles or copies something. */
const PYTHON_BUILD =
  /ext[_-]modules|cmdclass|cffi_modules|maturin|scikit.build|mesonpy|setuptools.rust|hatch\.build.*\.hooks|poetry\.build\]|^build *=|backend-path|force-include|editable *= *false|@ *file:|\{(?![^}]*(editable|develop) *= *true)[^}]*\bpath *=/m;

/** If a set-up that runs in `folder` only installs dependencies, gives the test for its inputs. */
export function inputsOfInstall(
  setup: string,
  folder: string,
  project: Project,
): InputTest | undefined {
  // A change to the file behind a link would go unnoticed.
  const isLink = (path: string): boolean | undefined => entryAt(join(project.top, path))?.isSymlink;
  if (project.paths.filter(isDependencyFile).some(isLink)) return undefined;
  const lists = new Set<string>();
  let isPython = false;
  for (const step of setup.split(/&&|;|\n/).map(withoutDetails).filter(Boolean)) {
    if (/[$`|&<(){}]/.test(step)) return undefined;
    const pipArguments = step.match(PIP_INSTALL)?.[1];
    if (/^cd \S+$/.test(step)) folder = join(folder, step.slice(3));
    else if (NODE_INSTALL.test(step)) {
      if (nodeInstallBuilds(step, project)) return undefined;
    } else if (pipArguments !== undefined || PYTHON_INSTALL.test(step)) {
      isPython = true;
      if (step.includes("--no-editable") || pythonInstallBuilds(project)) return undefined;
      if (pipCopies(pipArguments ?? "", folder, { project, lists })) return undefined;
    } else if (COMPOSER_INSTALL.test(step)) {
      const builds = /"(classmap|(pre|post)-[\w-]+|optimize-autoloader)"/;
      if (/ -(o|a|-optimize|-classmap)/.test(step)) return undefined;
      if (textsOf(project, /^composer\.json$/).some((text) => builds.test(text))) return undefined;
    } else if (!OTHER_INSTALL.test(step) && !VIRTUAL_ENV.test(step)) return undefined;
  }
  const paths = new Set(project.paths);
  // An editable install may list the top-level packages by name.
  const isPackage = ({ path, status }: ChangedEntry): boolean =>
    isPython && status !== "M" && basename(path) === "__init__.py" &&
    !paths.has(join(path, "../../__init__.py")) && !/(^|\/)tests?\//.test(path);
  return (entry) => isDependencyFile(entry.path) || lists.has(entry.path) || isPackage(entry);
}

/** A step without its variables, quotes and silencing, and without the folder of a venv's program. */
function withoutDetails(step: string): string {
  return step.replace(/\d?>\s*(\/dev\/null|&\d)|["']/g, "").trim().replace(/\s+/g, " ")
    .replace(/^(\w+=[\w./:-]* )+/, "").replace(/^[\w./-]*env[\w.-]*\/bin\/|^\/usr\/bin\//, "");
}

function nodeInstallBuilds(step: string, project: Project): boolean {
  const runsScripts = !/ --ignore-scripts(=true)?( |$)/.test(step);
  if (runsScripts && textsOf(project, /^binding\.gyp$/).length > 0) return true;
  const settings = textsOf(project, /^(\.npmrc|pnpm-workspace\.yaml)$/);
  if (settings.some((text) => /inject-?workspace/i.test(text))) return true;
  return textsOf(project, /^package\.json$/).some((text) => {
    // yarn and pnpm copy a dependency that is a folder of the project.
    if (/"file:|"injected"\s*:\s*true/.test(text)) return true;
    return runsScripts &&
      parseJson(text.trim()).entries("scripts").some(([name, script]) =>
        INSTALL_SCRIPT.test(name) &&
        !(script.string() ?? "").split(/&&|\|\||;/).every((part) =>
          BUILDS_NOTHING.test(part.trim())
        )
      );
  });
}

function pythonInstallBuilds(project: Project): boolean {
  return textsOf(project, /^(pyproject\.toml|setup\.(py|cfg)|Pipfile)$/)
    .some((text) => PYTHON_BUILD.test(text));
}

/** Whether pip would install a copy of some of the project. The lists that it reads are noted. */
function pipCopies(
  given: string,
  folder: string,
  found: { project: Project; lists: Set<string> },
): boolean {
  const words = given.replace(/(^|\s)#.*/g, " ").replace(/(^|\s)(--[\w-]+)=/g, " $2 ").split(/\s+/);
  return words.some((word, at) => {
    const option = words[at - 1] ?? "";
    if (/^(-r|-c|--requirements?|--constraints?)$/.test(option)) {
      const path = join(folder, word);
      if (found.lists.has(path)) return false;
      found.lists.add(path);
      const list = read(found.project, path);
      return list === undefined || pipCopies(list, dirname(path), found);
    }
    if (/^(-e|--editable|--python|-p)$/.test(option) || /^(git\+)?(https?|ssh):/.test(word)) {
      return false;
    }
    return /^\.|\/|^file:|\.(whl|gz|zip)$|^-[rc].|editable.mode|^--find-links$|^-f$/.test(word);
  });
}

function textsOf(project: Project, name: RegExp): string[] {
  return project.paths.filter((path) => name.test(basename(path)))
    .flatMap((path) => read(project, path) ?? []);
}

function read({ top }: Project, path: string): string | undefined {
  return plainFileText(join(top, path));
}
