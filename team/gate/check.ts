/** Runs a check's commands, and says what came of them. */
import type { CheckResult } from "../base/store/mod.ts";
import { formatDuration } from "../time.ts";
import type { Job, JobResult, Runner } from "./runner/mod.ts";
import type { Demands, Verdict } from "./verdict.ts";

/** Keeps the checks that ran. */
export interface CheckRecords {
  /** An earlier pass that still counts. */
  passOf(key: string): CheckResult | undefined;
  /** Whether it has failed twice already, so that one more failure settles it. */
  hasFailed(key: string): boolean;
  add(run: CheckRun): void;
}

/** One run of a command. */
export interface CheckRun extends CheckResult {
  log?: string;
  /** On the clock of `performance.now()`. */
  began: number;
  key: string;
  /** Whether it is the run that decided. */
  isLast: boolean;
  /** Whether it is the first failure of a command that also passed on the same files. */
  isFlake: boolean;
}

export interface CheckContext extends Pick<Job, "signal" | "started"> {
  runner: Pick<Runner, "run">;
  records?: CheckRecords;
  /** Waits until a command may run. */
  takeSlot?(): Promise<void>;
  /** With this, a command that fails runs again, and if the two runs disagree a third decides. */
  beforeRepeat?(): Promise<void>;
  /** Hears that a command has failed once, and is to run again. */
  doubted?(): void;
  /** Hears of each command as it starts. */
  checking?(command: string): void;
}

type Conditions = Pick<Demands, "folder" | "setup" | "copy" | "expose">;
type TimedResult = JobResult & { began: number; endedAt: number };

export const CHECK_TIMEOUT_MS = 30 * 60_000;

/** Runs the commands on a commit, until one fails. */
export async function runCheck(
  { commit, tree }: { commit: string; tree: string },
  demands: Conditions & Pick<Demands, "commands" | "timeoutMs">,
  context: CheckContext,
): Promise<Pick<Verdict, "check" | "log" | "refusal">> {
  const { commands, timeoutMs = CHECK_TIMEOUT_MS } = demands;
  const { records, signal, started } = context;
  let passed: Pick<Verdict, "check" | "log"> = {};
  for (const command of commands) {
    const key = passKey(tree, command, demands);
    passed = { check: records?.passOf(key) };
    if (passed.check) continue;
    const isKnown = records?.hasFailed(key) ?? false;
    await context.takeSlot?.();
    context.checking?.(command);
    const job = { commit, command, signal, timeoutMs, started };
    const results = await runUntilSure(job, isKnown, context);
    const last = results[results.length - 1];
    const checkOf = ({ failedSetup, exitCode, output }: JobResult): CheckResult => (
      { command: failedSetup ?? command, exitCode, output }
    );
    for (const result of results) {
      records?.add({
        ...checkOf(result),
        log: result.log,
        began: result.began,
        key,
        isLast: result === last,
        isFlake: result === results[0] && results.length > 2,
      });
    }
    const check = checkOf(last);
    passed = { check, log: last.log };
    if (last.exitCode === 0) continue;
    const step = last.failedSetup === undefined ? "check" : "set-up";
    const refusal = {
      kind: "check_failed",
      summary: `failed its ${step}: \`${check.command}\` ${howItEnded(last, timeoutMs)}`,
      evidence: last.output,
      advice: "Find the cause and fix it. The check runs again when you have replied.",
      toExpose: last.toExpose,
      failedCheck: { command, endedAt: results[0].endedAt, isKnown },
    } as const;
    return { ...passed, refusal };
  }
  return passed;
}

/** It is the same for the same command on the same files. */
export function passKey(tree: string, command: string, conditions: Conditions): string {
  const { folder, setup, copy, expose } = conditions;
  return JSON.stringify([tree, command, folder, setup, copy, expose]);
}

/** The last of the results is the one that counts. */
async function runUntilSure(
  job: Job,
  isKnown: boolean,
  context: CheckContext,
): Promise<TimedResult[]> {
  const run = async (): Promise<TimedResult> => {
    const began = performance.now();
    return { ...await context.runner.run(job), began, endedAt: performance.now() };
  };
  const first = await run();
  if (first.exitCode === 0 || isKnown || !context.beforeRepeat) return [first];
  context.doubted?.();
  await context.beforeRepeat();
  const second = await run();
  return second.exitCode === 0 ? [first, second, await run()] : [first, second];
}

function howItEnded({ timedOut, exitCode, failedSetup }: JobResult, timeoutMs: number): string {
  if (!timedOut) return `exited with code ${exitCode}`;
  return `didn't end ${failedSetup ? "in time" : `within ${formatDuration(timeoutMs)}`}`;
}
