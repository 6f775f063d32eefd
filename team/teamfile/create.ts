import { dirname } from "node:path";
import { LmctlError, onDisk } from "../error.ts";

/** Writes a file and its folders, unless something is there already. Says whether it wrote. */
export function createFile(path: string, text: string): boolean {
  return onDisk(`write ${path}`, () => {
    Deno.mkdirSync(dirname(path), { recursive: true });
    try {
      Deno.writeTextFileSync(path, text, { createNew: true });
      return true;
    } catch (thrown) {
      if (thrown instanceof Deno.errors.AlreadyExists) return false;
      throw thrown;
    }
  });
}

export function alreadyExists(path: string, hint: string): LmctlError {
  return new LmctlError("invalid", `Cannot write ${path}: it already exists`, { hint });
}
