/** Hands a task to another member, who goes on from its files in a fresh session. */
import { shortPath } from "../../base/platform/mod.ts";
import { type AskedChecks, checksFor, combineChecks } from "../../base/policy/mod.ts";
import {
  memberById,
  roundsOf,
  setMemberSession,
  sideSessionNamed,
  type Store,
  taskById,
  type TaskRow,
  taskTexts,
  updateTask,
  withdrawWorkApprovals,
} from "../../base/store/mod.ts";
import { isWorkFailure, LmctlError } from "../../error.ts";
import { grantAskedBy, recordedGrant } from "../../members/access/mod.ts";
import { findMember, loadTeam, type TeamMember } from "../../members/teamfile/mod.ts";
import type { Caller } from "../../programs/runtime/mod.ts";
import { claimMember } from "../../turn/claim/mod.ts";
import { excerpt } from "../../words.ts";
import { refuseUnfitLine } from "./task_lines.ts";
import type { TaskRun } from "./run/task_run.ts";
import { lineOf } from "./task_view.ts";

const ROUNDS_TOLD = 10;
const EXCERPT_CHARS = 4000;

/** The member that `--escalate` or `--for` names, if one was named. */
export function lineNamed(caller: Caller, path: string, alias = ""): TeamMember | undefined {
  if (alias === "") return undefined;
  const team = loadTeam(caller.runtime.store, path);
  const member = findMember(team, alias);
  refuseUnfitLine(caller, { team, member });
  return member;
}

/** Queues a task that is stuck or out of rounds for the run's `--escalate`, unless it was before. */
export function escalate(run: TaskRun, id: number, error: LmctlError): boolean {
  const { store, escalateTo: to } = run;
  if (!to || !isWorkFailure(error.kind) || error.details.failsOnTip) return false;
  // A kill leaves the task either with its first member or with this one, never in between.
  return store.transaction(() => {
    const task = taskById(store, id);
    const from = lineOf(store, task);
    if (task.escalated || from === to.id || !canTakeOver(store, to, from)) return false;
    handOver(store, { ...task, errorKind: error.kind, reason: error.message }, to);
    const reason = `handed to ${to.alias}: ${error.message}`;
    run.update(id, { state: "queued", errorKind: null, reason, escalated: 1 });
    return true;
  });
}

/** Taking a waiting task's session ends an agent that a killed run left at work in its folder. */
export async function claimLastSession(
  caller: Caller,
  { state, memberId }: TaskRow,
): Promise<Disposable | undefined> {
  if (state !== "queued" || memberId === null) return undefined;
  return await claimMember(caller, memberById(caller.runtime.store, memberId), { kind: "merge" });
}

/** Gives a task that no run is at work on to a member. Its row must still say how it ended. */
export function handOver(store: Store, task: TaskRow, to: TeamMember): void {
  const { id, memberId, team, name } = task;
  const from = lineOf(store, task);
  if (memberId === null || from === null) return updateTask(store, id, { forId: to.id });
  const { alias } = memberById(store, from);
  if (!canTakeOver(store, to, from)) {
    const dir = shortPath(grantAskedBy(to).dir, Deno.cwd());
    const why = `${to.alias} works in ${dir}, where ${alias}'s checks for ${name} don't apply`;
    throw new LmctlError("invalid", why, { hint: `name a member that works where ${alias} does` });
  }
  // The member may have had this task before.
  const session = sideSessionNamed(store, team, `${to.alias}/${name}`);
  if (session !== undefined) setMemberSession(store, session);
  withdrawWorkApprovals(store, memberId);
  updateTask(store, id, {
    forId: to.id,
    memberId: null,
    earlierLinesJson: JSON.stringify([...new Set([...earlierLinesOf(task), from])]),
    roundsBefore: task.rounds,
    approvedRound: null,
    feedback: whatWasTried(store, task, alias),
  });
}

/** The ids of the members that had a task before its present one. */
export function earlierLinesOf({ earlierLinesJson }: TaskRow): number[] {
  return JSON.parse(earlierLinesJson);
}

/** Adds the checks of the lines that a task had before, so that handing it over weakens none. */
export function withChecksOf(
  store: Store,
  lineIds: readonly number[],
  asked: AskedChecks,
): AskedChecks {
  return lineIds.flatMap((id) => recordedGrant(store, id) ?? [])
    .reduce((all, grant) => combineChecks(checksFor(all, grant, true), all), asked);
}

/** What a run, a task and its earlier lines ask of its work, on top of its present line's keys. */
export function checksOfTask(store: Store, task: TaskRow, ofRun: AskedChecks): AskedChecks {
  const own = { commands: task.checkCommand === null ? [] : [task.checkCommand] };
  return combineChecks(withChecksOf(store, earlierLinesOf(task), ofRun), own);
}

/** A line's check and its `protect=` mean something else in another folder. */
export function canTakeOver(store: Store, to: TeamMember, fromId: number | null): boolean {
  const dir = fromId === null ? undefined : recordedGrant(store, fromId)?.dir;
  return dir === undefined || dir === grantAskedBy(to).dir;
}

function whatWasTried(store: Store, task: TaskRow, alias: string): string {
  const { reply, feedback } = taskTexts(store, task.id);
  const failures = roundsOf(store, "task", task.id)
    .flatMap(({ number, failure }) => failure ? [`Round ${number}: ${failure.message}`] : []);
  const ending = task.errorKind === "gave_up"
    ? [`[lmctl] It gave up: ${task.reason}`, feedback]
    : [task.errorKind && task.reason ? `[lmctl] How it ended: ${task.reason}` : feedback];
  return [
    `[lmctl] ${alias} worked on this task in another session, and you take over. Judge its work ` +
    "for yourself: keep what is sound, and undo what isn't.",
    ...failures.slice(-ROUNDS_TOLD),
    reply && `[lmctl] Its last reply:\n${excerpt(reply, EXCERPT_CHARS)}`,
    ...ending,
  ].filter(Boolean).join("\n");
}
