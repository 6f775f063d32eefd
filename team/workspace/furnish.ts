/** Gives a workspace's own repository what makes git act there as it does for the user. */
import { isAbsolute, join, resolve } from "node:path";
import { ifExists, onDisk } from "../error.ts";
import { type Repository, settingOf } from "../base/git/mod.ts";
import { expandHome, isFolder, isGone, isWithin, realPath } from "../base/platform/mod.ts";
import { addFollowHook } from "./follow_hook.ts";
import {
  makeFolders,
  ownFile,
  readOwnFile,
  removeOwnFile,
  writeOwnFile,
} from "./own_repository.ts";
import type { Workspace } from "./workspace.ts";

type Setting = { key: string; value: string };

export const ALTERNATES = "objects/info/alternates";
/** A push to this fails, and git's error shows it. */
export const NO_PUSH = "/dev/null/lmctl-does-not-push-from-here";
/** A conditional include may give these to the user's checkout alone, so any file's are carried. */
const PERSONAL = /^(user|author|committer|gpg)\.|^(commit|tag)\.gpgsign$/;
const OF_THE_REPOSITORY = new RegExp(
  "^(alias|commit|diff|filter|i18n|lfs|merge|pull|rebase|rerere|sparse)\\.|" +
    "^extensions\\.(objectformat|partialclone)$|^core\\.(autocrlf|eol|safecrlf|filemode|symlinks|" +
    "ignorecase|precomposeunicode|whitespace|attributesfile|excludesfile|sshcommand|" +
    "sparsecheckout|sparsecheckoutcone)$",
);

/** Whether the repository is still the one that lmctl made, and finds the user's objects. */
export function borrowsObjects(workspace: Workspace): boolean {
  return readOwnFile(workspace, ALTERNATES)?.split("\n").includes(objectsOf(workspace)) ?? false;
}

/** Makes all of the repository but its refs and index, unless it is whole. Its objects stay. */
export function furnish(workspace: Workspace): void {
  const { path, repository, repository: { commonDir, gitDir } } = workspace;
  if (borrowsObjects(workspace) && ownFile(workspace, "config")) return;
  onDisk(`create ${path}/.git`, () => {
    for (const folder of ["objects/pack", "refs/heads", "refs/tags", "hooks"]) {
      makeFolders(path, `.git/${folder}/.`);
    }
  });
  removeOwnFile(workspace, "commondir");
  writeOwnFile(workspace, "config", settingsFor(workspace).map(configLines).join(""));
  for (const name of ["shallow", "info/exclude", "info/attributes"]) {
    copyIn(workspace, join(commonDir, name), name);
  }
  copyIn(workspace, join(gitDir, "info/sparse-checkout"), "info/sparse-checkout");
  const hooks = sharedHooks(repository);
  if (hooks) copyHooks(workspace, hooks, "hooks");
  if (workspace.mirror) addFollowHook(workspace);
  borrowObjects(workspace);
}

export function borrowObjects(workspace: Workspace): void {
  writeOwnFile(workspace, ALTERNATES, `${objectsOf(workspace)}\n`);
}

/** The settings that decide how git reads the files, and the remotes, with no login in them. */
export function shownConfig(repository: Repository): string {
  const shown = repository.settings.filter(({ key, value }) =>
    OF_THE_REPOSITORY.test(key) && !/^(alias|commit|extensions|lfs)\.|^core\.ssh/.test(key) &&
    !hasLogin(key) && !hasLogin(value)
  );
  const remotes = remotesOf(repository, { canPush: false })
    .filter(({ key }) => /\.(url|pushurl|fetch)$/.test(key));
  return [...shown, ...remotes].map(configLines).join("");
}

/** Whether the repository's own config has a login, in an address or as CI puts one there. */
export function keepsLogin({ settings }: Repository): boolean {
  return settings.some(({ key, value, isLocal }) =>
    isLocal && (hasLogin(key) || hasLogin(value) || key.endsWith(".extraheader"))
  );
}

function objectsOf({ repository }: Workspace): string {
  return join(repository.commonDir, "objects");
}

