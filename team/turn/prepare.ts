import { blockingError } from "../../grammar/blocking_error.ts";
import { parseExposeItem } from "../../grammar/expose.ts";
import type { Provider, Turn } from "../../providers/contract.ts";
import {
  confirmCommand,
  displacedLogin,
  grantAskedBy,
  grantFor,
  grantOfCaller,
  providerSetup,
  refuseOtherCheckout,
} from "../members/access/mod.ts";
import { payerFor } from "./budget/mod.ts";
import type { Claim } from "./claim/mod.ts";
import { LmctlError } from "../error.ts";
import { homeFolder, isFolder, shortPath } from "../base/platform/mod.ts";
import { type Grant, lowerAccess } from "../base/policy/mod.ts";
import { withoutForgeLogin } from "../base/settings/mod.ts";
import { loadProvider } from "../programs/process/mod.ts";
import { isOperator } from "../programs/runtime/mod.ts";
import {
  providersOfSession,
  type SessionRow,
  sessionRow,
  sideSessionRow,
  turnById,
  worktreeAround,
} from "../base/store/mod.ts";
import { addressOf, assertEditable } from "../members/teamfile/mod.ts";
import { command } from "../words.ts";
import { commitAccess } from "../members/worktree/mod.ts";
import { systemPrompt } from "./briefing.ts";
import type { PreparedTurn, TurnRequest } from "./request.ts";
import { findSecretFiles, refusePlantedSettings } from "./sandbox/mod.ts";
import { changedModelNotice, refuseChangedProvider, staleFolderHint } from "./session_changes.ts";

/** Checks all that can be checked before anything is stored or paid for. */
export async function prepareTurn(claim: Claim, request: TurnRequest): Promise<PreparedTurn> {
  const { session: choice = "existing", maxAccess = "full" } = request;
  const { caller, member } = claim;
  const { store } = caller.runtime;
  const file = shortPath(member.team, caller.cwd);
  refuseBrokenLine(claim, file);
  refuseOtherCheckout(caller, claim);
  const loaded = await loadProvider(member.line.provider);
  const { id, stored } = chooseSession(claim, choice);

  const asked = grantAskedBy(member);
  const restorable = asked.worktree && worktreeAround(store, asked.dir) !== undefined;
  const refresh = command("refresh", addressOf(member, caller.cwd));
  if (!isFolder(asked.dir) && !(restorable && id === undefined)) {
    throw new LmctlError("invalid", `${member.alias}'s sessiondir doesn't exist: ${asked.dir}`, {
      hint: restorable
        ? `${refresh} checks its branch out again`
        : asked.worktree && member.madeFrom && !member.standIn
        ? `a task's worktree is removed when it lands; ${command("task", "add")} starts new work`
        : staleFolderHint(claim, asked.dir) ??
          `create the folder, or change sessiondir= in ${file}`,
    });
  }
  const { grant: granted, recorded } = grantFor(caller, claim);
  const access = lowerAccess(granted.access, maxAccess);
  const setup = await providerSetup(caller.runtime.settings, loaded.provider, granted);
  if (isForTask(claim)) {
    setup.env = { ...withoutForgeLogin(granted.expose?.map(parseExposeItem) ?? []), ...setup.env };
  }
  const grant = { ...granted, access, dir: await folderFor(claim, granted, id === undefined) };
  const lent = access !== granted.access ||
    (!recorded && !isOperator(caller) && caller.turn?.grant.access !== "full");
  refuseUnenforced(member.alias, loaded.provider, { grant, lent });
  if (!recorded && !isOperator(caller) && caller.runtime.settings.sandbox) {
    const limit = grantOfCaller(caller);
    refuseLooserProvider(member.alias, loaded.provider, { grant, limit });
    refusePlantedSettings(
      member.alias,
      (member.madeFrom ? grantAskedBy(member.madeFrom) : granted).dir,
      limit,
    );
  }
  const unconfirmed = granted.access !== asked.access || grant.allow.length < asked.allow.length ||
    (["mcp", "expose", "unconfined"] as const).some((key) =>
      grant[key]?.length !== asked[key]?.length
    );
  const notice = `${member.alias} runs at access=${grant.access}, within its caller's grant: ` +
    `${confirmCommand(caller, claim.team)} confirms its own`;
  const notices = unconfirmed ? [notice] : [];
  const displaced = claim.kind === "seed" && await displacedLogin(loaded.provider, setup.env);
  // These warnings are a set, so a team of many members gets this one once.
  if (displaced) caller.runtime.warnings.add(displaced);
  const around = worktreeAround(store, grant.dir);
  const worktree = around && await (await import("./in_worktree.ts")).openWorktree(store, around);
  if (grant.worktree && !around) {
    notices.push(`${member.alias}'s session isn't in a worktree yet: ${refresh} moves it to one`);
  }
  if (claim.kind === "terminal" && !loaded.provider.interactive) {
    const why = `${loaded.provider.name} has no interactive interface to open`;
    throw new LmctlError("invalid", why, { hint: "use `lmctl chat` and `lmctl tail --watch`" });
  }
  if (id === undefined && !member.madeFrom && !member.local) assertEditable(member.team);
  const changedModel = id && changedModelNotice(claim);
  if (changedModel) notices.push(changedModel);
  const session = id === undefined ? id : { id, dir: grant.dir, memo: stored?.memo ?? undefined };
  const entered = worktree &&
    await (await import("./in_worktree.ts")).enterWorktree(worktree, grant);
  const payer = payerFor(caller, member, recorded);
  // At `full` only its check is confined, and keeps nothing from the member.
  const isInUsersFolder = !worktree && caller.runtime.settings.sandbox && access !== "full";
  const secretFiles = isInUsersFolder
    ? await findSecretFiles(grant, homeFolder("sandbox", "hidden"))
    : undefined;
  // Such a sandbox can only deny a file, and git stops at a config that it may not read.
  const denies = loaded.provider.ownSandbox || Deno.build.os === "darwin";
  if (denies && secretFiles?.some((path) => path.endsWith("/config"))) {
    notices.push(
      `${member.alias} can't run git, since .git/config has a login and so is hidden: ` +
        "move that to a credential helper, or give the member worktree=yes",
    );
  }
  return {
    claim,
    loaded,
    grant,
    payer,
    session,
    stored,
    notices,
    confirmed: recorded,
    ...setup,
    worktree,
    ...entered,
    secretFiles,
  };
}

