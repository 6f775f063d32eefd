/** Removes folders that other programs have filled. Go, for one, makes its dependencies read-only. */
import { join } from "node:path";
import { onDisk } from "../../error.ts";
import { removePath } from "./paths.ts";

/** Dependencies make a folder large, so other work goes on meanwhile. It needn't exist. */
export function removeFolder(path: string): Promise<void> {
  return Deno.remove(path, { recursive: true }).catch(() => removeFolderNow(path));
}

/** The same, for a caller that can't wait. */
export function removeFolderNow(path: string): void {
  try {
    removePath(path);
  } catch {
    onDisk(`remove ${path}`, () => makeWritable(path));
    removePath(path);
  }
}

function makeWritable(folder: string): void {
  if (!Deno.lstatSync(folder).isDirectory) return;
  Deno.chmodSync(folder, 0o700);
  for (const { name, isDirectory } of Deno.readDirSync(folder)) {
    if (isDirectory) makeWritable(join(folder, name));
  }
}
