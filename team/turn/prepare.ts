import type { Access, Provider, Session } from "../../providers/contract.ts";
import { grantAskedBy, grantFor } from "../access/mod.ts";
import { payerFor } from "../budget/mod.ts";
import type { Claim } from "../claim/mod.ts";
import { ifExists, LmctlError } from "../error.ts";
import { shortPath } from "../platform/mod.ts";
import { type Grant, lowerAccess } from "../policy/mod.ts";
import { type LoadedProvider, loadProvider } from "../process/mod.ts";
import { isOperator, type Payer } from "../runtime/mod.ts";
import { providersOfSession, type SessionRow, sessionRow, worktreeAround } from "../store/mod.ts";
import { addressOf } from "../teamfile/mod.ts";
import { command } from "../words.ts";
import { ensureWorktree } from "../worktree/mod.ts";

export interface Wish {
  /** Which session to run in. Default: `existing`. `either` starts one only if there is none. */
  session?: "existing" | "new" | "either";
  /** Holds this one turn to less than the member's grant. */
  maxAccess?: Access;
}

/** A claimed member, checked and ready to run. */
export interface Prepared {
  claim: Claim;
  loaded: LoadedProvider;
  grant: Grant;
  payer: Payer;
  /** The session to resume, if the turn doesn't start one. */
  session?: Session;
  stored?: SessionRow;
  /** What the caller should know before the turn starts. */
  notices: string[];
}

/** Checks all that can be checked before anything is stored or paid for. */
export async function prepareTurn(claim: Claim, wish: Wish = {}): Promise<Prepared> {
  const { session: choice = "existing", maxAccess = "full" } = wish;
  const { caller, member } = claim;
  const { store } = caller.runtime;
  const file = shortPath(member.team, caller.cwd);
  refuseBrokenLine(claim, file);
  const loaded = await loadProvider(member.line.provider);
  const id = choice === "new" ? undefined : member.line.sessionId;
  if (id === undefined && choice === "existing") {
    throw new LmctlError("not_seeded", `${member.alias} has no session yet`, {
      hint: `run ${command("seed", file)}`,
    });
  }
  const stored = id === undefined ? undefined : sessionRow(store, member.line.provider, id);
  const [other] = id === undefined || stored ? [] : providersOfSession(store, id);
  if (other) {
    throw new LmctlError(
      "session_not_found",
      `${member.alias}'s sessionid belongs to ${other}, but its provider is ${member.line.provider}`,
      { hint: `delete its sessionid=, then run ${command("seed", file)}` },
    );
  }

  const asked = grantAskedBy(member);
  const restorable = asked.worktree && worktreeAround(store, asked.dir) !== undefined;
  const refresh = command("refresh", addressOf(member, caller.cwd));
  if (!ifExists(() => Deno.statSync(asked.dir).isDirectory) && !(restorable && id === undefined)) {
    throw new LmctlError("invalid", `${member.alias}'s sessiondir doesn't exist: ${asked.dir}`, {
      hint: restorable
        ? `${refresh} checks its branch out again`
        : `create the folder, or change sessiondir= in ${file}`,
    });
  }
  const { grant: granted, recorded } = grantFor(caller, claim);
  const access = lowerAccess(granted.access, maxAccess);
  const grant = { ...granted, access, dir: await folderFor(claim, granted, id === undefined) };
  const lent = access !== granted.access ||
    (!recorded && !isOperator(caller) && caller.turn?.grant.access !== "full");
  refuseUnenforced(member.alias, loaded.provider, { grant, lent });
  const unconfirmed = granted.access !== asked.access || grant.allow.length < asked.allow.length;
  const notice = `${member.alias} runs at access=${grant.access}, within its caller's grant: ` +
    `${command("seed", file)} confirms its own`;
  const notices = unconfirmed ? [notice] : [];
  if (grant.worktree && !worktreeAround(store, grant.dir)) {
    notices.push(`${member.alias}'s session isn't in a worktree yet: ${refresh} moves it to one`);
  }
  const session = id === undefined ? id : { id, dir: grant.dir, memo: stored?.memo ?? undefined };
  return { claim, loaded, grant, payer: payerFor(claim, recorded), session, stored, notices };
}

/** A session is tied to its folder, so only a new one moves into a worktree. */
async function folderFor({ caller, member }: Claim, grant: Grant, fresh: boolean): Promise<string> {
  if (!grant.worktree || !fresh) return grant.dir;
  return (await ensureWorktree(caller, { ...member, dir: grant.dir })).dir;
}

/** Errors on other lines don't stop a member: a typo elsewhere mustn't halt a running team. */
function refuseBrokenLine({ team, member }: Claim, file: string): void {
  const { start, end } = member.line.span;
  const problem = team.file.diagnostics.find(({ severity, span, code }) =>
    severity === "error" && span.start >= start && span.start <= end && code !== "duplicate-session"
  );
  if (!problem) return;
  throw new LmctlError("invalid", `${member.alias}'s line has an error: ${problem.message}`, {
    hint: `${command("lint", file)} shows where`,
  });
}

/** Lint has warned about an `edit` that can't be enforced. That will do, unless it is on loan. */
function refuseUnenforced(
  alias: string,
  provider: Provider,
  { grant, lent }: { grant: Grant; lent: boolean },
): void {
  if (grant.access === "full" || provider.access?.includes(grant.access)) return;
  if (grant.access === "edit" && !lent) return;
  throw new LmctlError(
    "access_denied",
    `${provider.name} can't hold ${alias} to access=${grant.access}`,
    {
      hint: "give it another provider or access level, then seed the team",
    },
  );
}
