/** Values as people type them, in a teamfile, a setting, a flag or a plan. */
import { parseDuration } from "./duration.ts";
import type { Member } from "./teamfile.ts";

export const ACCESS_LEVELS = ["read", "edit", "full"] as const;
export const SESSION_PLACES = ["file", "local"] as const;
export const MAX_ROUNDS = 100;

/** The keys that list the first words of commands. */
export type CommandsKey = "allow" | "unconfined";

/** A template's blank, such as `{{model}}`. */
export const PLACEHOLDER = /\{\{[^{}\r\n]*\}\}/;

export function readAccess(value: string): Member["access"] {
  return ACCESS_LEVELS.find((level) => level === value.trim().toLowerCase());
}

/** Takes no comma: `1,500` is one and a half to some people. */
export function readDollars(value: string): number | undefined {
  const digits = value.trim().match(/^\$?(\d{1,12}(?:\.\d*)?|\.\d+)(?:\$| ?usd)?$/i)?.[1];
  return digits === undefined ? undefined : Number(digits);
}

export function readSessionPlace(value: string): Member["session"] {
  return SESSION_PLACES.find((place) => place === value.trim().toLowerCase());
}

export function readSwitch(value: string): boolean | undefined {
  if (/^(yes|true|on|1)$/i.test(value.trim())) return true;
  return /^(no|false|off|0)$/i.test(value.trim()) ? false : undefined;
}

/** With a no-break space in it, a prefix would match no command. */
export function readCommands(value: string): string[] {
  return value.split(",").map((command) => command.replace(/\s+/g, " ").trim()).filter(Boolean);
}

/** A command pasted from a web page has no-break spaces, at which a shell doesn't split words. */
export function readShellCommand(value: string): string {
  return value.replace(/\p{Zs}/gu, " ").trim();
}

export function readRounds(value: string): number | undefined {
  const rounds = /^\d+$/.test(value.trim()) ? Number(value) : 0;
  return rounds >= 1 && rounds <= MAX_ROUNDS ? rounds : undefined;
}

/** A duration above zero, in whole milliseconds. */
export function readTimeout(value: string): number | undefined {
  // No real duration is this long, and a run of digits is slow to refuse.
  if (value.length > 40) return undefined;
  const ms = Math.round(parseDuration(value.replace(/\s+/g, " ")) ?? 0);
  return ms > 0 && Number.isSafeInteger(ms) ? ms : undefined;
}
