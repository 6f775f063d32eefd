/** The folders that lmctl keeps for confined commands. */
import { basename } from "node:path";
import { checksum } from "../../checksum.ts";
import { homePath } from "../../base/platform/mod.ts";
import { placeOf } from "./paths.ts";

/** The home of the set-up and the members' commands in a workspace, or in a folder of the user's. */
export function privateHome(folder: string): string {
  return homePath("sandbox", "homes", nameFor(folder), "home");
}

/**
 * A repository's package caches. Commands that follow a set-up need them among what they may read.
 * The gate's are filled only by set-ups that no agent has had a hand in.
 */
export function packageCaches(checkout: string, whose: "gate" | "members"): string {
  return homePath("sandbox", "caches", nameFor(checkout), whose);
}

function nameFor(folder: string): string {
  const real = placeOf(folder);
  return `${basename(real).replace(/[^\w.-]/g, "_").slice(-40)}-${checksum(real)}`;
}
