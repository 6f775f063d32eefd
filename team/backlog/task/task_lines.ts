/** Which member's line a task runs on. A line brings its checks, so a member can't freely choose. */
import { basename } from "node:path";
import { confirmCommand, grantFor } from "../../members/access/mod.ts";
import { LmctlError } from "../../error.ts";
import type { Grant } from "../../base/policy/mod.ts";
import { type Caller, isOperator } from "../../programs/runtime/mod.ts";
import type { TaskRow } from "../../base/store/mod.ts";
import type { AddressedMember, Team, TeamMember } from "../../members/teamfile/mod.ts";
import type { TaskRun } from "./run/task_run.ts";
import { lineOf } from "./task_view.ts";

/** The lines that take the tasks that name none: all that may edit, the Lead only if it is alone. */
export function defaultLines(team: Team, among: TeamMember[] = team.members): TeamMember[] {
  const editors = among.filter(mayEdit);
  const others = editors.filter((member) => member !== team.members[0]);
  return others.length > 0 ? others : editors;
}

/** The lines that a task may run on. If its own was removed, another takes over its worktree. */
export function linesFor(run: TaskRun, team: Team, task: TaskRow): TeamMember[] {
  const id = lineOf(run.store, task);
  const own = team.members.filter((member) => member.id === id);
  if (own.length > 0) return own;
  const lines = team.members.filter((member) =>
    run.defaultLineIds.has(member.id) && mayEdit(member)
  );
  if (lines.length > 0) return lines;
  const name = basename(team.path);
  if (defaultLines(team).length > 0) {
    throw new LmctlError(
      "invalid",
      `The members that this run began with are no longer in ${name}`,
    );
  }
  throw new LmctlError("invalid", `${name} has no member that may change files`, {
    hint: "give one access=edit",
  });
}

/** Refuses a `--for` that can't do a task, or with which a member would get around the checks. */
export function refuseUnfitLine(caller: Caller, { team, member }: AddressedMember): void {
  if (!mayEdit(member)) {
    throw new LmctlError("invalid", `${member.alias} can't change files, so it can't do a task`);
  }
  const usual = defaultLines(team);
  if (isOperator(caller) || usual.includes(member)) return;
  const lacking = GUARDS.find((key) =>
    !has(member, key) && usual.every((other) => has(other, key))
  );
  if (lacking === undefined) return;
  const why = `${member.alias} has no ${lacking}=, so only a person can give it a task`;
  throw new LmctlError("access_denied", why, { hint: "name another member, or none" });
}

/** The grant that a line's tasks run with. A member may have written a new line to have no check. */
export function grantForTasks(caller: Caller, target: AddressedMember): Grant {
  const { team, member } = target;
  const { grant, recorded } = grantFor(caller, target);
  if (recorded || !team.members.some((other) => GUARDS.some((key) => has(other, key)))) {
    return grant;
  }
  throw new LmctlError(
    "access_denied",
    `${member.alias}'s line is new, so it can't run tasks yet`,
    {
      hint: `a person confirms it with ${confirmCommand(caller, team)}`,
    },
  );
}

/** The keys that stand between a line's work and the landing branch. */
const GUARDS = ["check", "reviewer", "protect"] as const;

function has({ line }: TeamMember, key: typeof GUARDS[number]): boolean {
  return Boolean(line[key]?.length);
}

export function mayEdit({ line }: TeamMember): boolean {
  return line.provider !== "" && line.access !== "read";
}
