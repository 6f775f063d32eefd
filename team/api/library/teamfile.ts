import { parseTeamfile as parse } from "../../../grammar/parse.ts";
import {
  locator,
  type PlacedDiagnostic as Diagnostic,
  withPositions,
} from "../../../grammar/position.ts";
import type { Access } from "../../../providers/contract.ts";
import { callOperation, type Failure, type TurnOptions } from "../operations/mod.ts";
import { PROGRAM } from "./program.ts";

/** What a `_MEMBER_` line says. A key that the line doesn't give is undefined. */
export interface Member {
  alias: string;
  /** It is undefined for a line that points at another team. */
  provider?: string;
  model?: string;
  effort?: string;
  role?: string;
  access?: Access;
  sessionId?: string;
  /** Counted from 1. */
  line: number;
}

export type { Diagnostic };

/**
 * Reads a teamfile's text, with no I/O. Any text can be read: what is wrong with it is in
 * `diagnostics`, but for what takes a look at the providers or the disk.
 *
 * ```ts
 * import assert from "node:assert/strict";
 * import { parseTeamfile } from "lmctl";
 *
 * const { members, notes } = parseTeamfile("_MEMBER_ alias=Lead provider=claude\nShip it.");
 * assert.equal(members[0].provider, "claude");
 * assert.equal(notes, "Ship it.");
 * ```
 */
export function parseTeamfile(
  text: string,
): { members: Member[]; notes: string; diagnostics: Diagnostic[] } {
  const { members, notes, diagnostics } = parse(text);
  const locate = locator(text);
  return {
    members: members.map(({ alias, provider, model, effort, role, access, sessionId, span }) => {
      const { line } = locate(span.start);
      return {
        alias,
        provider: provider || undefined,
        model,
        effort,
        role,
        access,
        sessionId,
        line,
      };
    }),
    notes,
    diagnostics: withPositions(text, diagnostics),
  };
}

/**
 * Checks a teamfile as `lmctl lint` does. Warnings leave `ok` true.
 *
 * ```ts
 * import assert from "node:assert/strict";
 * import { lint } from "lmctl";
 *
 * await Deno.writeTextFile("typo.lmctl", "_MEMBER_ alias=Lead provider=cluade");
 * const { ok, diagnostics } = await lint("typo.lmctl");
 * assert.equal(ok, false);
 * assert.equal(diagnostics[0].code, "invalid-provider");
 * ```
 */
export async function lint(path: string): Promise<{ ok: boolean; diagnostics: Diagnostic[] }> {
  const { lintNamed } = await import("../../members/teamfile/mod.ts");
  const { text, diagnostics } = await lintNamed(Deno.cwd(), path);
  const ok = diagnostics.every(({ severity }) => severity !== "error");
  return { ok, diagnostics: withPositions(text, diagnostics) };
}

/**
 * Starts a session for each member that has none, as `lmctl seed` does. If any member fails, the
 * result is a failure that names each one; the others keep their sessions.
 *
 * ```ts
 * import assert from "node:assert/strict";
 * import { seed } from "lmctl";
 *
 * await Deno.writeTextFile("solo.lmctl", "_MEMBER_ alias=Lead provider=mock");
 * assert.deepEqual(await seed("solo.lmctl"), { status: "ok", seeded: ["Lead"] });
 * ```
 */
export function seed(
  path: string,
  { signal, timeoutMs }: TurnOptions = {},
): Promise<{ status: "ok"; seeded: string[] } | Failure> {
  return callOperation("seed", { path, timeoutMs }, { program: PROGRAM, signal });
}
