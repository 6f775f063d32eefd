import { dirname, join } from "node:path";
import { ifExists, onDisk } from "../../error.ts";

/**
 * Replaces a file in one step, so that a crash or a full disk leaves the old one whole. A link in
 * its place is replaced, not followed.
 */
export function replaceFile(path: string, text: string, mode?: number): void {
  // A name that can't be guessed, since a member may have put a link in that folder.
  const draft = join(dirname(path), `.${crypto.randomUUID()}.tmp`);
  onDisk(`write ${path}`, () => {
    try {
      writeDraft(draft, text, mode);
      Deno.renameSync(draft, path);
    } finally {
      ifExists(() => Deno.removeSync(draft));
    }
  });
}

/** Writes a new file through to the disk, ready to be renamed over another. */
export function writeDraft(draft: string, text: string, mode?: number): void {
  Deno.writeTextFileSync(draft, text, { mode, createNew: true });
  // The mode of a new file is cut down by the umask.
  if (mode !== undefined) Deno.chmodSync(draft, mode);
  using file = Deno.openSync(draft);
  file.syncSync();
}
