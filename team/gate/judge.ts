import { entriesBetween, entriesOfCommits, gitOutput, scratchCommit } from "../base/git/mod.ts";
import { removePath } from "../base/platform/mod.ts";
import { someFiles } from "../words.ts";
import { sha256 } from "../sha256.ts";
import { CHECK_TIMEOUT_MS, type CheckContext, runCheck } from "./check.ts";
import {
  type Change,
  findChangedTests,
  findConflictMarkers,
  type Finding,
  findLargeFiles,
  findSecrets,
  type TestChanges,
} from "./guards/mod.ts";
import { guardProtectedPaths } from "./protect.ts";
import { type Runner, wasLostInCommand } from "./runner/mod.ts";
import type { Candidate, Demands, Doubt, Refusal, Verdict } from "./verdict.ts";

export interface GateContext extends CheckContext {
  runner: Runner;
  /**
   * Whether the author has had its chance to take out something that a guard found. The guard may
   * be wrong, so that is then a doubt, and no refusal. By default every finding is a doubt.
   */
  wasWarnedOf?(finding: string): boolean;
}

/** Judges a commit: the guards, the user's hooks, the check, and the check with the old tests. */
export async function judge(
  candidate: Candidate,
  demands: Demands,
  context: GateContext,
): Promise<Verdict> {
  try {
    return await runSteps(candidate, demands, context);
  } catch (thrown) {
    if (!wasLostInCommand(thrown) || candidate.commit === candidate.base) throw thrown;
    await runOnBase(candidate, demands, context);
    const refusal: Refusal = {
      kind: "check_failed",
      summary: "lost its runner's slot at every try to check it, which doesn't happen without it",
      evidence: thrown.message,
      advice: "Find what takes all the memory or the disk, or ends other processes, and fix it.",
    };
    return { candidate, refusal, doubts: [] };
  }
}

async function runSteps(
  given: Candidate,
  demands: Demands,
  context: GateContext,
): Promise<Verdict> {
  let change = await changeOf(given);
  let verdict: Verdict = { candidate: given, ...await runGuards(change, demands, context) };
  if (verdict.refusal) return verdict;

  if (change.entries.length > 0 && !demands.skip?.includes("hooks")) {
    verdict = { ...verdict, ...await passHooks(given, context) };
    if (verdict.refusal) return verdict;
  }
  if (verdict.candidate.tree !== given.tree) {
    change = await changeOf(verdict.candidate);
    verdict = { ...verdict, ...await runGuards(change, demands, context) };
    if (verdict.refusal) return verdict;
  }

  const changed = change.entries.length > 0 && !demands.skip?.includes("old tests") &&
    await findChangedTests(change, demands);
  if (demands.checkedLater && !changed && verdict.doubts.length === 0) {
    return { ...verdict, isUnchecked: true };
  }
  verdict = { ...verdict, ...await runCheck(verdict.candidate, demands, context) };
  if (verdict.refusal || !changed) return verdict;

  const { tests, doubts } = await runOldTests({ ...change, ...changed }, demands, context);
  return { ...verdict, tests, doubts: [...verdict.doubts, ...doubts] };
}

/**
 * Whether one of the commits that lead to some work has a secret or a large file in a version that
 * the work no longer has. The guards don't see that, but a merge would bring it into the history.
 */
export async function hidesFindingInHistory(
  { checkout, base, commit }: Pick<Candidate, "checkout" | "base" | "commit">,
  demands: Demands,
): Promise<boolean> {
  const [final, all, objects] = await Promise.all([
    entriesBetween(checkout, base, commit),
    entriesOfCommits(checkout, base, commit),
    gitOutput(checkout, ["rev-list", "--objects", "--no-object-names", `${base}..${commit}`, "--"]),
  ]);
  const passing = new Set(objects.split("\n")).difference(new Set(final.map(({ id }) => id)));
  const entries = all.filter(({ id }) => passing.has(id))
    .map((entry) => ({ ...entry, status: "A", oldId: "" }));
  return (await findingsIn({ checkout, base, commit, entries }, demands)).length > 0;
}

/** Runs the hooks and the check without the work. If that loses its slots too, it throws. */
async function runOnBase(
  { base: commit }: Candidate,
  { commands, skip, timeoutMs = CHECK_TIMEOUT_MS }: Demands,
  { runner, signal }: GateContext,
): Promise<void> {
  const hook = skip?.includes("hooks") ? undefined : await runner.tryHooks({ commit, signal });
  if (hook?.log) removePath(hook.log);
  for (const command of commands) {
    const { log } = await runner.run({ commit, command, signal, timeoutMs });
    if (log) removePath(log);
  }
}

