import { LmctlError } from "../error.ts";
import { shortPath } from "../platform/mod.ts";
import type { Caller } from "../runtime/mod.ts";
import { type Linted, lintTeamfile } from "../teamfile/mod.ts";
import { count } from "../words.ts";
import { planSeed, type Seeded, seedMember, type SeedPlan, type SessionOptions } from "./seed.ts";

export interface SeedRequest extends SessionOptions {
  path: string;
  /** Default: every member. */
  aliases?: readonly string[];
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
  const { path, aliases = [] } = request;
  const linted = await lintTeamfile(path);
  request.linted?.(linted);
  const errors = linted.diagnostics.filter(({ severity }) => severity === "error").length;
  if (errors > 0) {
    const name = shortPath(path, caller.cwd);
    throw new LmctlError("invalid", `Nothing was seeded: ${name} has ${count(errors, "error")}`);
  }
  const plan = planSeed(caller, path, aliases);
  request.planned?.(plan);
  const seeded = await Promise.all(plan.pending.map(async (member) => {
    const result = await seedMember(caller, member, request);
    request.seeded?.(result);
    return result;
  }));
  return { seeded, grants: plan.grants };
}
