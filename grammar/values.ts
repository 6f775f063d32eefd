/** Values as people type them, in a teamfile, a setting, a flag or a plan. */
import { ACCESS_LEVELS } from "./keys.ts";
import type { Member } from "./teamfile.ts";

export function readAccess(value: string): Member["access"] {
  return ACCESS_LEVELS.find((level) => level === value.trim().toLowerCase());
}

/** Takes no comma: `1,500` is one and a half to some people. */
export function readDollars(value: string): number | undefined {
  const digits = value.trim().match(/^\$?(\d{1,12}(?:\.\d*)?|\.\d+)(?:\$| ?usd)?$/i)?.[1];
  return digits === undefined ? undefined : Number(digits);
}

export function readSwitch(value: string): boolean | undefined {
  if (/^(yes|true|on|1)$/i.test(value.trim())) return true;
  return /^(no|false|off|0)$/i.test(value.trim()) ? false : undefined;
}
