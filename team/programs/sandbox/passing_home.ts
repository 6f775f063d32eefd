/** A home for one check. It has what set-up downloaded, and what is written there isn't kept. */
import { basename, dirname, join } from "node:path";
import { onDisk } from "../../error.ts";
import { homePath } from "../../base/platform/mod.ts";
import { attempt, entriesOf, isIn, look, placeOf } from "./paths.ts";
import type { Policy } from "./policy.ts";

/** Builds are slow without these, so all checks with one home share them. */
const BUILD_CACHES = ["go-build", "ccache", "sccache", "zig"];
/** Two of its servers on one folder make builds fail. */
const UNSHARED_CACHE = "sccache";
/** Gradle writes among its downloads in every build. */
const GRADLE_CACHES = [".gradle/caches", ".gradle/wrapper"];
/** Programs change these, and make them if they are missing. Gradle can't start if its are read-only. */
const MADE_ANEW = new RegExp(`^(${
  [
    "\\.gitconfig|\\.npm/_logs|\\.tmp/.*|\\.cargo/\\.\\w[\\w-]*",
    "\\.gradle/(?!(caches|wrapper|jdks|gradle\\.properties)$).*",
  ].join("|")
})$`);

/** Whether a path in a home is a build cache, which one check hands on to the next. */
export function isCacheInHome(path: string): boolean {
  return GRADLE_CACHES.includes(path) || BUILD_CACHES.some((name) => path === `.cache/${name}`);
}

/** Whether a path in a home is left out of the next command's, though set-up made it. */
export function isMadeAnew(path: string): boolean {
  return MADE_ANEW.test(path);
}

/** The policy with a new home, whose entries are links into its own, which is then read-only. */
export function withPassingHome(policy: Policy): Policy {
  const kept = placeOf(policy.home);
  const builds = join(dirname(kept), "builds");
  const shared = policy.sharedBuilds ? placeOf(policy.sharedBuilds) : builds;
  // Each is mounted by itself, so that no check can put something else in its place for the others.
  const caches = BUILD_CACHES.map((name) => join(name === UNSHARED_CACHE ? builds : shared, name));
  const home = join(dirname(kept), `check-${crypto.randomUUID().slice(0, 8)}`);
  onDisk(`create ${home}`, () => {
    // In an earlier release a check could leave a link there, which a mount would follow.
    for (const cache of caches) if (look(cache)?.isDirectory === false) Deno.removeSync(cache);
    for (const folder of [kept, ...caches]) {
      Deno.mkdirSync(folder, { recursive: true, mode: 0o700 });
    }
    mirror(kept, home, "");
    // Set-up may have left a link there, which could lead anywhere.
    if (!look(join(home, ".cache"))) Deno.mkdirSync(join(home, ".cache"));
    for (const cache of look(join(home, ".cache"))?.isDirectory ? caches : []) {
      const link = join(home, ".cache", basename(cache));
      attempt(() => Deno.removeSync(link));
      Deno.symlinkSync(cache, link);
    }
  });
  const ofGradle = GRADLE_CACHES.map((name) => join(kept, name))
    .filter((path) => look(path) && placeOf(path) === path);
  // In a home that members share, one could swap a folder for a link just as it is mounted.
  const isShared = isIn(kept, placeOf(homePath("sandbox", "homes")));
  return {
    ...policy,
    home,
    readable: [...policy.readable, kept],
    writable: [
      ...policy.writable,
      ...caches,
      ...isShared && ofGradle.length > 0 ? [kept] : ofGradle,
    ],
  };
}

/** Programs put their locks and logs beside their downloads, so the upper folders are new ones. */
function mirror(kept: string, home: string, folder: string): void {
  Deno.mkdirSync(join(home, folder), { mode: 0o700 });
  for (const { name, isDirectory } of entriesOf(join(kept, folder))) {
    const path = join(folder, name);
    const isUpper = folder === "" || /^(\.local|go|Library)$/.test(folder);
    if (isDirectory && isUpper) mirror(kept, home, path);
    else if (!isMadeAnew(path)) Deno.symlinkSync(join(kept, path), join(home, path));
  }
}
