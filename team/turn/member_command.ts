/** A member's commands, for the `run` tool. */
import { LmctlError } from "../error.ts";
import type { ShellResult } from "../programs/process/mod.ts";
import type { Caller, RunningTurn } from "../programs/runtime/mod.ts";
import type { Policy } from "../programs/sandbox/mod.ts";
import { ActiveTurn } from "./active_turn.ts";
import type { CommandOptions } from "./sandbox/mod.ts";

/** What a turn's confined commands get. It has none at `full`, or with the sandbox turned off. */
export function policyOfTurn(turn: RunningTurn): Policy | undefined {
  return turn instanceof ActiveTurn ? turn.sandbox?.policy() : undefined;
}

/** Runs a line for the calling member: confined, unless its grant or a person lets it out. */
export async function runMemberCommand(
  { turn, signal }: Caller,
  line: string,
  options: Partial<CommandOptions> = {},
): Promise<ShellResult> {
  if (!(turn instanceof ActiveTurn) || !turn.sandbox) {
    throw new LmctlError("invalid", "Cannot run a command: this member has no sandbox", {
      hint: "use your own shell tool",
    });
  }
  const { sandbox } = turn;
  // The user's own rules for that CLI would never see the command.
  const needsMore = options.approved || sandbox.isNamed(line) ||
    sandbox.policy().expose.some(({ kind }) => kind === "port");
  if (turn.hasConfinedShell && !needsMore) {
    throw new LmctlError("access_denied", "Neither allow= nor unconfined= covers that line", {
      hint: "run it with your own shell tool",
    });
  }
  const stop = AbortSignal.any([signal, turn.signal, options.signal ?? []].flat());
  return await sandbox.run(line, { ...options, signal: stop });
}
