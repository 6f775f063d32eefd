/** Follows a check's command through the base's scripts, to find the files that it executes. */
import { basename, dirname, join } from "node:path";
import {
  LINK_MODE,
  matchesGlobs,
  readBlobs,
  SUBMODULE_MODE,
  type TreeFiles,
} from "../../base/git/mod.ts";
import { includedMakefiles, makeRecipes, packageScripts } from "./recipes.ts";
import { type ShellCommand, shellCommands } from "./shell_commands.ts";
import { isTestFile } from "./test_files.ts";

export interface BaseFiles {
  checkout: string;
  files: TreeFiles;
}

export interface CheckScripts {
  /** Some may not exist, such as a GNUmakefile, which would be run if a change added it. */
  paths: Set<string>;
  /** The names of all that is started, such as `pytest`. */
  programs: Set<string>;
}

/** Where a command is written, and the folders that it may run in. */
interface Place {
  folders: string[];
  script?: string;
}

const SHELL = /^((ba|da|z|k)?sh|source|\.)$/;
const INTERPRETER =
  /^(node|bun|deno|tsx|ts-node|python[\d.]*|coverage|ruby|perl|php|pwsh|lua|Rscript)$/;
const TEST_RUNNER = /^(pytest|jest|vitest|mocha|ava|tap|bats|rspec|phpunit|prove|playwright)$/;
const PACKAGE_RUNNER =
  /^(npm|pnpm|yarn|bun|deno|composer|npm-run-all|run-[sp]|turbo|lerna|nx|concurrently)$/;
const ALL_PACKAGES =
  /^(-r|-ws?|-F|--recursive|--workspaces?|--filter|workspaces?|turbo|lerna|nx)(=|$)/;
const FOLDER_OPTION = /^(-C|--directory|--prefix|--cwd|--dir)$/;
/** Options whose value is loaded before the tests, or tells the runner what to do. */
const LOADING_OPTION =
  /^(-r|--require|--import|--loader|--preload|-c|--config|--rcfile|--env-file)$/;

/** The files in which a program finds its commands. */
const TASK_FILES: Record<string, string[]> = {
  make: ["GNUmakefile", "makefile", "Makefile"],
  just: ["justfile", "Justfile", ".justfile"],
  task: ["Taskfile.yml", "Taskfile.yaml"],
  rake: ["Rakefile"],
  invoke: ["tasks.py"],
};

const NAMED_FOR_CHECKING =
  /(^|[/_.-])(tests?|checks?|lint|verify|validate|asserts?|ci|scripts|tools|hack|helpers?|common)([/_.-]|$)/i;
const SOURCE_FOLDER = /(^|\/)(src|lib|app)\//;

/** Each task's check starts the same few scripts, and to read each takes a git. */
const recentTexts = new Map<string, string>();
const MOST_RECENT = { texts: 200, length: 32_000 };

export async function checkScripts(
  base: BaseFiles,
  { commands, folder }: { commands: readonly string[]; folder: string },
): Promise<CheckScripts> {
  const search = new ScriptSearch(base);
  for (const command of commands) await search.follow(command, { folders: [folder] });
  return search;
}

class ScriptSearch implements CheckScripts {
  readonly paths = new Set<string>();
  readonly programs = new Set<string>();
  readonly #base: BaseFiles;
  readonly #followed = new Set<string>();
  readonly #texts = new Map(recentTexts);

  constructor(base: BaseFiles) {
    this.#base = base;
  }

