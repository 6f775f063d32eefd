/** Packs files of a checkout on this machine, and git's objects, for a slot elsewhere. */
import { basename, dirname, join } from "node:path";
import { LmctlError, onDisk } from "../../../error.ts";
import { foldersAbove, gitOutput } from "../../../base/git/mod.ts";
import { removeFolder, removePath } from "../../../base/platform/mod.ts";
import type { Source } from "../source.ts";
import { FILES, OBJECTS } from "./layout.ts";
import { runProgram } from "./transport.ts";

/** A tar file, which is removed after use. */
export type Parcel = Disposable & { path: string };

export interface Wanted {
  commit: string;
  /** The commit that hooks compare it with. */
  base?: string;
  /** The commit that the slot got last. */
  had?: string;
}

/** Packs paths of a mirror's home, with all that is in them but for submodules' repositories. */
export async function packFiles(folder: string, paths: readonly string[]): Promise<Parcel> {
  const all = new Set(paths);
  const topmost = [...all].filter((path) => !foldersAbove(path).some((above) => all.has(above)));
  // It may hold copied files. Under the mirror's name, it goes with the checkouts of a killed lmctl.
  const beside = { dir: dirname(folder), prefix: `${basename(folder)}.` };
  const scratch = onDisk(`write in ${beside.dir}`, () => Deno.makeTempDirSync(beside));
  const path = join(scratch, "parcel.tar");
  const tar = ["tar", "-cf", path, "--no-xattrs", `--exclude=${FILES}/*/*/.git`, "-C", folder];
  const { ok, stderr } = await runProgram([...tar, "--null", "-T", "-"], {
    input: topmost.map((path) => `${path}\0`).join(""),
    // Without the first, macOS adds a file of attributes beside each file.
    env: { COPYFILE_DISABLE: "1", TAR_OPTIONS: "", PATH: `/usr/bin:/bin:${Deno.env.get("PATH")}` },
  });
  if (ok) return { path, [Symbol.dispose]: () => removePath(scratch) };
  removePath(scratch);
  throw new LmctlError("storage", `Cannot pack the files of ${folder}: ${stderr.trim()}`);
}

/**
 * Writes what a slot lacks of the objects into a folder, and gives the new files in it. A slot gets
 * every commit and tag, for `git describe`, but only the files of this commit and the one before.
 */
export async function packObjects(
  source: Source,
  { commit, base, had }: Wanted,
  folder: string,
): Promise<string[]> {
  const list = (options: string[], revisions: string[]): Promise<string> =>
    gitOutput(source.checkout, [
      ...["rev-list", "--objects", "--no-object-names", "--ignore-missing", "--missing=allow-any"],
      ...[...options, "--stdin"],
    ], { input: `${revisions.join("\n")}\n` });
  const commits = [commit, ...base ? [base] : []];
  const tips = had ? [`^${had}`] : source.refs.match(/^\w+/gm) ?? [];
  const trees = [...commits, `${commit}~`, ...had ? [`^${had}`] : []].map((rev) => `${rev}^{tree}`);
  const ids = await Promise.all([
    list(["--filter=tree:0"], [...commits, ...tips]),
    list([], trees),
  ]);
  const objects = join(folder, OBJECTS);
  await removeFolder(objects);
  // git drafts a pack among its own objects, and can't move it to another disk.
  onDisk(`write in ${objects}`, () => {
    for (const name of ["info", "pack"]) Deno.mkdirSync(join(objects, name), { recursive: true });
    Deno.writeTextFileSync(join(objects, "info/alternates"), `${source.commonDir}/objects\n`);
  });
  const pack = ["pack-objects", "-q", "--non-empty", "--window=0", "--delta-base-offset"];
  await gitOutput(source.checkout, [...pack, join(objects, "pack/pack")], {
    env: { GIT_OBJECT_DIRECTORY: objects },
    input: ids.filter(Boolean).map((lines) => `${lines}\n`).join(""),
  });
  return [...Deno.readDirSync(join(objects, "pack"))].map(({ name }) => `${OBJECTS}/pack/${name}`);
}
