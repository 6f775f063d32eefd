/** What a member's confined commands get. */
import { dirname, join } from "node:path";
import { parseExposeItem } from "../../../grammar/expose.ts";
import { LmctlError } from "../../error.ts";
import { isWithin } from "../../base/platform/mod.ts";
import type { Grant } from "../../base/policy/mod.ts";
import {
  borrowedObjects,
  look,
  packageCaches,
  type Policy,
  privateHome,
  PROJECT_SETTINGS,
} from "../../programs/sandbox/mod.ts";
import { ownRepository, repositoryAround, usersRepository } from "./git_paths.ts";
import type { Workplace } from "./workplace.ts";

const COMMITS = /^git($| (add|commit)( |$))/;

export function memberPolicy(place: Workplace): Policy {
  const { grant, workspace } = place;
  const repository = repositoryAround(workspace?.path ?? grant.dir);
  const top = workspace?.path ?? repository?.top ?? grant.dir;
  const checkout = workspace?.checkout ?? top;
  const lender = workspace ? repositoryAround(checkout) : repository;
  const isOwn = workspace !== undefined && grant.worktree;
  const git = !repository
    ? { writable: [], readOnly: [] }
    : isOwn && repository.gitDir === join(top, ".git")
    ? ownRepository(repository)
    : usersRepository(repository, isOwn || grant.allow.some((prefix) => COMMITS.test(prefix)));
  const folders = [isOwn ? top : grant.dir, grant.memory ?? [], place.writable].flat();
  const writable = grant.access === "edit" ? [...folders, ...git.writable] : [];
  const starts = new Set([grant.dir, ...place.teamFolders].flatMap((d) => upTo(d, folders)));
  const readOnly = [
    ...git.readOnly,
    ...[...starts].flatMap((start) => PROJECT_SETTINGS.map((name) => join(start, name))),
    // A repository that the member made there would be the one that git finds from outside.
    ...[...starts].filter((start) => start !== repository?.top).map((s) => join(s, ".git")),
  ];
  const expose = (grant.expose ?? []).map(parseExposeItem);
  return {
    dir: grant.dir,
    writable,
    // Without the rest of its checkout, `git commit -a` would take those files for deleted.
    readable: [
      ...[top, ...folders, ...place.readable],
      ...repository ? [repository.gitDir, repository.commonDir] : [],
      ...lender ? borrowedObjects(lender.commonDir) : [],
      ...[privateHome(top), packageCaches(checkout, "members")],
    ],
    readOnly: readOnly.filter((path) => writable.some((folder) => isWithin(path, folder))),
    hidden: place.secretFiles,
    home: privateHome(top),
    checkout,
    network: false,
    expose: grant.access === "edit"
      ? expose
      : expose.map((item) => item.kind === "path" ? { ...item, writable: false } : item),
  };
}

/**
 * A member can write a line for a new teammate, and put settings in that one's folder first. The
 * teammate's CLI would then run what they name, outside the sandbox.
 */
export function refusePlantedSettings(alias: string, dir: string, caller?: Grant): void {
  if (caller?.access !== "edit") return;
  const planted = upTo(dir, [caller.dir, caller.memory ?? []].flat())
    .filter((folder) => folder !== caller.dir)
    .flatMap((folder) => [".git", ...PROJECT_SETTINGS].map((name) => join(folder, name)))
    .find((path) => look(path) && !isEmptyFolder(path));
  if (!planted) return;
  const message = `${alias}'s line isn't confirmed, and its folder has ${planted}`;
  throw new LmctlError("access_denied", message, {
    hint: "if that is meant, a person confirms the line with `lmctl seed`",
  });
}

/** A folder and those above it, as far as they lie in one of `folders`. */
function upTo(dir: string, folders: readonly string[]): string[] {
  if (!folders.some((folder) => isWithin(dir, folder))) return [];
  return [...look(dir) ? [dir] : [], ...dirname(dir) === dir ? [] : upTo(dirname(dir), folders)];
}

function isEmptyFolder(path: string): boolean {
  return look(path)?.isDirectory === true && [...Deno.readDirSync(path)].length === 0;
}
