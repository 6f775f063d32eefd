/** Reads the fields of a script's request. Errors name the flag that does the same. */
import { globProblem } from "../../../grammar/globs.ts";
import { MAX_ROUNDS, readDollars } from "../../../grammar/values.ts";
import type { Json } from "../../../providers/contract.ts";
import { LmctlError } from "../../error.ts";
import { type Caller, isOperator } from "../../programs/runtime/mod.ts";
import type { CheckOptions } from "../../work/mod.ts";

/** What `Infinity` comes to, since the end of a wait is stored as a date. */
const LONGEST_ASK_MS = 365 * 24 * 60 * 60_000;

/** As with `--timeout`, 0 is no limit. */
export function timeoutIn(request: Json): number | undefined {
  const ms = durationIn(request, "timeout");
  return ms === 0 ? Infinity : ms;
}

export function durationIn(request: Json, name: string): number | undefined {
  const { value } = request.at(`${name}Ms`);
  if (value === undefined) return undefined;
  const ms = Math.min(Math.ceil(Number(value)), Number.MAX_SAFE_INTEGER);
  if (ms >= 0) return ms;
  throw new LmctlError("usage", `--${name} is "${ms}ms", but must be a duration of 0ms or more`);
}

export function budgetIn(request: Json): number | undefined {
  const { value } = request.at("budgetUsd");
  const usd = value === undefined ? undefined : readDollars(String(value));
  if (value === undefined || usd !== undefined) return usd;
  throw new LmctlError("usage", `--budget is "${value}", but must be an amount such as 2.50`);
}

export function countIn(request: Json, name: string, most: number = Infinity): number | undefined {
  const { value } = request.at(name);
  if (value === undefined) return undefined;
  const count = Number(value);
  if (Number.isInteger(count) && count >= 1 && count <= most) return count;
  const range = most === Infinity ? "from 1 up" : `from 1 to ${most}`;
  throw new LmctlError("usage", `--${name} is "${value}", but must be a whole number ${range}`);
}

export function textsIn(request: Json, name: string): string[] | undefined {
  const { value } = request.at(name);
  if (value === undefined) return undefined;
  if (Array.isArray(value)) return value.map(String);
  throw new LmctlError("usage", `${name} must be a list`);
}

export function checksIn(request: Json): CheckOptions {
  const protect = textsIn(request, "protect");
  const problem = protect?.map(globProblem).find(Boolean);
  if (problem) throw new LmctlError("usage", `--protect is wrong: ${problem}`);
  return {
    check: request.string("check")?.trim(),
    review: request.string("review")?.trim(),
    protect,
    rounds: countIn(request, "rounds", MAX_ROUNDS),
  };
}

/** The caller, with a person expected if the request says so. Only an operator may say that. */
export function withAsk(caller: Caller, request: Json): Caller {
  const askMs = durationIn(request, "ask");
  if (askMs === undefined) return caller;
  if (isOperator(caller)) return { ...caller, askMs: Math.min(askMs, LONGEST_ASK_MS) };
  throw new LmctlError("access_denied", "Only a person can give --ask");
}
