import type { Access } from "../../../providers/contract.ts";
import type { Caps } from "../../turn/budget/mod.ts";
import type { AskedChecks } from "../../base/policy/mod.ts";
import type { TimeLimits } from "../../programs/runtime/mod.ts";

/** What a resume may change. */
export interface FlowLimits extends TimeLimits, Caps {
  access?: Access;
  /** With none, or 0, there is no limit. */
  maxConcurrent?: number;
  maxOps?: number;
  retries?: number;
  synthesis?: boolean;
  /** What the flags ask of every op. */
  checks?: AskedChecks;
}

/** How a run was started. It is kept in the store, since agents may be able to write its folder. */
export interface FlowSettings extends FlowLimits {
  access: Access;
  /** Where new agents run. */
  cwd: string;
  /** The teamfile whose members are the agents. Without one, the run writes its own. */
  teamfile?: string;
  /** The orchestrator's `provider/model`. */
  model?: string;
  /** The models that agents get in turn. */
  workers: string[];
  effort?: string;
  worktrees: boolean;
  /** `fresh` makes a new inbox, whatever others have that name. */
  inbox?: { name: string; fresh: boolean; id?: string };
  /** Where the run's folder was at first, if it has moved. Its worktrees are known by that. */
  firstFolder?: string;
  budgetId?: number;
  /** The checks in the plan that it was started with. An agent may edit the plan later. */
  givenChecks?: string[];
  /** The member that started it from a turn. */
  startedBy?: number;
}
