/** The folders that lmctl keeps for confined commands. */
import { basename, dirname, join, resolve } from "node:path";
import { homePath, removeFolderNow } from "../../base/platform/mod.ts";
import { placeOf, textOf } from "./paths.ts";

/** The home of the set-up and the members' commands in a workspace, or in a folder of the user's. */
export function privateHome(folder: string): string {
  return homePath("sandbox", "homes", nameFor(folder), "home");
}

export function removePrivateHome(folder: string): void {
  removeFolderNow(dirname(privateHome(folder)));
}

/** The objects of a repository of the user's, with those that it borrows in turn. */
export function borrowedObjects(commonDir: string): string[] {
  const objects = join(commonDir, "objects");
  const borrowed = textOf(join(objects, "info/alternates"))?.split("\n").filter(Boolean) ?? [];
  return [objects, ...borrowed.map((folder) => resolve(objects, folder))];
}

/**
 * A repository's package caches. Commands that follow a set-up need them among what they may read.
 */
export function packageCaches(checkout: string, whose: "gate" | "members"): string {
  return homePath("sandbox", "caches", nameFor(checkout), whose);
}

export function nameFor(folder: string): string {
  const real = placeOf(folder);
  // FNV-1a, since Deno's own digests are asynchronous, and `node:crypto` is slow to load.
  const tag = new TextEncoder().encode(real).reduce(
    (sum, byte) => BigInt.asUintN(64, (sum ^ BigInt(byte)) * 0x100000001b3n),
    0xcbf29ce484222325n,
  );
  return `${basename(real).replace(/[^\w.-]/g, "_").slice(-40)}-${tag.toString(36)}`;
}
