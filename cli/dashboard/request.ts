import { LmctlError } from "../../team/error.ts";
import type { Caller } from "../../team/programs/runtime/mod.ts";

/** A request that has passed the guard. */
export interface PageRequest {
  caller: Caller;
  query: URLSearchParams;
  request: Request;
}

/** Reads one view as it is now, or gives undefined if it can't have changed. */
export type Feed = () => object | undefined | Promise<object | undefined>;

/** A parameter that a route can't do without. */
export function required(query: URLSearchParams, name: string): string {
  const value = query.get(name);
  if (value) return value;
  throw new LmctlError("usage", `The parameter "${name}" is missing`);
}

/** A parameter that is a whole number from 1 to `most`, if it is given. */
export function counted(query: URLSearchParams, name: string, most: number): number | undefined {
  const value = query.get(name);
  if (value === null) return undefined;
  if (/^[1-9]\d*$/.test(value) && Number(value) <= most) return Number(value);
  throw new LmctlError("usage", `"${name}" is "${value}", but must be from 1 to ${most}`);
}
