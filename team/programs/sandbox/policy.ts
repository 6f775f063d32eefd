import type { ExposeItem } from "../../../grammar/expose.ts";

/** What one confined command gets. It gets nothing else but the system and the toolchains. */
export interface Policy {
  /** Where it starts. */
  dir: string;
  /** Its folder, and the like. One that doesn't exist is left out. */
  writable: readonly string[];
  /** Such as borrowed git objects, package caches and attachments. */
  readable: readonly string[];
  /**
   * Paths inside writable folders that it can't change, move or make. Use `holdPlaces` for those
   * that may not exist, or an empty folder is left in the place of each.
   */
  readOnly: readonly string[];
  /** Files in its folders that it finds empty, such as copied ones. */
  hidden?: readonly string[];
  /** Its private home, which HOME names. It is made if it is missing. */
  home: string;
  /** A folder for the build caches that it shares with commands that have other homes. */
  sharedBuilds?: string;
  /** The user's checkout. It gives the git name, and stays hidden even if PATH leads into it. */
  checkout?: string;
  network: boolean;
  expose: readonly ExposeItem[];
  /** For a set-up: the package caches that it fills, and whether it may log in to registries. */
  installs?: { caches: string; credentials: boolean; usesPnpm?: boolean };
}

export function hasNetwork({ network, expose }: Policy): boolean {
  return network || expose.some(({ kind }) => kind === "network");
}

/** The ports of the user's loopback that need a way in. With the network, all are in reach. */
export function exposedPorts(policy: Policy): number[] {
  if (hasNetwork(policy)) return [];
  return [...new Set(policy.expose.flatMap((item) => item.kind === "port" ? [item.port] : []))];
}