  async follow(text: string, { folders, script }: Place): Promise<void> {
    const key = JSON.stringify([text, folders, script]);
    if (this.#followed.has(key)) return;
    this.#followed.add(key);
    for (const command of shellCommands(text)) {
      const [program, target = "."] = command.words;
      // A `cd` may be in a branch or a subshell, so the earlier folders stay possible.
      if (/^(cd|pushd)$/.test(program)) {
        folders = [...new Set([...folders, ...this.#folders(target, { folders, script })])];
      } else await this.#command(command, { folders, script });
    }
  }

  async #command({ words, isExamined }: ShellCommand, place: Place): Promise<void> {
    const program = basename(words[0]);
    const args = words.slice(1).flatMap((word) => /^(--[\w-]+)=(.*)/.exec(word)?.slice(1) ?? word);
    const valuesOf = (option: RegExp): string[] =>
      args.filter((_, at) => option.test(args[at - 1]));
    const plain = args.filter((word) => !word.startsWith("-"));
    const run = async (names: string[], isSure = false): Promise<void> => {
      for (const path of names.flatMap((name) => this.#resolve(name, place))) {
        const maybeSource = isExamined || SOURCE_FOLDER.test(path) ||
          isTestFile(place.script ?? "") ||
          (place.script !== undefined && /^(source|\.)$/.test(program));
        // A check also runs the code under test, which is the work's to change.
        if (isSure || !maybeSource || NAMED_FOR_CHECKING.test(path)) {
          await this.#script(path, place);
        }
      }
    };
    this.programs.add(program);
    if (words[0].includes("/")) await run([words[0]]);
    if (SHELL.test(program)) {
      const inline = valuesOf(/^-[a-z]*c$/);
      for (const text of inline) await this.follow(text, place);
      if (inline.length === 0) await run(plain.filter((word) => word !== "pipefail").slice(0, 1));
    }
    const [module] = /^(python|coverage)/.test(program) ? valuesOf(/^-m$/) : [];
    if (module) {
      // A file of the project would be run in place of the installed module.
      const path = module.replaceAll(".", "/");
      await run([`${path}.py`, `${path}/__main__.py`]);
      if (!this.#base.files.has(`${path}/__init__.py`)) await run([`${path}/__init__.py`]);
      return this.#command({ words: args.slice(args.indexOf(module)), isExamined }, place);
    }
    const loaded = valuesOf(LOADING_OPTION);
    const files = plain.filter((word) => !loaded.includes(word) && /\.\w+$/.test(word));
    if (INTERPRETER.test(program) || TEST_RUNNER.test(program)) await run(loaded, true);
    if (TEST_RUNNER.test(program) || args.includes("--test")) await run(files);
    else if (INTERPRETER.test(program) && !/^(check|lint|fmt|-c|--check|-l)$/.test(args[0])) {
      await run(files.slice(0, 1));
    }
    const moved = valuesOf(FOLDER_OPTION).flatMap((folder) => this.#folders(folder, place));
    const folders = moved.length > 0 ? moved : place.folders;
    if (PACKAGE_RUNNER.test(program) || args.includes("--run")) {
      await this.#packages(
        words.some((word) => ALL_PACKAGES.test(word)) ? undefined : folders,
        plain,
      );
    }
    if (Object.hasOwn(TASK_FILES, program)) {
      const named = valuesOf(/^(-f|--file|--justfile)$/);
      for (const folder of folders) {
        await this.#makefiles(named.length > 0 ? named : TASK_FILES[program], folder, plain);
      }
    }
  }

  async #script(path: string, { folders }: Place): Promise<void> {
    this.paths.add(path);
    if (/\.(?!(ba|z|k)?sh$)\w+$/.test(path) && !this.#isLink(path)) return;
    const text = await this.#read(path);
    if (this.#isLink(path)) {
      const target = join(dirname(path), text);
      if (!this.paths.has(target)) await this.#script(target, { folders });
    } else if (!/^#!(?!.*sh\b)/.test(text) && !text.includes("\0")) {
      await this.follow(text, { folders, script: path });
    }
  }

  /** Follows the scripts of the packages in some folders, or of all packages. */
  async #packages(folders: string[] | undefined, words: string[]): Promise<void> {
    const names = words.map((word) => word === "t" ? "test" : word.replace(/^npm:/, ""));
    const manifests = [...this.#base.files.keys()].filter((path) =>
      /(^|\/)(package\.json|composer\.json|deno\.jsonc?)$/.test(path) &&
      (folders?.some((folder) => join(folder, ".") === dirname(path)) ?? true)
    );
    await this.#load(manifests);
    for (const path of manifests) {
      for (const script of await packageScripts(await this.#read(path), names)) {
        await this.follow(script, { folders: [dirname(path)] });
      }
    }
    // yarn and pnpm also start a package's program by its name.
    if (names[0]) this.programs.add(names[0]);
  }

  async #makefiles(names: string[], folder: string, targets: string[]): Promise<void> {
    const place = { folders: [folder] };
    const paths = new Set(names.flatMap((name) => this.#resolve(name, place)));
    let text = "";
    for (const path of paths) {
      this.paths.add(path);
      const makefile = await this.#read(path);
      text += `${makefile}\n`;
      includedMakefiles(makefile).flatMap((name) => this.#resolve(name, place))
        .forEach((included) => paths.add(included));
    }
    for (const recipe of makeRecipes(text, targets)) await this.follow(recipe, place);
  }

  /** The paths that a word may mean. An unknown variable at its start is taken for any likely folder. */
  #resolve(word: string, { folders, script = "" }: Place): string[] {
    const rest = /^\$(?:\{[^}]*\}|\w+)(?:\/(.*))?$/.exec(word);
    if (word.startsWith("/")) return [];
    const starts = rest ? [...folders, dirname(script), "."] : folders;
    return [...new Set(starts.map((start) => join(start, rest ? rest[1] ?? "." : word)))]
      .filter((path) => !path.startsWith(".."))
      .flatMap((path) => path.includes("*") ? this.#matching(path) : [path]);
  }

  #folders(word: string, place: Place): string[] {
    const paths = [...this.#base.files.keys()];
    return this.#resolve(word, place).map((folder) => folder.replace(/\/$/, ""))
      .filter((folder) => folder === "." || paths.some((path) => path.startsWith(`${folder}/`)));
  }

  #matching(glob: string): string[] {
    const start = glob.slice(0, glob.indexOf("*"));
    return [...this.#base.files.keys()]
      .filter((path) => path.startsWith(start) && matchesGlobs(path, [`/${glob}`]));
  }

  #isLink(path: string): boolean {
    return this.#base.files.get(path)?.mode === LINK_MODE;
  }

  async #read(path: string): Promise<string> {
    await this.#load([path]);
    return this.#texts.get(this.#base.files.get(path)?.id ?? "") ?? "";
  }

  async #load(paths: string[]): Promise<void> {
    const ids = paths.flatMap((path) => this.#base.files.get(path) ?? [])
      .filter(({ mode, id }) => mode !== SUBMODULE_MODE && !this.#texts.has(id))
      .map(({ id }) => id);
    for (const [id, text] of await readBlobs(this.#base.checkout, ids)) {
      this.#texts.set(id, text);
      if (recentTexts.size >= MOST_RECENT.texts) recentTexts.clear();
      if (text.length <= MOST_RECENT.length) recentTexts.set(id, text);
    }
  }
}
