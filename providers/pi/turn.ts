/** Starts pi in a member's session, for one turn or for many. */
import { failure } from "../adapter/failure.ts";
import { wrongFolder } from "../adapter/session_folder.ts";
import type {
  Failure,
  Host,
  LiveSession,
  LiveSettings,
  ProviderEvent,
  Session,
  Turn,
} from "../contract.ts";
import { PiSession } from "./session.ts";
import { findSession } from "./store.ts";

export async function* runPi(
  turn: Turn & { session?: Session },
  host: Host,
): AsyncGenerator<ProviderEvent> {
  const file = turn.session && await sessionFile(turn.session, host);
  if (typeof file === "object") return yield file;
  yield* new PiSession({ ...turn, askPerson: false }, host, file).turn(turn);
}

/** A session that can't be resumed is left to `runPi`, which tells why. */
export async function openPi(settings: LiveSettings, host: Host): Promise<LiveSession | undefined> {
  const file = settings.session && await sessionFile(settings.session, host);
  return typeof file === "object" ? undefined : new PiSession(settings, host, file);
}

/** It is resumed by file, since pi matches an id by its prefix and offers to fork one from another folder. */
async function sessionFile(session: Session, host: Host): Promise<string | Failure> {
  const path = findSession(session, host);
  if (!path) return failure(`no session found with the id "${session.id}"`);
  for await (const header of host.readJsonLines(path)) {
    return wrongFolder(session, header.string("cwd")) ?? path;
  }
  return path;
}
