/** A task that a run is at work on: its session, its workspace, and what its work must pass. */
import { join, relative } from "node:path";
import { isGone } from "../../../base/platform/mod.ts";
import type { AskedChecks, Grant } from "../../../base/policy/mod.ts";
import { type PullRequestRound, type TaskRow, worktreeAround } from "../../../base/store/mod.ts";
import { LmctlError, onDisk } from "../../../error.ts";
import type { Candidate, Demands, Verdict } from "../../../gate/mod.ts";
import { isUsersOwnSetUp } from "../../../gate/runner/mod.ts";
import {
  type AddressedMember,
  openSideSession,
  type TeamMember,
} from "../../../members/teamfile/mod.ts";
import type { Caller } from "../../../programs/runtime/mod.ts";
import { holdFor, type Submission } from "../../../work/mod.ts";
import { setUpWorkspace, type Workspace } from "../../../workspace/mod.ts";
import type { Place } from "../../queue/mod.ts";
import type { Slot } from "../../schedule/mod.ts";
import { commitToBuildOn, leaveOutTaken } from "../branch/revision.ts";
import { checksOfTask } from "../hand_over.ts";
import type { LandingBranch } from "../run/landing_branch.ts";
import { settleRound } from "../publish/round_state.ts";
import type { GateRequest } from "../run/run_gate.ts";
import { openTaskFolder } from "./task_folder.ts";
import { grantForTasks } from "../task_lines.ts";
import type { TaskRun } from "../run/task_run.ts";

export interface OpenTask {
  run: TaskRun;
  /** Its calls end when the task is stopped. */
  caller: Caller;
  task: TaskRow;
  /** Its side session. */
  member: TeamMember;
  workspace: Workspace;
  branch: LandingBranch;
  /** The commit that its folder begins on: the branch's tip, or for a revision its place there. */
  tip: string;
  /** What the run and the task ask for, on top of the line's own keys. */
  checks: AskedChecks;
  /** Where and how its line's checks run. It names no command yet. */
  demands: Demands;
  /** Its share of `--parallel`, which it has only while an agent works for it. */
  slot: Slot;
  place: Place;
  /** The round that its pull request has asked for, if that is what it works on. */
  forPullRequest?: PullRequestRound;
}

/** The gate, for one task's round. */
export interface AtGate {
  signal: AbortSignal;
  judge(
    candidate: Candidate,
    demands: Partial<Demands>,
    request?: Partial<GateRequest>,
  ): Promise<Verdict>;
}

/** Makes a task's side session and workspace from a member's line, or takes up those that exist. */
export async function openTask(
  run: TaskRun,
  task: TaskRow,
  { from, caller, slot }: { from: AddressedMember; caller: Caller; slot: Slot },
): Promise<OpenTask> {
  const grant = grantForTasks(caller, from);
  const branch = await run.landingBranch(grant.dir);
  const { checkout } = branch;
  const forPullRequest = settleRound(run.store, task.id);
  const tip = forPullRequest?.onto ??
    await commitToBuildOn(task, { checkout, tip: (await branch.tip()).commit });
  const demands = demandsOfLine(run, from.member, { grant, checkout });
  // A task that was added during the run may be on a line that the start didn't try.
  run.gate.expect(demands);
  const setUp = (workspace: Workspace): Promise<void> => setUpTask({ workspace, demands, caller });
  const workspace = await openTaskFolder(run.store, task, { checkout, tip, setUp });
  if (!forPullRequest) await leaveOutTaken(task, workspace);
  const line = { sessionDir: join(workspace.path, demands.folder), worktree: true };
  const member = openSideSession(run.store, from.member, {
    name: task.name,
    taskId: task.id,
    line,
  });
  run.update(task.id, { landingBranch: branch.name, memberId: member.id });
  const checks = checksOfTask(run.store, task, run.checks);
  const place = branch.queue.join(task.name);
  return {
    run,
    caller,
    task,
    member,
    workspace,
    branch,
    tip,
    checks,
    demands,
    slot,
    place,
    forPullRequest,
  };
}

export function demandsOfLine(
  { store, options }: Pick<TaskRun, "store" | "options">,
  { line }: TeamMember,
  { grant: { dir, setup, copy, expose }, checkout }: { grant: Grant; checkout: string },
): Demands {
  const folder = relative(worktreeAround(store, dir)?.path ?? checkout, dir);
  const skip = options.noVerify ? ["hooks" as const] : [];
  const timeoutMs = line.checkTimeoutMs;
  return { commands: [], protect: [], folder, setup, copy, expose, timeoutMs, skip };
}

/** The agent may have removed the folder that its session works in. */
export function makeSessionFolder(
  { workspace, demands }: Pick<OpenTask, "workspace" | "demands">,
): string {
  const dir = join(workspace.path, demands.folder);
  if (isGone(workspace.path)) {
    throw new LmctlError("check_failed", "Its folder was removed between two of its rounds");
  }
  onDisk(`create ${dir}`, () => Deno.mkdirSync(dir, { recursive: true }));
  return dir;
}

/** Sets the agent's folder up, and does so again whenever its dependencies have changed. */
export function setUpTask(open: Pick<OpenTask, "workspace" | "demands" | "caller">): Promise<void> {
  const { workspace, demands: { setup, copy, expose }, caller: { signal, runtime } } = open;
  const { owner } = runtime.liveness;
  const limits = { expose, isUsersOwn: isUsersOwnSetUp };
  const dir = makeSessionFolder(open);
  return setUpWorkspace(workspace, { ...limits, dir, setup, copy, owner, signal });
}

/** Lends the gate to a step of a task, and shows that among the turns of its session. */
export function atGate<T extends Pick<Verdict, "check" | "refusal">>(
  { run, task, caller, demands: ofLine }: OpenTask,
  { submission, commands }: { submission: Submission; commands: readonly string[] },
  step: (gate: AtGate) => Promise<T>,
): Promise<T> {
  const of = { taskId: task.id, round: submission.round.number };
  const gateWith = (usual: GateRequest): AtGate => ({
    signal: usual.signal,
    judge: (candidate, demands, request) =>
      run.gate.judge(candidate, { ...ofLine, ...demands }, { ...usual, ...request }),
  });
  if (commands.length === 0) return step(gateWith({ of, signal: caller.signal }));
  return holdFor(submission, { kind: "check", prompt: commands.join(" && ") }, (turn) => {
    const checking = (command: string): void => turn.note("tool", `check ${command}`);
    return step(gateWith({ of, signal: turn.signal, checking }));
  });
}
