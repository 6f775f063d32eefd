/** Installs for the tests, kept by the content of their source and shared by all checkouts. */
import { createHash } from "node:crypto";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expandHome } from "../team/base/platform/paths.ts";
import { ROOT } from "./deno.ts";
import { install } from "./install.ts";

export interface KeptInstall extends Disposable {
  launcher: string;
}

/** All that a build reads from the checkout. */
const SOURCE_FOLDERS = ["cli", "grammar", "providers", "scripts", "team"];
const SOURCE_FILES = ["deno.json", "deno.lock", "LICENSE"];

/** How many of the most recently used installs stay, besides those in use. */
const KEPT = 8;

/** An install of the checkout as it is now. Nothing removes it until it is disposed of. */
export async function keptInstall(): Promise<KeptInstall> {
  const cache = join(Deno.env.get("XDG_CACHE_HOME") || expandHome("~/.cache"), "lmctl-test-builds");
  const key = sourceKey();
  const root = join(cache, key);
  const inUse = useFolder(cache, root);

  using building = Deno.openSync(join(root, "build.lock"), { write: true, create: true });
  await building.lock(true);
  if (!existsSync(join(root, "finished"))) {
    await install(root);
    // A file that was saved during the build may be in it, and then the key doesn't describe it.
    if (sourceKey() === key) Deno.writeTextFileSync(join(root, "finished"), "");
  }
  return { launcher: join(root, "bin", "lmctl"), [Symbol.dispose]: () => inUse.close() };
}

function sourceKey(): string {
  const files = SOURCE_FOLDERS.flatMap((folder) =>
    readdirSync(join(ROOT, folder), { recursive: true, encoding: "utf8" })
      .map((name) => join(folder, name))
  );
  const hash = createHash("sha256").update(`${Deno.version.deno} ${Deno.build.target}`);
  for (const name of [...files, ...SOURCE_FILES].sort()) {
    if (!Deno.statSync(join(ROOT, name)).isFile) continue;
    const content = Deno.readFileSync(join(ROOT, name));
    hash.update(`\0${name}\0${content.length}\0`).update(content);
  }
  return hash.digest("hex").slice(0, 16);
}

/** Takes a shared lock on an install's folder, and removes the old ones that nobody has locked. */
function useFolder(cache: string, root: string): Deno.FsFile {
  Deno.mkdirSync(cache, { recursive: true });
  // Without this, another run could remove the folder between its creation and its lock.
  using wholeCache = Deno.openSync(cache);
  wholeCache.lockSync(true);

  Deno.mkdirSync(root, { recursive: true });
  Deno.utimeSync(root, new Date(), new Date());
  const inUse = Deno.openSync(root);
  inUse.lockSync(false);

  const usedAt = (folder: string): number => Number(Deno.statSync(folder).mtime);
  const folders = readdirSync(cache).map((name) => join(cache, name));
  for (const old of folders.sort((a, b) => usedAt(b) - usedAt(a)).slice(KEPT)) {
    using folder = Deno.openSync(old);
    if (!folder.tryLockSync(true)) continue;
    // This goes first, so that a removal that is cut short leaves nothing that looks whole.
    if (existsSync(join(old, "finished"))) Deno.removeSync(join(old, "finished"));
    Deno.removeSync(old, { recursive: true });
  }
  return inUse;
}
