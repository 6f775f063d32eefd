/**
 * lmctl as a library: read and check a teamfile, seed a team, run a turn, and the types of a
 * provider plugin. Results are plain data, and a failure is a result too: check it.
 *
 * @module
 */
import { type Call, runForJson } from "./cli/library.ts";
import { parseTeamfile as parse } from "./grammar/parse.ts";
import { locator } from "./grammar/position.ts";
import type { Access, FailureKind, Json } from "./providers/contract.ts";
import { FAILURE_KINDS } from "./providers/events.ts";

export type * from "./providers/contract.ts";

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

/** A request or a turn that failed. The message says what to do next. */
export interface Failure {
  status: "error" | "busy";
  /** Undefined if no turn failed: the member is busy, or the request was wrong. */
  errorKind?: FailureKind;
  message: string;
}

/** A turn that the provider finished. What the provider doesn't tell is undefined. */
export interface Reply {
  status: "ok";
  /** For `lmctl mail read`. */
  messageId: string;
  replyText: string;
  model?: string;
  usage: { inputTokens?: number; outputTokens?: number; costUsd?: number; costEstimated: boolean };
  /** The tool calls that the provider refused. */
  denied: string[];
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
    diagnostics: diagnostics.map(({ severity, code, message, span }) => {
      const [{ line, column }, end] = [locate(span.start), locate(span.end)];
      return { severity, code, message, line, column, endLine: end.line, endColumn: end.column };
    }),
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
  const result = await run({ command: "lint", subject: path });
  const diagnostics = result.list("diagnostics").map((each): Diagnostic => ({
    severity: each.string("severity") === "warning" ? "warning" : "error",
    code: each.string("code") ?? "",
    message: each.string("message") ?? "",
    line: each.number("line") ?? 1,
    column: each.number("column") ?? 1,
    endLine: each.number("endLine") ?? 1,
    endColumn: each.number("endColumn") ?? 1,
  }));
  return { ok: result.boolean("ok") ?? false, diagnostics };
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
export async function seed(
  path: string,
  { signal, timeoutMs }: TurnOptions = {},
): Promise<{ status: "ok"; seeded: string[] } | Failure> {
  const flags = { timeout: duration(timeoutMs) };
  const result = await run({ command: "seed", subject: path, flags, signal });
  const members = result.list("members");
  if (result.boolean("ok")) {
    return { status: "ok", seeded: members.flatMap((each) => each.string("alias") ?? []) };
  }
  const failures = members.filter((each) => each.string("status") !== "ok").map(failureOf);
  if (failures.length === 0) return failureOf(result);
  return { ...failures[0], message: failures.map(({ message }) => message).join("\n") };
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
export async function chat(
  member: string,
  text: string,
  { signal, timeoutMs, waitMs, budgetUsd }: ChatOptions = {},
): Promise<Reply | { status: "enqueued"; messageId: string } | Failure> {
  const limits = { timeout: duration(timeoutMs), wait: duration(waitMs), budget: budgetUsd };
  const flags = { "prompt-file": "-", ...limits };
  const result = await run({ command: "chat", subject: member, flags, input: text, signal });
  const status = result.string("status");
  const messageId = result.string("message_id") ?? "";
  if (status === "enqueued") return { status, messageId };
  if (status !== "ok") return failureOf(result);
  const usage = {
    inputTokens: result.number("usage.inputTokens"),
    outputTokens: result.number("usage.outputTokens"),
    costUsd: result.number("usage.costUsd"),
    costEstimated: result.boolean("usage.costEstimated") ?? false,
  };
  const denied = result.list("denied").flatMap((each) => each.string() ?? []);
  const replyText = result.string("replyText") ?? "";
  return { status, messageId, replyText, model: result.string("model"), usage, denied };
}

function run(call: Call): Promise<Json> {
  return runForJson(call, new URL("./cli/main.ts", import.meta.url).href);
}

function failureOf(result: Json): Failure {
  return {
    status: result.string("status") === "busy" ? "busy" : "error",
    errorKind: FAILURE_KINDS.find((kind) => kind === result.string("errorKind")),
    message: result.string("message") ?? "",
  };
}

/** `Infinity` has no spelling as a duration. */
function duration(ms: number | undefined): string | undefined {
  return ms === undefined ? ms : `${Math.min(Math.ceil(ms), Number.MAX_SAFE_INTEGER)}ms`;
}
