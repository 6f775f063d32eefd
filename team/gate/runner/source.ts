/** The user's repository, and the `.git` of a checkout that borrows from it. */
import { dirname, join } from "node:path";
import { removeFolder } from "../../base/platform/mod.ts";
import { ifExists } from "../../error.ts";
import {
  copyIndex,
  gitFields,
  gitOutput,
  isSparseCheckout,
  type Repository,
  repositoryAt,
  settingOf,
} from "../../base/git/mod.ts";
import { settingsInUse } from "../../base/settings/mod.ts";
import { configLines, keepsLogin, shownConfig } from "../../workspace/mod.ts";

/** A repository of the user's: their project's, or that of one of its submodules. */
export interface Source extends Repository {
  /** Its branches and tags, as a packed-refs file has them. A check may ask `git describe`. */
  refs: string;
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
  const [repository, refs, hooksPath] = await Promise.all([
    repositoryAt(top),
    gitOutput(top, ["for-each-ref", format, "refs/heads", "refs/tags", "refs/remotes"]),
    hooksPathOf(top),
  ]);
  return {
    ...repository,
    refs: refs && `${refs}\n`,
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
  copyIndex(index, join(gitDir, "index"));
}

/** The user's config is read where it is, as it may hold a token. Changes go to this file alone. */
function configOf(source: Source, hooksPath: string | undefined): string {
  const format = settingOf(source, "extensions.objectformat") ?? "sha1";
  const included = configLines({ key: "include.path", value: join(source.commonDir, "config") });
  const own = {
    "core.repositoryformatversion": format === "sha1" ? "0" : "1",
    "core.bare": "false",
    "core.fsmonitor": "false",
    "core.splitIndex": "false",
    "core.sparseCheckout": String(isSparseCheckout(source)),
    ...hooksPath !== undefined && { "core.hooksPath": hooksPath },
    ...format !== "sha1" && { "extensions.objectFormat": format },
    "gc.auto": "0",
    "maintenance.auto": "false",
  };
  return (source.shownConfig ?? included) +
    Object.entries(own).map(([key, value]) => configLines({ key, value })).join("");
}
