import { basename, dirname, resolve } from "node:path";
import { decodeTeamfile } from "../../grammar/decode.ts";
import { MAX_TEAMFILE_BYTES, type Member, type Teamfile } from "../../grammar/teamfile.ts";
import { ifExists, LmctlError, onDisk } from "../error.ts";
import { expandHome, realPath, replaceFile } from "../home.ts";
import { FileLock } from "../locks/file_lock.ts";
import { parseOnce } from "./parse_cache.ts";

/** One for all reads: a new one each time soon has V8 collecting garbage. */
const readBuffer = new Uint8Array(MAX_TEAMFILE_BYTES + 1);

/** Reads and parses a teamfile. Its problems are in `diagnostics`; an unreadable file throws. */
export function readTeamfile(path: string): Teamfile {
  const text = decodeTeamfile(readTeamfileBytes(path));
  if (typeof text !== "string") {
    throw new LmctlError("invalid", `Cannot read ${path}: ${text.problem}`);
  }
  return parseOnce(text);
}

/** A teamfile's bytes. Reading stops just past the size limit. */
export function readTeamfileBytes(path: string): Uint8Array {
  return onDisk(`read ${path}`, () => {
    using file = Deno.openSync(path);
    let size = 0;
    while (size < readBuffer.length) {
      const read = file.readSync(readBuffer.subarray(size));
      if (read === null) break;
      size += read;
    }
    return readBuffer.slice(0, size);
  });
}

/** Changes a teamfile: under a lock, from a fresh read, through a link, keeping its mode. */
export function editTeamfile(path: string, edit: (teamfile: Teamfile) => string): void {
  const target = realPath(path);
  // The file is replaced, so a lock on it wouldn't last. Its folder's does, and leaves no litter.
  using _lock = FileLock.onFolder(dirname(target));
  const teamfile = readTeamfile(target);
  const text = edit(teamfile);
  if (text !== teamfile.text) replaceFile(target, text, writableMode(target));
}

/** Throws now if `editTeamfile` would fail later, by writing a trial copy of the same size. */
export function assertEditable(path: string): void {
  const trial = resolve(dirname(path), `.${crypto.randomUUID()}.tmp`);
  writableMode(path);
  onDisk(`write ${path}`, () => {
    try {
      Deno.writeFileSync(trial, readTeamfileBytes(path), { mode: 0o600 });
    } finally {
      ifExists(() => Deno.removeSync(trial));
    }
  });
}

/** The absolute folder where a member runs. It may not exist. */
export function memberFolder(teamfilePath: string, member: Member): string {
  return resolve(dirname(teamfilePath), expandHome(member.sessionDir ?? "."));
}

/** The folder that holds what a team knows. */
export function memoryFolder(teamfilePath: string): string {
  return resolve(dirname(teamfilePath), "durable-memory");
}

/** A team's short name: its file's, or its folder's for a file named just `.lmctl`. */
export function teamName(teamfilePath: string): string {
  return basename(teamfilePath).replace(/\.lmctl$/i, "") || basename(dirname(teamfilePath));
}

function writableMode(path: string): number {
  return onDisk(`write ${path}`, () => {
    using file = Deno.openSync(path, { write: true });
    const mode = (file.statSync().mode ?? 0o644) & 0o7777;
    // Root can open anything, but read-only is still the owner's wish.
    if ((mode & 0o222) === 0) throw new Error("the file is read-only");
    return mode;
  });
}
