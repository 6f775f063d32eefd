/** The `run` tool: a command of a member's, which lmctl runs for it under its policy. */
import { isCoveredBy } from "../../../providers/adapter/permit.ts";
import { LmctlError } from "../../error.ts";
import type { ShellResult } from "../../programs/process/mod.ts";
import type { Caller } from "../../programs/runtime/mod.ts";
import { askApproval } from "../../turn/ask/mod.ts";
import { ActiveTurn, runMemberCommand } from "../../turn/mod.ts";
import { setUpAgain } from "./set_up_again.ts";

export interface CommandRequest {
  line: string;
  /** Whether it is to run outside the sandbox, which takes `unconfined=` or a person's approval. */
  unconfined?: boolean;
  timeoutMs?: number;
  /** Aborts when the member stops listening. */
  gone: AbortSignal;
}

const DEFAULT_TIMEOUT_MS = 10 * 60_000;
/** A running command isn't silence, so no idle limit would end one that hangs. */
const LONGEST_MS = 60 * 60_000;

/** Runs a command line for the calling member. It ends with the member's turn at the latest. */
export async function runForMember(caller: Caller, request: CommandRequest): Promise<ShellResult> {
  const turn = turnOfEditor(caller);
  const { line, gone: signal, timeoutMs = DEFAULT_TIMEOUT_MS } = request;
  const approved = request.unconfined && !isCoveredBy(turn.grant.unconfined ?? [], line);
  if (approved) await awaitApproval(turn, request);
  const options = { signal, approved, timeoutMs: Math.min(timeoutMs, LONGEST_MS) };
  return await reported(turn, line, () => runMemberCommand(caller, line, options));
}

/** Runs the calling member's set-up again, as after it has added a dependency. */
export async function runSetUpForMember(caller: Caller, gone: AbortSignal): Promise<ShellResult> {
  const turn = turnOfEditor(caller);
  const signal = AbortSignal.any([caller.signal, turn.signal, gone]);
  return await reported(turn, "the set-up", () => setUpAgain(turn, signal));
}

function turnOfEditor({ turn }: Caller): ActiveTurn {
  if (!(turn instanceof ActiveTurn) || !turn.sandbox) {
    throw new LmctlError("invalid", "Only a member in lmctl's sandbox has the run tool", {
      hint: "use your own shell",
    });
  }
  if (turn.grant.access === "edit") return turn;
  throw new LmctlError("access_denied", `A member at access=${turn.grant.access} runs no commands`);
}

async function awaitApproval(turn: ActiveTurn, { line, gone }: CommandRequest): Promise<void> {
  const always = turn.sandbox?.approvedForGood ?? [];
  if (isCoveredBy(always, line)) return;
  const asked = turn.asCaller.askMs
    ? await askApproval({ ...turn.asCaller, turn }, { tool: "run", command: line }, gone)
    : undefined;
  if (asked?.state === "always" && asked.command) always.push(asked.command.trim());
  if (asked?.state === "approved" || asked?.state === "always") return;
  turn.noteDenied(`run ${line}`);
  const why = asked?.state === "denied"
    ? `the person denied it${asked.answer ? `: ${asked.answer}` : ""}`
    : `nobody ${asked ? "approved it in time" : "is there to approve it"}`;
  throw new LmctlError("access_denied", `Cannot run that outside the sandbox: ${why}`, {
    hint: "do what you can inside it, and say in your reply what is left",
  });
}

/** A CLI may tell only that it called a tool, so lmctl itself keeps the command for `tail`. */
async function reported(
  turn: ActiveTurn,
  what: string,
  run: () => Promise<ShellResult>,
): Promise<ShellResult> {
  turn.note("tool", `run ${what}`);
  const result = await run();
  turn.report({ type: "tool_result", text: result.output, exitCode: result.exitCode });
  return { ...result, output: turn.redact(result.output) };
}
