/** A home for one check. It has what set-up downloaded, and what is written there isn't kept. */
import { dirname, join } from "node:path";
import { onDisk } from "../../error.ts";
import { attempt, entriesOf, look, placeOf } from "./paths.ts";
import type { Policy } from "./policy.ts";

/** These stay writable, since a build without them is slow, or with gradle impossible. */
const BUILD_CACHES = [".cache/go-build", ".cache/ccache", ".cache/sccache", ".cache/zig"];
const BUILD_CACHES_OF_SET_UP = [".gradle/caches", ".gradle/wrapper", ".m2/repository"];

/** The policy with a new home, whose entries are links into its own, which is then read-only. */
export function withPassingHome(policy: Policy): Policy {
  const kept = placeOf(policy.home);
  const home = join(dirname(kept), `check-${crypto.randomUUID().slice(0, 8)}`);
  return onDisk(`create ${home}`, () => {
    Deno.mkdirSync(kept, { recursive: true, mode: 0o700 });
    BUILD_CACHES.forEach((name) => makeFolders(kept, name));
    mirror(kept, home, "");
    const caches = [...BUILD_CACHES, ...BUILD_CACHES_OF_SET_UP].map((name) => join(kept, name));
    return {
      ...policy,
      home,
      readable: [...policy.readable, kept],
      writable: [...policy.writable, ...caches.filter((path) => placeOf(path) === path)],
    };
  });
}

/** Programs put their locks and logs beside their downloads, so the upper folders are new ones. */
function mirror(kept: string, home: string, folder: string): void {
  Deno.mkdirSync(join(home, folder), { mode: 0o700 });
  for (const { name, isDirectory } of entriesOf(join(kept, folder))) {
    const path = join(folder, name);
    const isUpper = folder === "" || /^(\.local|go|Library)$/.test(folder);
    if (isDirectory && isUpper) mirror(kept, home, path);
    // These are written anew for each command, and programs change them.
    else if (!/^(\.gitconfig|\.npm\/_logs|\.tmp\/.*|\.cargo\/\.\w[\w-]*)$/.test(path)) {
      Deno.symlinkSync(join(kept, path), join(home, path));
    }
  }
}

/** It follows no link, since an agent may have made one. */
function makeFolders(top: string, name: string): void {
  let path = top;
  for (const part of name.split("/")) {
    path = join(path, part);
    if (!look(path)) attempt(() => Deno.mkdirSync(path));
    if (!look(path)?.isDirectory) return;
  }
}

/** Removes a home, even with Go's read-only folders in it. */
export function removeHome(home: string): void {
  const unlock = (folder: string): void => {
    attempt(() => Deno.chmodSync(folder, 0o700));
    for (const { name, isDirectory } of entriesOf(folder)) {
      if (isDirectory) unlock(join(folder, name));
    }
  };
  attempt(() => Deno.removeSync(home, { recursive: true }));
  if (!look(home)) return;
  unlock(home);
  onDisk(`remove ${home}`, () => Deno.removeSync(home, { recursive: true }));
}
