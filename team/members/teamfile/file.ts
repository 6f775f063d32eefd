import { basename, dirname, resolve } from "node:path";
import { decodeTeamfile } from "../../../grammar/decode.ts";
import { MAX_TEAMFILE_BYTES, type Member, type Teamfile } from "../../../grammar/teamfile.ts";
import { LmctlError, onDisk } from "../../error.ts";
import { expandHome, realPath } from "../../base/platform/mod.ts";
import { Draft } from "./draft.ts";
import { parseOnce } from "./parse_cache.ts";

const MOST_EDIT_TRIES = 10;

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

/**
 * Changes a teamfile: under a lock, from a fresh read, through a link, keeping its mode and owner.
 * An editor takes no lock, so if one saves meanwhile, `edit` runs again on what it saved.
 */
export function editTeamfile(path: string, edit: (teamfile: Teamfile) => string): void {
  const target = realPath(path);
  using draft = new Draft(target);
  for (let tries = 0; tries < MOST_EDIT_TRIES; tries++) {
    const teamfile = readTeamfile(target);
    const text = edit(teamfile);
    if (text === teamfile.text) return;
    assertFits(target, new TextEncoder().encode(text).length);
    draft.write(text);
    if (decodeTeamfile(readTeamfileBytes(target)) === teamfile.text) return draft.commit();
  }
  throw new LmctlError("storage", `Cannot write ${target}: another program keeps changing it`);
}

/** Replaces a teamfile, whatever it holds, keeping its mode and owner. */
export function replaceTeamfile(path: string, text: string): void {
  using draft = new Draft(realPath(path));
  draft.write(text);
  draft.commit();
}

/** Throws now if `editTeamfile` would fail later, when it adds up to `growth` bytes. */
export function assertEditable(path: string, growth = 0): void {
  using draft = new Draft(path);
  const size = readTeamfileBytes(path).length + growth;
  assertFits(path, size);
  draft.rehearse(size);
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

/** A teamfile past the limit could no longer be read. */
function assertFits(path: string, size: number): void {
  if (size <= MAX_TEAMFILE_BYTES) return;
  throw new LmctlError("invalid", `Cannot write ${path}: it would pass the limit of 1 MiB`, {
    hint: "move some of its notes to durable-memory/",
  });
}
