import { basename } from "node:path";
import { splitMcpEntry } from "../../../grammar/account_values.ts";
import { parseExposeItem } from "../../../grammar/expose.ts";
import type { Access } from "../../../providers/contract.ts";
import { isWithin } from "../platform/mod.ts";

/** What a member may do and spend. Folders are real paths, so a swapped link shows as a change. */
export interface Grant {
  access: Access;
  allow: readonly string[];
  /** Prefixes of the commands that run outside the sandbox. */
  unconfined?: readonly string[];
  /** What its confined commands get besides. `parseExposeItem` reads each. */
  expose?: readonly string[];
  provider: string;
  dir: string;
  /** The team's `durable-memory/`, if the member may change it. */
  memory?: string;
  worktree: boolean;
  /** Dollars a day. */
  budget?: number;
  /** How its work is checked. */
  check?: string;
  reviewer?: string;
  protect?: readonly string[];
  /** How its worktree is set up. */
  setup?: string;
  copy?: readonly string[];
  account?: string;
  /** Each is `NAME` or `NAME:TOOL`. */
  mcp?: readonly string[];
  /** Each is `provider[/model][@account]`. */
  fallback?: readonly string[];
  /** The file that lmctl reads to the member. */
  instructions?: string;
}

/** Adding one of these runs a command, and dropping one lets work through, so any change counts. */
export const FIXED_KEYS = ["check", "reviewer", "protect", "setup", "copy"] as const;

const RANK: Record<Access, number> = { read: 0, edit: 1, full: 2 };

/** The lower of two access levels. */
export function lowerAccess(a: Access, b: Access): Access {
  return RANK[a] <= RANK[b] ? a : b;
}

/** The ways in which a grant goes beyond another, in the teamfile's words. */
export function widenings(grant: Grant, limit: Grant): string[] {
  const commands = grant.allow.filter((command) => !allows(limit, command));
  const outside = grant.unconfined?.filter((command) => !letsOut(limit, command)) ?? [];
  const exposed = grant.expose?.filter((item) => !exposes(limit, item)) ?? [];
  const budget = grant.budget ?? Infinity;
  const tools = grant.mcp?.filter((entry) => !hasTools(limit, entry)) ?? [];
  const standIns = grant.fallback?.filter((who) => !limit.fallback?.includes(who)) ?? [];
  return [
    RANK[grant.access] > RANK[limit.access] && `access=${grant.access} (was ${limit.access})`,
    commands.length > 0 && `allow="${commands.join(",")}"`,
    outside.length > 0 && `unconfined="${outside.join(",")}"`,
    exposed.length > 0 && `expose="${exposed.join(",")}"`,
    grant.provider !== limit.provider && `provider=${grant.provider} (was ${limit.provider})`,
    grant.account !== limit.account &&
    `${grant.account ? `account=${grant.account}` : "no account"} (was ${limit.account ?? "none"})`,
    tools.length > 0 && `mcp=${tools.join(",")}`,
    standIns.length > 0 && `fallback=${standIns.join(",")}`,
    !mayReadInstructions(grant, limit) && `instructions=${grant.instructions}`,
    !isWithin(grant.dir, limit.dir) && `sessiondir=${grant.dir} (was ${limit.dir})`,
    grant.memory !== limit.memory && `durable-memory at ${grant.memory}`,
    grant.worktree && !limit.worktree && "worktree=yes",
    budget > (limit.budget ?? Infinity) &&
    `${grant.budget === undefined ? "no budget" : `budget=${budget}`} (was ${limit.budget})`,
    ...FIXED_KEYS.map((key) => {
      const [now, before] = [grant[key], limit[key]].map((value) => String(value ?? ""));
      const was = before ? `"${before}"` : "none";
      return now !== before && `${now ? `${key}="${now}"` : `no ${key}`} (was ${was})`;
    }),
  ].filter((widening) => widening !== false);
}

/** As much of a grant as a caller with `limit` can pass on. With no limit known, that is reading. */
export function cappedBy(grant: Grant, limit: Grant | undefined): Grant {
  // These spend the user's logins and keys, so not even full access passes on more than it has.
  const named = {
    ...grant.mcp && { mcp: grant.mcp.filter((entry) => limit && hasTools(limit, entry)) },
    ...grant.fallback && { fallback: grant.fallback.filter((w) => limit?.fallback?.includes(w)) },
  };
  if (limit?.access === "full") return { ...grant, ...named };
  const mayWrite = (path?: string): boolean =>
    limit?.access === "edit" && path !== undefined &&
    [limit.dir, limit.memory].some((folder) => folder !== undefined && isWithin(path, folder));
  return {
    ...grant,
    ...named,
    access: lowerAccess(grant.access, mayWrite(grant.dir) ? "edit" : "read"),
    allow: grant.allow.filter((command) => limit !== undefined && allows(limit, command)),
    ...grant.unconfined &&
      { unconfined: grant.unconfined.filter((c) => limit && letsOut(limit, c)) },
    ...grant.expose && { expose: grant.expose.filter((item) => limit && exposes(limit, item)) },
    ...grant.copy && { copy: grant.copy.filter((glob) => limit?.copy?.includes(glob)) },
    memory: mayWrite(grant.memory) ? grant.memory : undefined,
    worktree: grant.worktree && limit?.worktree === true,
  };
}

/**
 * Whether lmctl may read a member its instructions. A file that isn't confirmed must be one that
 * the member can read itself: in its own folders, and not hidden, as `.env` is.
 */
export function mayReadInstructions({ instructions, dir, memory }: Grant, limit?: Grant): boolean {
  if (instructions === undefined || instructions === limit?.instructions) return true;
  return !basename(instructions).startsWith(".") &&
    [dir, memory].some((folder) => folder !== undefined && isWithin(instructions, folder));
}

/** Whether a member may run a whole shell command itself. A prefix covers no second command. */
export function mayRunCommand(grant: Grant, command: string): boolean {
  return grant.access === "full" ||
    (grant.access === "edit" && /^[\w@%+=:,./ -]+$/.test(command) && allows(grant, command));
}

function hasTools({ mcp = [] }: Grant, entry: string): boolean {
  return mcp.includes(entry) || mcp.includes(splitMcpEntry(entry).server);
}

function allows(grant: Grant, command: string): boolean {
  return letsOut(grant, command) || beginsWithAny(command, grant.allow);
}

function letsOut({ access, unconfined = [] }: Grant, command: string): boolean {
  return access === "full" || beginsWithAny(command, unconfined);
}

function beginsWithAny(command: string, prefixes: readonly string[]): boolean {
  return prefixes.some((prefix) => `${command} `.startsWith(`${prefix} `));
}

/** A folder doesn't cover what is in it: the sandbox may hide that, and a link there can change. */
function exposes({ expose = [] }: Grant, text: string): boolean {
  const item = parseExposeItem(text);
  return expose.includes(text) || (item.kind === "path" && expose.includes(`${item.path}:rw`));
}
