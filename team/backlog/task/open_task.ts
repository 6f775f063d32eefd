/** A task that a run is at work on: its session, its workspace, and what its work must pass. */
import { join, relative } from "node:path";
import { isGone } from "../../base/platform/mod.ts";
import { type AskedChecks, combineChecks, type Grant } from "../../base/policy/mod.ts";
import { type TaskRow, worktreeAround } from "../../base/store/mod.ts";
import { LmctlError, onDisk } from "../../error.ts";
import {
  type Candidate,
  type Demands,
  type GateContext,
  judge,
  type Verdict,
} from "../../gate/mod.ts";
import { isUsersOwnSetUp } from "../../gate/runner/mod.ts";
import {
  type AddressedMember,
  openSideSession,
  type TeamMember,
} from "../../members/teamfile/mod.ts";
import type { Caller } from "../../programs/runtime/mod.ts";
import { holdFor, type Submission } from "../../work/mod.ts";
import { setUpWorkspace, type Workspace } from "../../workspace/mod.ts";
import type { LandingBranch } from "./landing_branch.ts";
import { openTaskFolder } from "./task_folder.ts";
import { grantForTasks } from "./task_lines.ts";
import type { TaskRun } from "./task_run.ts";

export interface OpenTask {
  run: TaskRun;
  /** Its calls end when the task is stopped. */
  caller: Caller;
  task: TaskRow;
  /** Its side session. */
  member: TeamMember;
  workspace: Workspace;
  branch: LandingBranch;
  /** The commit that the branch was at when the task was opened. */
  tip: string;
  /** What the run and the task ask for, on top of the line's own keys. */
  checks: AskedChecks;
  /** Where and how its line's checks run. It names no command yet. */
  demands: Demands;
}

/** Makes a task's side session and workspace from a member's line, or takes up those that exist. */
export async function openTask(
  run: TaskRun,
  task: TaskRow,
  { from, caller }: { from: AddressedMember; caller: Caller },
): Promise<OpenTask> {
  const grant = grantForTasks(caller, from);
  const branch = await run.landingBranch(grant.dir);
  const { checkout } = branch;
  const tip = (await branch.tip()).commit;
  const demands = demandsOfLine(run, from.member, { grant, checkout });
  const setUp = (workspace: Workspace): Promise<void> => setUpTask({ workspace, demands, caller });
  const workspace = await openTaskFolder(run.store, task, { checkout, tip, setUp });
  const line = { sessionDir: join(workspace.path, demands.folder), worktree: true };
  const member = openSideSession(run.store, from.member, {
    name: task.name,
    taskId: task.id,
    line,
  });
  run.update(task.id, { landingBranch: branch.name, memberId: member.id });
  const own = { commands: task.checkCommand === null ? [] : [task.checkCommand] };
  const checks = combineChecks(run.checks, own);
  return { run, caller, task, member, workspace, branch, tip, checks, demands };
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

/** Has the gate judge a commit for a task, and shows that among the turns of its session. */
export async function runGate(
  open: OpenTask,
  submission: Submission,
  { candidate, wasWarnedOf, ...given }:
    & { candidate: Candidate; demands: Partial<Demands> }
    & Pick<GateContext, "wasWarnedOf">,
): Promise<Verdict> {
  const { run, task, caller } = open;
  const { round } = submission;
  const demands = { ...open.demands, ...given.demands };
  const of = { taskId: task.id, round: round.number };
  const gate = { ...run.gateFor(candidate.checkout, demands, of), wasWarnedOf };
  const prompt = demands.commands.join(" && ");
  const verdict = prompt === ""
    ? await judge(candidate, demands, { ...gate, signal: caller.signal })
    : await holdFor(submission, { kind: "check", prompt }, (turn) => {
      const checking = (command: string): void => turn.note("tool", `check ${command}`);
      return judge(candidate, demands, { ...gate, signal: turn.signal, checking });
    });
  round.check = verdict.check ?? round.check;
  return verdict;
}
