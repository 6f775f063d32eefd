/** Runs a check's commands, and says what came of them. */
import type { CheckResult } from "../base/store/mod.ts";
import { formatDuration } from "../time.ts";
import type { JobResult, Runner } from "./runner/mod.ts";
import type { Demands, Verdict } from "./verdict.ts";

/** Keeps the checks that ran. Checks with the same `key` are one command on the same files. */
export interface CheckRecords {
  /** An earlier pass that still counts. */
  passOf(key: string): CheckResult | undefined;
  add(key: string, check: CheckResult, log?: string): void;
}

export interface CheckContext {
  runner: Pick<Runner, "run">;
  signal: AbortSignal;
  records?: CheckRecords;
  /** Hears of each command as it starts. */
  checking?(command: string): void;
}

const CHECK_TIMEOUT_MS = 30 * 60_000;

/** Runs the commands on a commit, until one fails. */
export async function runCheck(
  { commit, tree }: { commit: string; tree: string },
  demands: Pick<Demands, "commands" | "folder" | "setup" | "copy" | "expose" | "timeoutMs">,
  { runner, signal, records, checking }: CheckContext,
): Promise<Pick<Verdict, "check" | "log" | "refusal">> {
  const { commands, folder, setup, copy, expose, timeoutMs = CHECK_TIMEOUT_MS } = demands;
  let passed: Pick<Verdict, "check" | "log"> = {};
  for (const command of commands) {
    const key = JSON.stringify([tree, command, folder, setup, copy, expose]);
    passed = { check: records?.passOf(key) };
    if (passed.check) continue;
    checking?.(command);
    const result = await runner.run({ commit, command, signal, timeoutMs });
    const { exitCode, output, log, failedSetup, toExpose } = result;
    const check = { command: failedSetup ?? command, exitCode, output };
    records?.add(key, check, log);
    passed = { check, log };
    if (exitCode === 0) continue;
    const step = failedSetup === undefined ? "check" : "set-up";
    const summary = `failed its ${step}: \`${check.command}\` ${howItEnded(result, timeoutMs)}`;
    const advice = "Find the cause and fix it. The check runs again when you have replied.";
    return {
      check,
      log,
      refusal: { kind: "check_failed", summary, evidence: output, advice, toExpose },
    };
  }
  return passed;
}

function howItEnded({ timedOut, exitCode, failedSetup }: JobResult, timeoutMs: number): string {
  if (!timedOut) return `exited with code ${exitCode}`;
  return `didn't end ${failedSetup ? "in time" : `within ${formatDuration(timeoutMs)}`}`;
}
