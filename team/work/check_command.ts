import type { Claim } from "../turn/claim/mod.ts";
import { runShellCommand, type ShellOptions, turnMark } from "../programs/process/mod.ts";
import type { CheckResult } from "../base/store/mod.ts";
import { formatDuration } from "../time.ts";

const CHECK_TIMEOUT_MS = 30 * 60_000;

/** Runs one check for a member that is held. If it doesn't pass, `problem` names it and says why. */
export async function runCheckCommand(
  { caller, member, turnId }: Claim,
  command: string,
  options: Pick<ShellOptions, "dir" | "signal" | "spawned">,
): Promise<{ check: CheckResult; problem?: string }> {
  const timeoutMs = member.line.checkTimeoutMs ?? CHECK_TIMEOUT_MS;
  // With the claim's mark, its processes are ended when the member is recovered after a crash.
  const mark = turnMark(caller.runtime.liveness.owner, turnId);
  const { timedOut, ...end } = await runShellCommand(command, { ...options, mark, timeoutMs });
  const check = { command, ...end };
  if (end.exitCode === 0) return { check };
  const how = timedOut
    ? `didn't end within ${formatDuration(timeoutMs)}`
    : `exited with code ${end.exitCode}`;
  return { check, problem: `\`${command}\` ${how}` };
}
