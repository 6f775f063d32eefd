/**
 * lmctl as a library: read and check a teamfile, seed a team, run a turn, and the types of a
 * provider plugin. Results are plain data, and a failure is a result too: check it.
 *
 * @module
 */
import { parseTeamfile as parse } from "./grammar/parse.ts";
import { locator } from "./grammar/position.ts";
import type { Teamfile } from "./grammar/teamfile.ts";
import type { Access } from "./providers/contract.ts";
import { callOperation, type Failure, type Program, type Reply } from "./team/operations/mod.ts";

export type * from "./providers/contract.ts";
export type { Failure, Reply };

const ENTRY = new URL("./cli/main.ts", import.meta.url);

/**
 * The members of a team that a script starts still run `lmctl …` commands, and the script's
 * supervisor has to answer them. So it puts the program beside this file on their PATH, and loads
 * that same program's code for command lines when a member first makes such a call.
 */
const PROGRAM: Program = {
  entry: ENTRY.href,
  loadCommands: () => import(new URL("./delegation/server.ts", ENTRY).href),
};

/** What a `_MEMBER_` line says. A key that the line doesn't give is undefined. */
export interface Member {
  alias: string;
  /** Undefined for a line that points at another team. */
  provider?: string;
  model?: string;
  effort?: string;
  role?: string;
  access?: Access;
  sessionId?: string;
  /** Counted from 1. */
  line: number;
}

/** A problem in a teamfile. Lines and columns count from 1, and the end is exclusive. */
export interface Diagnostic {
  severity: "error" | "warning";
  code: string;
  message: string;
  line: number;
  column: number;
  endLine: number;
  endColumn: number;
}

/** Ways to end a turn early. */
export interface TurnOptions {
  /** Ends the turn and its processes, with `interrupted`. */
  signal?: AbortSignal;
  /** Ends a turn that takes longer, with `timeout`. */
  timeoutMs?: number;
}

/** The options of {@linkcode chat}. */
export interface ChatOptions extends TurnOptions {
  /** How long to wait for a busy member, or for a usage limit to lift. Default: not at all. */
  waitMs?: number;
  /** Starts no turn once all that the message sets off has cost so many dollars. */
  budgetUsd?: number;
}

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
  const { lintNamed } = await import("./team/teamfile/mod.ts");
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

/**
 * Sends a member (`FILE:ALIAS`) a message and runs its turn, as `lmctl chat` does. It resolves once
 * every call that the turn set off has ended. Only a member's own call can be `enqueued`.
 *
 * ```ts
 * import assert from "node:assert/strict";
 * import { chat, seed } from "lmctl";
 *
 * const team = "_MEMBER_ alias=Lead provider=mock\n_MEMBER_ alias=Coder provider=mock";
 * await Deno.writeTextFile("pair.lmctl", team);
 * await seed("pair.lmctl");
 * const result = await chat("pair.lmctl:Lead", "!ask Coder !say hello", { timeoutMs: 60_000 });
 * assert.equal(result.status === "ok" && result.replyText, "hello");
 * ```
 */
export function chat(
  member: string,
  text: string,
  { signal, timeoutMs, waitMs, budgetUsd }: ChatOptions = {},
): Promise<Reply | { status: "enqueued"; messageId: string } | Failure> {
  const request = { member, text, timeoutMs, waitMs, budgetUsd };
  return callOperation("chat", request, { program: PROGRAM, signal });
}

function withPositions(text: string, diagnostics: Teamfile["diagnostics"]): Diagnostic[] {
  const locate = locator(text);
  return diagnostics.map(({ severity, code, message, span }) => {
    const [{ line, column }, end] = [locate(span.start), locate(span.end)];
    return { severity, code, message, line, column, endLine: end.line, endColumn: end.column };
  });
}
