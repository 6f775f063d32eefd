import { basename, dirname } from "node:path";
import { LmctlError } from "../../error.ts";
import { git } from "../../base/git/mod.ts";
import { shortPath } from "../../base/platform/mod.ts";
import { type Caller, isOperator } from "../../programs/runtime/mod.ts";
import { markLocalMentioned } from "../../base/store/mod.ts";
import { type Linted, lintTeamfile, makeLocal, readTeamfile } from "../../members/teamfile/mod.ts";
import { command, count } from "../../words.ts";
import { planSeed, type Seeded, seedMember, type SeedPlan, type SessionOptions } from "./seed.ts";

export interface SeedRequest extends SessionOptions {
  path: string;
  /** By default every member is seeded. */
  aliases?: readonly string[];
  /** Whether to convert the file to `session=local` first. */
  local?: boolean;
  /** Whether only to confirm the grants, and to start no session. */
  grantsOnly?: boolean;
  noticed?(notice: string): void;
  /** Each of these is called as its step ends. */
  linted?(linted: Linted): void;
  planned?(plan: SeedPlan): void;
  seeded?(result: Seeded): void;
}

export interface SeededTeam extends Pick<SeedPlan, "grants"> {
  seeded: Seeded[];
}

/** Lints a team, then starts in parallel a session for each member that has none. */
export async function seedTeam(caller: Caller, request: SeedRequest): Promise<SeededTeam> {
  const { path } = request;
  if (request.grantsOnly && !isOperator(caller)) {
    throw new LmctlError("access_denied", "Only a person can confirm a grant", {
      hint: "say in your reply what is to be confirmed",
    });
  }
  if (request.local) await convert(caller, request);
  const linted = await lintTeamfile(path);
  const errors = errorsIn(linted);
  // In a file from another checkout, planning fails with the words of lint's warning.
  const plan = errors === 0 ? planSeed(caller, path, request) : undefined;
  request.linted?.(linted);
  if (!plan) {
    const name = shortPath(path, caller.cwd);
    throw new LmctlError("invalid", `Nothing was seeded: ${name} has ${count(errors, "error")}`);
  }
  if (plan.pending.some(({ local }) => !local)) await mentionLocal(caller, request);
  for (const notice of plan.notices) request.noticed?.(notice);
  request.planned?.(plan);
  const seeded = await Promise.all(plan.pending.map(async (member) => {
    const result = await seedMember(caller, member, request);
    request.seeded?.(result);
    return result;
  }));
  return { seeded, grants: plan.grants };
}

/** A file with errors is left as it is, for the seed to report. */
async function convert(caller: Caller, { path, noticed }: SeedRequest): Promise<void> {
  if (!isOperator(caller)) {
    throw new LmctlError("access_denied", "A member can't run `lmctl seed --local`", {
      hint: "ask the operator to do it",
    });
  }
  const linted = await lintTeamfile(path);
  if (errorsIn(linted) > 0) return;
  makeLocal(caller.runtime.store, path);
  if (readTeamfile(path).text === linted.text) return;
  noticed?.(`${shortPath(path, caller.cwd)} now has session=local, and is ready to commit`);
}

async function mentionLocal(caller: Caller, { path, noticed }: SeedRequest): Promise<void> {
  if (!noticed || !isOperator(caller)) return;
  const asked = ["--literal-pathspecs", "ls-files", "--error-unmatch", "--", basename(path)];
  const tracked = await git(dirname(path), asked).catch(() => undefined);
  if (!tracked?.ok || !markLocalMentioned(caller.runtime.store, path)) return;
  const file = shortPath(path, caller.cwd);
  noticed(
    `git tracks ${file}, and seed writes this checkout's ids and folders into it; ` +
      `${command("seed", "--local", file)} keeps them out`,
  );
}

function errorsIn({ diagnostics }: Linted): number {
  return diagnostics.filter(({ severity }) => severity === "error").length;
}