function settingsFor({ path, repository, mirror }: Workspace): Setting[] {
  const carried = repository.settings.filter(({ key, value, isLocal }) =>
    (PERSONAL.test(key) || (isLocal && OF_THE_REPOSITORY.test(key))) &&
    key !== "lfs.storage" && !hasLogin(key) && !hasLogin(value)
  );
  const hasExtensions = carried.some(({ key }) => key.startsWith("extensions."));
  const hooksPath = settingOf(repository, "core.hookspath");
  const ownHooks = sharedHooks(repository) ? join(path, ".git/hooks") : hooksPath;
  const own = {
    "core.repositoryformatversion": hasExtensions ? "1" : "0",
    "core.bare": "false",
    "core.logallrefupdates": "true",
    // lmctl reads the names in the index, which it can't if they are spread over two files.
    "core.splitindex": "false",
    "core.hookspath": hooksPath && ownHooks,
    "lfs.storage": settingOf(repository, "lfs.storage") && "lfs",
  };
  return [
    ...Object.entries(own).flatMap(([key, value]) => value ? [{ key, value }] : []),
    ...carried,
    ...remotesOf(repository, { canPush: mirror }),
  ];
}

/** LFS and a partial clone fetch from these. A task's work leaves only through the gate. */
function remotesOf(repository: Repository, { canPush }: { canPush: boolean }): Setting[] {
  const { checkout, commonDir, settings } = repository;
  const remotes = Map.groupBy(
    settings.filter(({ key, isLocal }) => isLocal && /^remote\..+\./.test(key)),
    ({ key }) => key.slice(0, key.lastIndexOf(".")),
  );
  return [...remotes].flatMap(([remote, all]) => {
    const isUrl = ({ key }: Setting): boolean => key.endsWith("url");
    const own = all.filter(({ key }) => canPush || !key.endsWith(".pushurl"))
      .map((each) => isUrl(each) ? { ...each, value: urlFrom(checkout, each.value) } : each);
    const leadsBack = own.filter(isUrl).map(({ value }) => value.replace(/^file:\/\//, ""))
      .filter(isAbsolute).map(realPath)
      .some((folder) => folder === checkout || isWithin(folder, commonDir));
    if (leadsBack) return [];
    return canPush ? own : [...own, { key: `${remote}.pushurl`, value: NO_PUSH }];
  });
}

/** A remote's address as it reads from anywhere, and without a password or token. */
function urlFrom(checkout: string, url: string): string {
  if (/^[^/]+:/.test(url) || url.startsWith("~")) return url.replace(/^(https?:\/\/)[^/]*@/, "$1");
  return resolve(checkout, url);
}

function hasLogin(text: string): boolean {
  return /https?:\/\/[^/\s]*@/.test(text);
}

/** One setting, as a config file has it. */
export function configLines({ key, value }: Setting): string {
  const [first, last] = [key.indexOf("."), key.lastIndexOf(".")];
  const quoted = (text: string): string =>
    `"${text.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
  const subsection = first === last ? "" : ` ${quoted(key.slice(first + 1, last))}`;
  return `[${key.slice(0, first)}${subsection}]\n\t${key.slice(last + 1)} = ${quoted(value)}\n`;
}

/** The folder of the user's hooks, unless it is in the tree, where each workspace has its own. */
function sharedHooks(repository: Repository): string | undefined {
  const named = settingOf(repository, "core.hookspath");
  if (named === undefined) return join(repository.commonDir, "hooks");
  const folder = resolve(repository.checkout, expandHome(named));
  const isInTree = !isAbsolute(expandHome(named)) && isWithin(folder, repository.checkout) &&
    !isWithin(folder, repository.commonDir);
  return isInTree ? undefined : folder;
}

/** They are copies, so that a program that installs hooks in the workspace changes only those. */
function copyHooks(workspace: Workspace, from: string, to: string): void {
  const entries = isFolder(from) ? onDisk(`read ${from}`, () => [...Deno.readDirSync(from)]) : [];
  for (const { name, isDirectory } of entries) {
    if (name.endsWith(".sample") || name === ".git") continue;
    if (isDirectory) copyHooks(workspace, join(from, name), `${to}/${name}`);
    else copyIn(workspace, join(from, name), `${to}/${name}`);
  }
}

function copyIn(workspace: Workspace, from: string, name: string): void {
  if (isGone(from) || !onDisk(`read ${from}`, () => ifExists(() => Deno.statSync(from).isFile))) {
    return;
  }
  writeOwnFile(workspace, name, (draft) => Deno.copyFileSync(from, draft));
}
