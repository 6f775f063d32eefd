/** What the commands in a clean checkout get in the sandbox. */
import { join } from "node:path";
import { parseExposeItem } from "../../../grammar/expose.ts";
import { packageCaches, type Policy } from "../../programs/sandbox/mod.ts";
import { filesToCopy, setUpPolicy } from "../../workspace/mod.ts";
import { isUsersOwnSetUp } from "./own_set_up.ts";
import type { TrackedFiles } from "./tracked_files.ts";

/** A clean checkout, as far as its policy depends on it. */
export interface Place {
  /** The user's. */
  checkout: string;
  path: string;
  folder: string;
  /** The folder that lmctl keeps for it. */
  home: string;
  sharedBuilds: string;
  files: TrackedFiles;
  copy?: readonly string[];
  expose?: readonly string[];
}

export function policyOf(place: Place): Policy & { checkout: string } {
  const { checkout, path, expose = [] } = place;
  return {
    dir: join(path, place.folder),
    writable: [path],
    readable: [...place.files.borrowed(), packageCaches(checkout, "gate")],
    readOnly: [],
    home: join(place.home, "homes", "home"),
    sharedBuilds: place.sharedBuilds,
    checkout,
    network: false,
    expose: expose.map(parseExposeItem),
  };
}

export async function policyOfSetUp(
  place: Place,
  job: { setup: string; commit: string },
): Promise<Policy> {
  const { checkout, path: top, folder } = place;
  const paths = [...place.files.entries.keys()];
  const isUsersOwn = await isUsersOwnSetUp({ ...job, checkout, top, folder, paths });
  const copied = isUsersOwn ? [] : await filesToCopy(checkout, place);
  const trust = { setup: job.setup, isUsersOwn, top, copied, tracked: paths };
  return setUpPolicy(policyOf(place), { ...trust, whose: "gate" });
}
