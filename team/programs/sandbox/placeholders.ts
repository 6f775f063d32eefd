/**
 * bubblewrap can only make a path read-only if something is there. So lmctl puts an empty folder,
 * which git doesn't see, where one is missing. To remove it would lift the mount in any sandbox that
 * still runs, so each holds a lock on it, and the last one removes it.
 */
import { basename, dirname } from "node:path";
import { ifExists, onDisk } from "../../error.ts";
import { clearIfKilled, homePath, isWithin } from "../../base/platform/mod.ts";
import { isHeldByEmptyFile, isOpencodeConfig, setExcluded } from "./opencode_places.ts";
import { look } from "./paths.ts";

/** Tells a placeholder from the user's own, also after a crash. A shared folder has a wider mode. */
const MARK = 0o1000;

/**
 * git fails on a folder with one of these names. Their texts change nothing. libgit2 takes a path
 * as relative to the repository only if it starts with `./`, and with a bare dot can't open it.
 */
const FILES: Readonly<Record<string, string>> = { "commondir": "./\n", "config.worktree": "\n" };

/** Makes sure that something is at each path, until the result is disposed of. */
export function holdPlaces(paths: readonly string[]): Disposable {
  using held = new DisposableStack();
  if (Deno.build.os !== "linux") return held.move();
  // In a folder of lmctl's own they trouble nobody until its next use.
  held.use(clearIfKilled(paths.filter((path) => !isWithin(path, homePath()))));
  const hold = (path: string): void => {
    const above = look(dirname(path));
    if (!above || isPlaceholder(above)) hold(dirname(path));
    else if (!above.isDirectory) return;
    const lock = onDisk(`hold ${path}`, () => lockPlace(path));
    held.defer(() => {
      lock?.close();
      removeIfFree(path);
    });
  };
  paths.forEach(hold);
  return held.move();
}

/** Removes the placeholders that an lmctl left when it was killed. */
export function clearPlaces(paths: readonly string[]): void {
  for (const path of [...paths, ...new Set(paths.map((path) => dirname(path)))]) removeIfFree(path);
}

function lockPlace(path: string): Deno.FsFile | undefined {
  while (true) {
    const info = look(path);
    // A folder may be a placeholder that another lmctl is about to mark.
    if (info && !info.isDirectory && !isPlaceholder(info)) return undefined;
    if (!info) make(path);
    const file = ifExists(() => Deno.openSync(path));
    file?.lockSync(false);
    // Its last holder may have removed it meanwhile.
    if (file && file.statSync().ino === look(path)?.ino) return file;
    file?.close();
  }
}

function make(path: string): void {
  const isEmptyFile = isHeldByEmptyFile(path);
  if (isEmptyFile) setExcluded(path, true);
  try {
    if (!isEmptyFile && !Object.hasOwn(FILES, basename(path))) {
      Deno.mkdirSync(path);
      return Deno.chmodSync(path, MARK | 0o755);
    }
    const draft = `${path}.${crypto.randomUUID()}`;
    Deno.writeTextFileSync(draft, FILES[basename(path)] ?? "", { createNew: true });
    using _draft = { [Symbol.dispose]: () => Deno.removeSync(draft) };
    Deno.chmodSync(draft, MARK | 0o644);
    Deno.linkSync(draft, path);
  } catch (thrown) {
    if (isEmptyFile) setExcluded(path, false);
    if (!(thrown instanceof Deno.errors.AlreadyExists)) throw thrown;
  }
}

function removeIfFree(path: string): void {
  const info = look(path);
  if (!info || !isPlaceholder(info)) return;
  try {
    using file = Deno.openSync(path);
    if (!file.tryLockSync(true) || file.statSync().ino !== look(path)?.ino) return;
    if (info.isFile) {
      // If the user has written settings in it, it is theirs now. git keeps a config's mode.
      if (file.statSync().size > (FILES[basename(path)] ?? "").length) Deno.chmodSync(path, 0o644);
      else Deno.removeSync(path);
      if (isOpencodeConfig(path)) setExcluded(path, false);
    } else if ([...Deno.readDirSync(path)].length === 0) Deno.removeSync(path);
    // Someone has put files in it, as a member may in `.github`, so it is theirs now.
    else if (![...Deno.readDirSync(path)].some(({ name }) => isHeld(`${path}/${name}`))) {
      Deno.chmodSync(path, 0o755);
    }
  } catch {
    // The next turn in this folder tries again.
  }
}

function isHeld(path: string): boolean {
  const info = look(path);
  return info !== undefined && isPlaceholder(info);
}

function isPlaceholder({ mode, isDirectory }: Deno.FileInfo): boolean {
  return ((mode ?? 0) & (MARK | 0o777)) === (MARK | (isDirectory ? 0o755 : 0o644));
}
