/** Going back to the store that an earlier lmctl can open. */
import { ifExists, LmctlError, onDisk } from "../../error.ts";
import { homePath, namesInFolder } from "../platform/mod.ts";

/** What `diagnose --restore` did. */
export interface Restore {
  /** The format of the copy that is the store now. */
  format: number;
  /** Where the newer store is now. */
  setAside: string;
}

/** Puts the copy from before the last upgrade in the store's place. Nobody may have the store open. */
export function restoreCopy(): Restore {
  const path = homePath("teams.db");
  return onDisk(`restore ${path}`, () => {
    const formats = namesInFolder(homePath())
      .flatMap((name) => name.match(/^teams\.db\.format-(\d+)$/)?.[1] ?? []).map(Number);
    if (formats.length === 0) {
      throw new LmctlError(
        "invalid",
        `Cannot restore the store: ${homePath()} has no earlier copy`,
        {
          hint: "lmctl makes one only when it upgrades the store",
        },
      );
    }
    const format = Math.max(...formats);
    const setAside = `${path}.newer-${new Date().toISOString().replace(/\W/g, "")}`;
    // A killed lmctl leaves its last writes in the log, which SQLite would apply to the copy.
    for (const end of ["", "-wal", "-shm"]) {
      ifExists(() => Deno.renameSync(path + end, setAside + end));
    }
    Deno.renameSync(`${path}.format-${format}`, path);
    return { format, setAside };
  });
}
