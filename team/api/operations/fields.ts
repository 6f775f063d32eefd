/** Reads the fields of a script's request. Errors name the flag that does the same. */
import { MAX_ROUNDS } from "../../../grammar/values.ts";
import type { Json } from "../../../providers/contract.ts";
import { LmctlError } from "../../error.ts";
import { type Caller, isOperator } from "../../programs/runtime/mod.ts";
import type { CheckOptions } from "../../work/mod.ts";
import { FlagValues } from "../../base/settings/mod.ts";

/** What `Infinity` comes to, since the end of a wait is stored as a date. */
const LONGEST_ASK_MS = 365 * 24 * 60 * 60_000;

/** The field that does what each flag does. */
const FIELDS = {
  timeout: "timeoutMs",
  wait: "waitMs",
  ask: "askMs",
  budget: "budgetUsd",
  parallel: "parallel",
  rounds: "rounds",
  protect: "protect",
};

/** A request's fields, as the flags that a person would have typed. */
export class RequestFlags extends FlagValues<keyof typeof FIELDS> {
  readonly #request: Json;

  constructor(request: Json) {
    super();
    this.#request = request;
  }

  has(name: keyof typeof FIELDS): boolean {
    return this.#request.at(FIELDS[name]).value !== undefined;
  }

  text(name: keyof typeof FIELDS): string | undefined {
    if (!this.has(name)) return undefined;
    const { value } = this.#request.at(FIELDS[name]);
    if (!FIELDS[name].endsWith("Ms")) return String(value);
    return `${Math.min(Math.ceil(Number(value)), Number.MAX_SAFE_INTEGER)}ms`;
  }
}

export function textsIn(request: Json, name: string): string[] | undefined {
  const { value } = request.at(name);
  if (value === undefined) return undefined;
  if (Array.isArray(value)) return value.map(String);
  throw new LmctlError("usage", `${name} must be a list`);
}

export function checksIn(request: Json): CheckOptions {
  const flags = new RequestFlags(request);
  return {
    check: request.string("check")?.trim(),
    review: request.string("review")?.trim(),
    protect: flags.globs("protect"),
    rounds: flags.count("rounds", 1, MAX_ROUNDS),
  };
}

/** The caller, with a person expected if the request says so. Only an operator may say that. */
export function withAsk(caller: Caller, request: Json): Caller {
  const askMs = new RequestFlags(request).duration("ask");
  if (askMs === undefined) return caller;
  if (isOperator(caller)) return { ...caller, askMs: Math.min(askMs, LONGEST_ASK_MS) };
  throw new LmctlError("access_denied", "Only a person can give --ask");
}
