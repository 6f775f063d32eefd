/** The user's repository, and the `.git` of a checkout that borrows from it. */
import { dirname, join, resolve } from "node:path";
import { ifExists } from "../../error.ts";
import { gitFields, gitOutput, repositoryAt } from "../../base/git/mod.ts";
import { settingsInUse } from "../../base/settings/mod.ts";
import { keepsLogin, removeFolder, shownConfig } from "../../workspace/mod.ts";

/** A repository of the user's: their project's, or that of one of its submodules. */
export interface Source {
  top: string;
  gitDir: string;
  commonDir: string;
  objectFormat: string;
  /** Its branches and tags, as a packed-refs file has them. A check may ask `git describe`. */
  refs: string;
  isSparse: boolean;
  hooksPath?: string;
  /** The part of the user's config that holds no secret, if the whole is hidden or has a login. */
  shownConfig?: string;
}

export const DEFAULT_HOOKS_PATH = ".git/hooks";
/** Some hooks and build tools fail unless HEAD is a branch. */
const BRANCH = "refs/heads/lmctl-check";

/** `isForElsewhere` is for a checkout on another machine, which can't read the user's config. */
export async function readSource(top: string, isForElsewhere: boolean = false): Promise<Source> {
  const format = "--format=%(objectname) %(refname)";
  const [places, refs, sparse, hooksPath] = await Promise.all([
    gitOutput(top, ["rev-parse", "--absolute-git-dir", "--git-common-dir", "--show-object-format"]),
    gitOutput(top, ["for-each-ref", format, "refs/heads", "refs/tags", "refs/remotes"]),
    gitOutput(top, ["config", "--bool", "--default=false", "core.sparseCheckout"]),
    hooksPathOf(top),
  ]);
  const repository = await repositoryAt(top);
  const [gitDir, commonDir, objectFormat] = places.split("\n");
  return {
    top,
    gitDir,
    commonDir: resolve(top, commonDir),
    objectFormat,
    refs: refs && `${refs}\n`,
    isSparse: sparse === "true",
    hooksPath,
    shownConfig: isForElsewhere || (await settingsInUse()).sandbox || keepsLogin(repository)
      ? shownConfig(repository)
      : undefined,
  };
}

/** The user's `core.hooksPath`. lmctl's own git overrides it on the command line, which is last. */
async function hooksPathOf(top: string): Promise<string | undefined> {
  return (await gitFields(top, ["config", "-z", "--path", "--get-all", "core.hooksPath"])).at(-2);
}

/** Writes a folder's `.git` anew. It takes no process, so that every job can have a new one. */
export async function writeGitFolder(
  source: Source,
  { path, head, index, hooksPath }: {
    path: string;
    head: string;
    index: string;
    hooksPath?: string;
  },
): Promise<void> {
  const gitDir = join(path, ".git");
  await removeFolder(gitDir);
  const write = (name: string, text: string | undefined): void => {
    if (text === undefined) return;
    Deno.mkdirSync(dirname(join(gitDir, name)), { recursive: true });
    Deno.writeTextFileSync(join(gitDir, name), text);
  };
  const share = (from: string, name: string): void =>
    write(name, ifExists(() => Deno.readTextFileSync(join(from, name))));
  // With the user's own path, a set-up that installs hooks would write over theirs.
  const isElsewhere = /^(\/|\.\.\/)/.test(source.hooksPath ?? "");
  const wanted = hooksPath ?? (isElsewhere ? DEFAULT_HOOKS_PATH : undefined);
  // Some tools refuse to work if the setting is there at all.
  const isNeeded = wanted !== (source.hooksPath ?? DEFAULT_HOOKS_PATH);
  const usersOwn = source.shownConfig === undefined ? undefined : source.hooksPath;
  write("config", configOf(source, (isNeeded ? wanted : undefined) ?? usersOwn));
  write("HEAD", `ref: ${BRANCH}\n`);
  write(BRANCH, `${head}\n`);
  write("packed-refs", source.refs);
  write("objects/info/alternates", `${join(source.commonDir, "objects")}\n`);
  for (const name of ["shallow", "info/exclude", "info/attributes"]) share(source.commonDir, name);
  share(source.gitDir, "info/sparse-checkout");
  for (const name of ["hooks", "info", "refs/tags", "objects/pack"]) {
    Deno.mkdirSync(join(gitDir, name), { recursive: true });
  }
  Deno.copyFileSync(index, join(gitDir, "index"));
  // git reads a file again if it changed in the same second as the index, so that time stays.
  const written = Deno.statSync(index).mtime ?? 0;
  Deno.utimeSync(join(gitDir, "index"), written, written);
}

/** The user's config is read where it is, as it may hold a token. Changes go to this file alone. */
function configOf(source: Source, hooksPath: string | undefined): string {
  const isSha1 = source.objectFormat === "sha1";
  const included = `[include]\n\tpath = ${quoted(join(source.commonDir, "config"))}\n`;
  return (source.shownConfig ?? included) + [
    `[core] repositoryformatversion = ${isSha1 ? 0 : 1}`,
    "[core] bare = false",
    "[core] fsmonitor = false",
    "[core] splitIndex = false",
    `[core] sparseCheckout = ${source.isSparse}`,
    ...hooksPath === undefined ? [] : [`[core] hooksPath = ${quoted(hooksPath)}`],
    ...isSha1 ? [] : [`[extensions] objectFormat = ${source.objectFormat}`],
    "[gc] auto = 0",
    "[maintenance] auto = false",
  ].map((line) => `${line.replace("] ", "]\n\t")}\n`).join("");
}

function quoted(value: string): string {
  return `"${value.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
}
