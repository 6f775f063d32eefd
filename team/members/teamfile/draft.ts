import { dirname, join } from "node:path";
import { onDisk } from "../../error.ts";
import { FileLock } from "../../base/locks/mod.ts";
import { writeDraft } from "../../base/platform/mod.ts";

const DRAFT_NAME = /^\.lmctl-[0-9a-f-]{36}\.tmp$/;

/** The right to replace a teamfile, through a draft beside it. Hold it over no `await`. */
export class Draft {
  readonly #target: string;
  readonly #path: string;
  readonly #lock: FileLock;

  /** `target` is a real path. */
  constructor(target: string) {
    this.#target = target;
    // A name that can't be guessed, since a member may have put a link in that folder.
    this.#path = join(dirname(target), `.lmctl-${crypto.randomUUID()}.tmp`);
    // The file is replaced, so a lock on it wouldn't last. Its folder's does, and leaves no litter.
    this.#lock = FileLock.onFolder(dirname(target));
  }

  /** Throws if a draft of this size can't be written. */
  rehearse(size: number): void {
    this.#prepare(() => Deno.writeFileSync(this.#path, new Uint8Array(size), { createNew: true }));
  }

  /** Writes the draft, with the teamfile's mode and owner. */
  write(text: string): void {
    this.#prepare(({ mode, uid, gid }) => {
      writeDraft(this.#path, text, (mode ?? 0o644) & 0o7777);
      const made = Deno.lstatSync(this.#path);
      // Under sudo or in a container, the file would become root's. Others may only set the group.
      if (made.gid !== gid) ifAllowed(() => Deno.chownSync(this.#path, null, gid));
      if (made.uid !== uid) ifAllowed(() => Deno.chownSync(this.#path, uid, null));
    });
  }

  /** Puts the draft in the teamfile's place, in one step. */
  commit(): void {
    onDisk(`write ${this.#target}`, () => Deno.renameSync(this.#path, this.#target));
  }

  [Symbol.dispose](): void {
    ifAllowed(() => Deno.removeSync(this.#path));
    this.#lock[Symbol.dispose]();
  }

  #prepare(write: (target: Deno.FileInfo) => void): void {
    onDisk(`write ${this.#target}`, () => {
      using file = Deno.openSync(this.#target, { write: true });
      const target = file.statSync();
      // Root can open anything, but read-only is still the owner's wish.
      if (((target.mode ?? 0o644) & 0o222) === 0) throw new Error("the file is read-only");
      // Under the lock, any draft here is this one's earlier try, or a killed process's.
      const folder = dirname(this.#target);
      for (const { name } of Deno.readDirSync(folder)) {
        if (DRAFT_NAME.test(name)) ifAllowed(() => Deno.removeSync(join(folder, name)));
      }
      write(target);
    });
  }
}

/** Runs tidying, whose failure is no reason to lose an edit. */
function ifAllowed(work: () => void): void {
  try {
    work();
  } catch {
    // The teamfile's text is right either way.
  }
}
