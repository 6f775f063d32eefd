import * as v from "npm:valibot@1.6.0";
import { readNames } from "../../../grammar/account_values.ts";
import { parseDuration } from "../../../grammar/duration.ts";
import { closest } from "../../../grammar/suggest.ts";
import { readDollars, readSwitch } from "../../../grammar/values.ts";
import { LmctlError } from "../../error.ts";
import { KEYS, overrideOf } from "./keys.ts";
import type { SettingsTables } from "./setting_types.ts";
import { checkTables, TABLE_KEYS } from "./tables.ts";
import { isTable, readToml, type TomlFile } from "./toml.ts";

// A value is checked as text, so that the file and a variable accept the same spellings.
const TEXT = v.pipe(v.unknown(), v.transform((value) => asText(value).trim()));
const COUNT = v.pipe(TEXT, v.regex(/^[1-9]\d*$/, "a whole number above 0"), v.transform(Number));
const NAMES = 'names of runners, such as "lab" or "lab,local"';
const SETTINGS = v.partial(v.object(
  {
    mailbox_queue_enabled: v.pipe(TEXT, v.transform(readSwitch), v.boolean("true or false")),
    max_call_depth: COUNT,
    max_mail_hops: COUNT,
    daily_budget_usd: v.pipe(TEXT, v.transform(readDollars), v.number("an amount such as 12.50")),
    notify: v.pipe(v.string("a shell command, in quotes"), v.trim()),
    keep_warm: v.pipe(TEXT, v.transform(parseDuration), v.number('a duration such as "5m", or 0')),
    max_warm: v.pipe(TEXT, v.regex(/^\d+$/, "a whole number"), v.transform(Number)),
    sandbox: v.pipe(TEXT, v.transform(readSwitch), v.boolean("true or false")),
    runner: v.pipe(
      v.union([v.string(), v.array(v.string())], NAMES),
      v.transform((names) => readNames(String(names))),
      v.nonEmpty(NAMES),
    ),
  } satisfies Record<typeof KEYS[number], v.GenericSchema>,
));

/** The values that the variables and the file give. `bytes` is absent if there is no file. */
export async function checkSettings(
  path: string,
  bytes?: Uint8Array,
): Promise<v.InferOutput<typeof SETTINGS> & Partial<SettingsTables>> {
  const file = bytes && await readToml(path, bytes);
  if (file) refuseMisspeltTable(file);
  const placeOf = (key: string): string =>
    overrideOf(key) ? `LMCTL_${key.toUpperCase()}` : `${key} in ${file?.placeOf([key])}`;
  const typed = Object.fromEntries(KEYS.map((key) => [key, overrideOf(key) ?? file?.values[key]]));
  const result = v.safeParse(SETTINGS, typed);
  if (!result.success) {
    const [issue] = result.issues;
    const key = v.getDotPath(issue) ?? "";
    const shown = typeof typed[key] === "object" ? asText(typed[key]) : `"${typed[key]}"`;
    throw new LmctlError("invalid", `${placeOf(key)} is ${shown}, but must be ${issue.message}`);
  }
  if (file) { for (const key of keysIn(file.values)) refuseNearMiss(key, file); }
  const tables = file && checkTables(file);
  const runners = ["local", ...Object.keys(tables?.runners ?? {})];
  const unknown = result.output.runner?.find((name) => !runners.includes(name));
  if (unknown === undefined) return { ...result.output, ...tables };
  const meant = closest(unknown, runners);
  throw new LmctlError(
    "invalid",
    `${placeOf("runner")} names ${
      JSON.stringify(unknown)
    }, but no [runners.NAME] table has that name`,
    {
      hint: meant
        ? `did you mean "${meant}"?`
        : `add its table, or choose from ${runners.join(", ")}`,
    },
  );
}

function asText(value: unknown): string {
  return typeof value === "object" ? JSON.stringify(value) : String(value);
}

/** The path of each plain value, but for what belongs to an account, a server or a runner. */
function keysIn(value: unknown, key: string[] = []): string[][] {
  if (key.length === 3 && key[0] === "runners" && TABLE_KEYS.runners.includes(key[2])) return [];
  if (!isTable(value)) {
    return Array.isArray(value) && !/^runner$/i.test(key[key.length - 1]) ? [] : [key];
  }
  if (key.length > 2 && Object.hasOwn(TABLE_KEYS, key[0])) return [];
  return Object.entries(value).flatMap(([name, item]) => keysIn(item, [...key, name]));
}

/** Another program of the same name may keep keys in this file, so only near misses are errors. */
function refuseNearMiss(path: string[], file: TomlFile): void {
  const key = path.join(".");
  if (key in SETTINGS.entries) return;
  const meant = closest(key.slice(key.lastIndexOf(".") + 1), KEYS) ??
    KEYS.find((setting) => seemsMeantAs(key, setting));
  if (!meant) return;
  throw new LmctlError("invalid", `Unknown setting "${key}" in ${file.placeOf(path)}`, {
    hint: `did you mean "${meant}"${key.includes(".") ? ", above any [table] line" : ""}?`,
  });
}

/** A table such as `[account.work]` is refused if it also has the keys of the one that it is near. */
function refuseMisspeltTable(file: TomlFile): void {
  for (const [name, table] of Object.entries(file.values)) {
    if (Object.hasOwn(TABLE_KEYS, name) || !isTable(table)) continue;
    const meant = /^(mcp|pric)/i.test(name)
      ? (/^mcp/i.test(name) ? "mcp" : "prices")
      : closest(name, Object.keys(TABLE_KEYS));
    const keys = Object.values(table).filter(isTable).flatMap(Object.keys);
    if (!meant || !TABLE_KEYS[meant].some((key) => keys.includes(key))) continue;
    throw new LmctlError("invalid", `Unknown table [${name}] in ${file.placeOf([name])}`, {
      hint: `did you mean [${meant}.NAME]?`,
    });
  }
}

/** Whether a key has only words of a setting, as `daily_budget` or `LMCTL_MAX_CALL_DEPTH` has. */
function seemsMeantAs(key: string, setting: string): boolean {
  const words = key.replace(/^lmctl./i, "").split(/[-_. ]|(?<=[a-z])(?=[A-Z])/)
    .map((word) => word.toLowerCase());
  const own = setting.split("_");
  // A cap that is ignored costs money, so there one word is enough.
  if (words.includes("budget") && own.includes("budget")) {
    return words.every((word) => own.includes(word) || /^(max|limits?|cap|per|day)$/.test(word));
  }
  return words.length > 1 && words.every((word) => own.includes(word));
}
