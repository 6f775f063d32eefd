/** What a set-up gets in the sandbox. It has the network, so an agent's code gets no secret there. */
import { join, relative, resolve } from "node:path";
import { parseExposeItem } from "../../grammar/expose.ts";
import { foldersAbove, listTree, settingOf } from "../base/git/mod.ts";
import { isFolder, isGone, isWithin, realPath } from "../base/platform/mod.ts";
import { workspaceState } from "../base/store/mod.ts";
import {
  borrowedObjects,
  packageCaches,
  type Policy,
  privateHome,
  PROJECT_SETTINGS,
  requireSandbox,
} from "../programs/sandbox/mod.ts";
import { filesToCopy } from "./copy_files.ts";
import type { Workspace } from "./workspace.ts";

/** A set-up, and the files that it is about to run on. */
export interface SetUpFiles {
  setup: string;
  checkout: string;
  /** The commit that the files are, or that `tree` is a change to. */
  commit: string;
  tree?: string;
  /** Where they are checked out, the folder in it where the set-up runs, and their paths. */
  top: string;
  folder: string;
  paths: readonly string[];
}

/** How a workspace's set-up is confined. */
export interface SetUpLimits {
  expose: readonly string[] | undefined;
  /** Whether it would run nothing that an agent has changed. */
  isUsersOwn(files: SetUpFiles): Promise<boolean>;
}

export interface SetUpTrust {
  setup: string;
  whose: "gate" | "members";
  /** Whether all that it runs is the user's own. */
  isUsersOwn: boolean;
  /** The top of the folder, the files that were copied into it, and those that git tracks there. */
  top: string;
  copied: readonly string[];
  tracked: readonly string[];
}

/** Each is a mount, and bubblewrap takes only so many arguments. */
const MOST_HIDDEN_ONE_BY_ONE = 100;

/** After the first set-up an agent has had the home and the ignored files, so no later one is trusted. */
export async function policyOfSetUp(
  workspace: Workspace,
  setUp: SetUpLimits & { setup: string; dir: string; copy?: readonly string[] },
): Promise<Policy> {
  const { path: top, checkout, repository: { commonDir } } = workspace;
  const policy = {
    dir: setUp.dir,
    writable: [top],
    readable: [...borrowedObjects(commonDir), packageCaches(checkout, "members")],
    readOnly: [],
    home: privateHome(top),
    checkout,
    network: false,
    expose: (setUp.expose ?? []).map(parseExposeItem),
  };
  if (!await requireSandbox()) return policy;
  const { unfinished, head: commit, runningSetup } = workspaceState(workspace);
  const [tree, folder] = [runningSetup?.tree ?? commit, relative(top, setUp.dir)];
  const paths = [...(await listTree(checkout, tree)).keys()];
  const isUsersOwn = unfinished === "setup" &&
    await setUp.isUsersOwn({ setup: setUp.setup, checkout, commit, tree, top, folder, paths });
  const copied = isUsersOwn ? [] : await filesToCopy(checkout, { ...setUp, folder });
  // A provider's CLI acts on these from outside the sandbox. The user's own set-up may add hooks.
  const settings = ["", ...foldersAbove(`${folder}/.`)]
    .flatMap((start) => [".git", ...PROJECT_SETTINGS].map((name) => join(top, start, name)));
  const hooks = settingOf(workspace.repository, "core.hookspath")?.replace(/\/_\/?$/, "");
  const inTree = [".husky", hooks ?? []].flat().map((path) => resolve(top, path))
    .filter((path) => path !== top && isWithin(path, top) && isFolder(path));
  const readOnly = isUsersOwn ? [] : [...new Set([...settings, ...inTree])];
  const trust = { setup: setUp.setup, isUsersOwn, top, copied, tracked: paths };
  return setUpPolicy({ ...policy, readOnly }, { ...trust, whose: "members" });
}

/** Widens the policy of a folder's commands to that of its set-up. */
export function setUpPolicy(policy: Policy & { checkout: string }, trust: SetUpTrust): Policy {
  const { setup, whose, isUsersOwn, top } = trust;
  // What an agent's code has put in a cache must not be run by a set-up that has credentials.
  const caches = join(packageCaches(policy.checkout, whose), isUsersOwn ? "own" : "changed");
  const usesPnpm = setup.includes("pnpm") ||
    [top, policy.dir].some((folder) => !isGone(join(folder, "pnpm-lock.yaml")));
  return {
    ...policy,
    network: true,
    installs: { caches, credentials: isUsersOwn, usesPnpm },
    hidden: isUsersOwn
      ? []
      : [...policy.hidden ?? [], ...withheld(policy, trust).map((path) => join(top, path))],
  };
}

function withheld(
  { checkout, expose }: Policy & { checkout: string },
  { copied, tracked }: SetUpTrust,
): string[] {
  const exposed = expose.flatMap((item) => item.kind === "path" ? [item.path] : []);
  const isExposed = (path: string): boolean =>
    exposed.some((folder) => isWithin(realPath(join(checkout, path)), folder));
  const files = new Set(tracked);
  const paths = copied.filter((path) => !files.has(path) && !isExposed(path));
  if (paths.length <= MOST_HIDDEN_ONE_BY_ONE) return paths;
  const needed = new Set([...tracked, ...copied.filter(isExposed)].flatMap(foldersAbove));
  const topOf = (path: string): string => foldersAbove(path).find((up) => !needed.has(up)) ?? path;
  return [...new Set(paths.map(topOf))];
}
