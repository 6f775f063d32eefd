import type { Json } from "../../../providers/contract.ts";
import { LmctlError } from "../../error.ts";
import { countKilledTurns } from "../../turn/budget/mod.ts";
import { tryToRecordKeptOutcomes } from "../../turn/messages/mod.ts";
import { stopGitsOn, tellOfGitWaits } from "../../base/git/mod.ts";
import { denoArguments, homePath, realPath, watchChildrenWith } from "../../base/platform/mod.ts";
import { shellProgram } from "../../programs/launcher/mod.ts";
import { type Caller, Runtime } from "../../programs/runtime/mod.ts";
import type { JsonConnection } from "../../base/supervisor/mod.ts";
import { SHELL_HOME_VARIABLE } from "../../variables.ts";

/** Asked now: once the file has been replaced, Linux adds " (deleted)" to its name. */
const EXECUTABLE = Deno.execPath();

/** The program that members run as `lmctl`. */
export interface Program {
  /** Its entry module. A single binary has none. */
  entry?: string;
  /** Loads the code that runs command lines. It is called only when a member makes such a call. */
  loadCommands(): Promise<CommandLines>;
  /** Whether it was started to run a command that changes nothing. */
  onlyLooks?: boolean;
}

/** What the program offers a supervisor. */
export interface CommandLines {
  /** Runs the command line in a request, with the other end of the connection as its terminal. */
  serveCommand(connection: JsonConnection, request: Json, caller: Caller): Promise<void>;
  /** Runs `lmctl chat` for a provider that runs in process, and gives what it printed. */
  chatCommand(caller: Caller, member: string, text: string): Promise<string>;
}

/** Opens a runtime whose supervisor takes both command lines and typed operations. */
export async function openRuntime({ entry, loadCommands, onlyLooks }: Program): Promise<Runtime> {
  if (!onlyLooks) refuseShellCommand();
  const self = [EXECUTABLE, ...entry ? denoArguments(entry) : []];
  watchChildrenWith({ shell: shellProgram, cleanUp: [...self, "internal-clean-up"] });
  const runtime = await Runtime.open({
    self: () => self,
    async serve(connection, caller): Promise<void> {
      const request = await connection.receive();
      if (!request) return;
      const serve = request.string("operation") === undefined
        ? (await loadCommands()).serveCommand
        : (await import("./serve.ts")).serveOperation;
      await serve(connection, request, { ...caller, cwd: request.string("cwd") ?? caller.cwd });
    },
    chat: async (caller, member, text) => (await loadCommands()).chatCommand(caller, member, text),
  });
  // A turn that ended on a full disk must not show as a crash. If there is still no room, it waits.
  tryToRecordKeptOutcomes(runtime);
  await countKilledTurns(runtime);
  return runtime;
}

/** Has a command's signal end its slow gits, and `tell` hear of long waits for git. */
export function attendToGit({ signal }: Caller, tell: (notice: string) => void): void {
  stopGitsOn(signal);
  tellOfGitWaits(tell);
}

/** Waits until the store can be written to. `tell` hears if this wait, or a later one, is long. */
export function waitForStore(
  { runtime: { store }, signal }: Caller,
  tell: (notice: string) => void,
): Promise<void> {
  store.onLongWait = tell;
  return store.whenWritable(signal);
}

/** A check runs code that an agent wrote, which must not act as the operator on these teams. */
function refuseShellCommand(): void {
  const home = Deno.env.get(SHELL_HOME_VARIABLE);
  if (home === undefined || home !== realPath(homePath())) return;
  const message = "From a check, a set-up or the notifier, lmctl can only look at your teams";
  throw new LmctlError("access_denied", message, {
    hint: "tests that run lmctl themselves need an LMCTL_HOME of their own",
  });
}