/** Whether a turn is a task's own, or its review, or one that those have asked for. */
function isForTask({ caller: { runtime: { store }, turn }, member }: Claim): boolean {
  return Boolean(
    sideSessionRow(store, member.id)?.taskId ?? (turn && turnById(store, turn.id)?.taskId),
  );
}

/** What a provider is asked for in a turn, but for the text and the routes to the supervisor. */
export function providerSettings(
  { claim, grant, loaded, servers, worktree }: PreparedTurn,
  request: TurnRequest,
): Omit<Turn, "text" | "mcp" | "teamCommands"> {
  const commits = commitAccess(grant, worktree);
  const writable = [grant.memory ?? [], commits.writable, request.writable ?? []];
  return {
    dir: grant.dir,
    model: claim.member.line.model,
    effort: claim.member.line.effort,
    systemPrompt: request.systemPrompt ?? systemPrompt(claim),
    access: grant.access,
    allow: [...grant.allow, ...grant.unconfined ?? [], ...commits.allow],
    servers: servers.length > 0 ? servers : undefined,
    readable: request.readable,
    images: request.images,
    schema: loaded.provider.schema ? request.schema?.json : undefined,
    writable: writable.flat().filter(isFolder),
  };
}

/** The session to resume, with what the store knows of it. With no `id`, the turn starts one. */
function chooseSession(
  claim: Claim,
  choice: TurnRequest["session"],
): { id?: string; stored?: SessionRow } {
  const { caller, member } = claim;
  const { store } = caller.runtime;
  const { provider, sessionId: id } = member.line;
  const seed = command("seed", shortPath(member.team, caller.cwd));
  if (choice === "new" || (choice === "either" && id === undefined)) return {};
  if (id === undefined) {
    throw new LmctlError("not_seeded", `${member.alias} has no session yet`, {
      hint: `run ${seed}`,
    });
  }
  refuseChangedProvider(claim);
  const stored = sessionRow(store, provider, id);
  const [other] = stored ? [] : providersOfSession(store, id);
  if (!other) return { id, stored };
  throw new LmctlError(
    "session_not_found",
    `${member.alias}'s sessionid belongs to ${other}, but its provider is ${provider}`,
    { hint: `delete its sessionid=, then run ${seed}` },
  );
}

/** A session is tied to its folder, so only a new one moves into a worktree. */
async function folderFor({ caller, member }: Claim, grant: Grant, fresh: boolean): Promise<string> {
  if (!grant.worktree || !fresh || member.madeFrom) return grant.dir;
  const { ensureWorktree } = await import("./in_worktree.ts");
  return await ensureWorktree(caller, { ...member, dir: grant.dir }, grant);
}

/** Errors on other lines don't stop a member: a typo elsewhere mustn't halt a running team. */
function refuseBrokenLine({ team, member }: Claim, file: string): void {
  const problem = blockingError(team.file, member.line);
  if (!problem) return;
  throw new LmctlError("invalid", `${member.alias}'s line has an error: ${problem.message}`, {
    hint: `${command("lint", file)} shows where`,
  });
}

/**
 * A provider that can't enforce `edit` may still run at it, since lint has warned of that. But not
 * if the access is `lent` by a caller, who would then pass on more than it has.
 */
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

/** A member could hire a teammate on a CLI that leaves more unconfined, to act through that. */
function refuseLooserProvider(
  alias: string,
  { name, confines: { shell, files } = {} }: Provider,
  { grant, limit }: { grant: Grant; limit?: Grant },
): void {
  if (limit?.access === "full" || limit?.provider === grant.provider) return;
  if (shell && (grant.access === "read" ? files : files === true)) return;
  const why = `${alias}'s line isn't confirmed, and ${name} can't be kept to the sandbox`;
  throw new LmctlError("access_denied", why, {
    hint: "if that is meant, a person confirms the line with `lmctl seed`",
  });
}
