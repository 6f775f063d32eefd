import { dirname } from "node:path";
import { ifExists, LmctlError, onDisk } from "../../error.ts";

/** Writes a file and its folders, unless something is there already. Says whether it wrote. */
export function createFile(path: string, text: string): boolean {
  return onDisk(`write ${path}`, () => {
    Deno.mkdirSync(dirname(path), { recursive: true });
    if (ifExists(() => Deno.lstatSync(path))) return false;
    try {
      Deno.writeTextFileSync(path, text, { createNew: true });
      return true;
    } catch (thrown) {
      if (thrown instanceof Deno.errors.AlreadyExists) return false;
      // Half a file, as a full disk leaves, would pass for the user's own at the next try.
      ifExists(() => Deno.removeSync(path));
      throw thrown;
    }
  });
}

export function alreadyExists(path: string, hint: string): LmctlError {
  return new LmctlError("invalid", `Cannot write ${path}: it already exists`, { hint });
}
