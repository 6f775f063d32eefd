/**
 * A turn is paid for even if the disk is full when it ends. So each turn sets a file aside first.
 * An outcome that the store refuses goes into that file, and any later lmctl records it from there.
 */
import { join } from "node:path";
import { LmctlError, onDisk } from "../../error.ts";
import {
  homeFolder,
  homePath,
  namesInFolder,
  removePath,
  textIfExists,
} from "../../base/platform/mod.ts";
import { Runtime } from "../../programs/runtime/mod.ts";
import { excerpt } from "../../words.ts";
import { recordOutcome, type TurnOutcome } from "./outcome.ts";

/** How much of an outcome is on disk. */
export type Kept = "all" | "all but the reply's end" | "nothing";

const FOLDER = "unrecorded";
const SPARE_BYTES = 128 * 1024;
/** A character takes at most six bytes in JSON, so this many leave room for the rest. */
const SHORT_REPLY_CHARS = 16_000;
const CUT_NOTE = "\n[lmctl] The rest of this reply was lost, because the disk was full.";

/** Takes up the room for a turn's outcome. It throws if the disk hasn't even that. */
export function setDiskAside(runtime: Runtime, turnId: number): void {
  const path = spareFileOf(runtime, turnId);
  homeFolder(FOLDER);
  // Bytes have to be written, since a file that is only made longer takes no room.
  onDisk(
    `write ${path}`,
    () => Deno.writeFileSync(path, new Uint8Array(SPARE_BYTES), { mode: 0o600 }),
  );
}

/** Gives back the room of a turn that has been recorded. */
export function releaseDisk(runtime: Runtime, turnId: number): void {
  removePath(spareFileOf(runtime, turnId));
}

/** Writes an outcome into its turn's room, and leaves it for whoever next finds room in the store. */
export function keepOutcome(runtime: Runtime, outcome: TurnOutcome): Kept {
  if (fillSpareFile(runtime, outcome)) return "all";
  const reply = excerpt(outcome.end.reply ?? "", SHORT_REPLY_CHARS) + CUT_NOTE;
  const isLong = (outcome.end.reply?.length ?? 0) > SHORT_REPLY_CHARS;
  const short = { ...outcome, end: { ...outcome.end, reply } };
  return isLong && fillSpareFile(runtime, short) ? "all but the reply's end" : "nothing";
}

/** Records the outcomes that wait in files. It throws if the store still refuses one. */
export function recordKeptOutcomes(runtime: Runtime): void {
  const failure = tryToRecordKeptOutcomes(runtime);
  if (failure) throw failure;
}

/** The same, for a caller that can go on without them. It gives the store's failure. */
export function tryToRecordKeptOutcomes(runtime: Runtime): LmctlError | undefined {
  const folder = homePath(FOLDER);
  for (const name of namesInFolder(folder).filter((name) => name.endsWith(".json"))) {
    const path = join(folder, name);
    const outcome = readOutcome(path);
    const failure = outcome && runtime.store.attempt(() => recordOutcome(runtime, outcome));
    if (failure) return failure;
    removePath(path);
  }
}

/** It is among the process's own files, which are cleared away after a crash. */
function spareFileOf({ liveness }: Runtime, turnId: number): string {
  return join(liveness.folder, `room-${turnId}`);
}

function fillSpareFile(runtime: Runtime, outcome: TurnOutcome): boolean {
  const { turnId, owner, end, end: { error } } = outcome;
  const plainError = error && { ...error, message: error.message };
  const json = JSON.stringify({ ...outcome, end: { ...end, error: plainError } });
  const bytes = new TextEncoder().encode(json);
  const path = spareFileOf(runtime, turnId);
  try {
    // Emptying the file first would give its room to whatever is filling the disk.
    using file = Deno.openSync(path, { write: true });
    for (let done = 0; done < bytes.length;) done += file.writeSync(bytes.subarray(done));
    file.truncateSync(bytes.length);
    file.syncSync();
    Deno.renameSync(path, homePath(FOLDER, `${owner}-${turnId}.json`));
    return true;
  } catch {
    return false;
  }
}

/** Gives nothing if another process has taken the file, or a power cut has garbled it. */
function readOutcome(path: string): TurnOutcome | undefined {
  const text = textIfExists(path);
  try {
    const outcome: TurnOutcome = JSON.parse(text ?? "");
    const { error } = outcome.end;
    if (error) outcome.end.error = new LmctlError(error.kind, error.message, error);
    return outcome;
  } catch {
    return undefined;
  }
}