async function findingsIn(change: Change, { copy, folder }: Demands): Promise<Finding[]> {
  if (change.entries.length === 0) return [];
  const env = Deno.env.toObject();
  return [...await findLargeFiles(change), ...await findSecrets(change, { copy, folder, env })];
}

async function changeOf({ checkout, base, commit }: Candidate): Promise<Change> {
  return { checkout, base, commit, entries: await entriesBetween(checkout, base, commit) };
}

async function runGuards(
  change: Change,
  demands: Demands,
  { wasWarnedOf = () => true }: GateContext,
): Promise<Pick<Verdict, "check" | "refusal" | "doubts">> {
  const touched = guardProtectedPaths(change.entries.map(({ path }) => path), demands);
  if (touched) return { ...touched, doubts: [] };
  const found = demands.skip?.includes("guards")
    ? []
    : [...await findingsIn(change, demands), ...await findConflictMarkers(change)];
  if (found.length === 0) return { doubts: [] };

  const places = found.map(({ path, line, problem }) =>
    `${path}${line === undefined ? "" : `:${line}`} ${problem}`
  );
  const what = "adds what shouldn't be committed";
  const findings = [...new Set(found.map(({ path, problem }) => `${path} ${problem}`))];
  if (findings.every(wasWarnedOf)) {
    const key = await keyOf(found.map(({ path, problem, blob }) => `${path} ${problem} ${blob}`));
    return { doubts: [{ about: "guards", summary: `${what}: ${places.join(", ")}`, key }] };
  }
  const summary = `${what}: ${someFiles(places)}`;
  const advice = "Take that out. If it must stay, as a made-up key in a test may, leave it as it " +
    "is and say why. A person then decides.";
  return { refusal: { kind: "check_failed", summary, advice, findings }, doubts: [] };
}

async function passHooks(
  candidate: Candidate,
  { runner, signal, takeSlot, beforeRepeat, started }: GateContext,
): Promise<Pick<Verdict, "candidate" | "check" | "log" | "refusal">> {
  const { checkout, base } = candidate;
  await takeSlot?.();
  const job = { ...candidate, signal, started };
  let result = await runner.runHooks(job);
  // A set-up is as likely to be flaky here as before a check.
  if (result.failure?.failedSetup !== undefined && beforeRepeat) {
    await beforeRepeat();
    result = await runner.runHooks(job);
  }
  const { tree, message, failure } = result;
  if (!failure) {
    const isSame = tree === candidate.tree;
    const commit = isSame ? candidate.commit : await scratchCommit(checkout, tree, [base]);
    return { candidate: { ...candidate, commit, tree, message } };
  }
  const { hook, exitCode, output, log, failedSetup } = failure;
  const refusal: Refusal = {
    kind: "check_failed",
    summary: failedSetup === undefined
      ? `was refused by the repository's ${hook} hook`
      : `failed its set-up: \`${failedSetup}\` exited with code ${exitCode}`,
    evidence: output,
    advice: hook === "commit-msg" && failedSetup === undefined
      ? "End your reply with a commit message that the hook accepts, on a line that begins " +
        "with `COMMIT:`."
      : "Find the cause and fix it. The hook runs again when you have replied.",
  };
  return { candidate, check: { command: failedSetup ?? hook, exitCode, output }, log, refusal };
}

/** Work that has changed its tests meets the old demands if the check passes with the old ones. */
async function runOldTests(
  change: Change & TestChanges,
  demands: Demands,
  context: GateContext,
): Promise<Pick<Verdict, "tests" | "doubts">> {
  const { checkout, base, entries, files, removed, oldTestsTree: tree } = change;
  if (demands.commands.length === 0) return { tests: { files, removed }, doubts: [] };
  const commit = await scratchCommit(checkout, tree, [base]);
  const checking = (command: string): void => context.checking?.(`${command} (with the old tests)`);
  const { check, refusal } = await runCheck({ commit, tree }, demands, { ...context, checking });
  if (!refusal) return { tests: { files, removed }, doubts: [] };

  const names = files.join(", ");
  const inDoubt = entries.filter(({ path }) => files.includes(path));
  const doubt: Doubt = {
    about: "tests",
    summary: `changes what the check demands: \`${check?.command}\` fails with the old ${names}`,
    key: await keyOf(inDoubt.map(({ path, mode, oldId, id }) => `${path} ${mode} ${oldId} ${id}`)),
  };
  return { tests: { files, removed, failure: check }, doubts: [doubt] };
}

function keyOf(parts: string[]): Promise<string> {
  return sha256(JSON.stringify(parts));
}
