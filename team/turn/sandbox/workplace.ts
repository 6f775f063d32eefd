import { dirname } from "node:path";
import { homePath, isWithin, realPath } from "../../base/platform/mod.ts";
import type { Grant } from "../../base/policy/mod.ts";
import { findWorkspaceState, worktreeAround } from "../../base/store/mod.ts";
import { memberFolder, memoryFolder } from "../../members/teamfile/mod.ts";
import type { Claim } from "../claim/mod.ts";
import { look } from "../../programs/sandbox/mod.ts";

/** Where a member works in one turn. */
export interface Workplace {
  grant: Grant;
  /** The folder that lmctl made and that `grant.dir` is in, with the user's checkout. */
  workspace?: { path: string; checkout: string };
  /** More folders that it may change, such as its flow's, and more that it may read. */
  writable: readonly string[];
  readable: readonly string[];
  secretFiles: readonly string[];
  /** Where its teammates' CLIs start. */
  teamFolders: readonly string[];
}

type Folders = Partial<Pick<Workplace, "writable" | "readable" | "secretFiles">>;

/** It is undefined for a turn that isn't confined. */
export function workplaceOf(claim: Claim, grant: Grant, more: Folders): Workplace | undefined {
  const isConfined = claim.caller.runtime.settings.sandbox && grant.access !== "full";
  return isConfined ? placeOfWork(claim, grant, more) : undefined;
}

export function placeOfWork(
  { caller: { runtime }, team, member }: Claim,
  grant: Grant,
  { writable = [], readable = [], secretFiles = [] }: Folders,
): Workplace {
  // A task may not change the team's memory, but is told to read it. A link could lead anywhere.
  const memory = memoryFolder((member.madeFrom ?? member).team);
  return {
    grant,
    workspace: workspaceAround(grant.dir) ?? worktreeAround(runtime.store, grant.dir),
    writable,
    secretFiles,
    readable: [...readable, ...look(memory)?.isDirectory ? [memory] : []],
    teamFolders: team.members.map(({ line }) => realPath(memberFolder(team.path, line))),
  };
}

/** The outermost counts, since an agent could write the state of one inside its own. */
function workspaceAround(dir: string): Workplace["workspace"] {
  if (dirname(dir) === dir || !isWithin(dirname(dir), realPath(homePath()))) return undefined;
  const outer = workspaceAround(dirname(dir));
  const state = outer ? undefined : findWorkspaceState(dir);
  return state ? { path: dir, checkout: state.checkout } : outer;
}
