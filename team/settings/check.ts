import * as v from "npm:valibot@1.6.0";
import { parseDuration } from "../../grammar/duration.ts";
import { closest } from "../../grammar/suggest.ts";
import { readDollars, readSwitch } from "../../grammar/values.ts";
import { LmctlError } from "../error.ts";
import { excerpt } from "../words.ts";
import { KEYS, overrideOf } from "./keys.ts";

// A value is checked as text, so that the file and a variable accept the same spellings.
const TEXT = v.pipe(v.unknown(), v.transform((value) => asText(value).trim()));
const COUNT = v.pipe(TEXT, v.regex(/^[1-9]\d*$/, "a whole number above 0"), v.transform(Number));
const SETTINGS = v.partial(v.object(
  {
    mailbox_queue_enabled: v.pipe(TEXT, v.transform(readSwitch), v.boolean("true or false")),
    max_call_depth: COUNT,
    max_mail_hops: COUNT,
    daily_budget_usd: v.pipe(TEXT, v.transform(readDollars), v.number("an amount such as 12.50")),
    notify: v.pipe(v.string("a shell command, in quotes"), v.trim()),
    keep_warm: v.pipe(TEXT, v.transform(parseDuration), v.number('a duration such as "5m", or 0')),
    max_warm: v.pipe(TEXT, v.regex(/^\d+$/, "a whole number"), v.transform(Number)),
  } satisfies Record<typeof KEYS[number], v.GenericSchema>,
));

/** The values that the variables and the file give. `bytes` is absent if there is no file. */
export async function checkSettings(
  path: string,
  bytes?: Uint8Array,
): Promise<v.InferOutput<typeof SETTINGS>> {
  const file = bytes ? await parseToml(bytes, path) : new Map<string, unknown>();
  const typed = Object.fromEntries(KEYS.map((key) => [key, overrideOf(key) ?? file.get(key)]));
  const result = v.safeParse(SETTINGS, typed);
  if (!result.success) {
    const [issue] = result.issues;
    const key = v.getDotPath(issue) ?? "";
    const place = overrideOf(key) ? `LMCTL_${key.toUpperCase()}` : `${key} in ${path}`;
    const shown = typeof typed[key] === "object" ? asText(typed[key]) : `"${typed[key]}"`;
    throw new LmctlError("invalid", `${place} is ${shown}, but must be ${issue.message}`);
  }
  for (const [key, value] of file) if (typeof value !== "object") refuseNearMiss(key, path);
  return result.output;
}

function asText(value: unknown): string {
  return typeof value === "object" ? JSON.stringify(value) : String(value);
}

/** The file's values by key, a key under a `[table]` as `table.key`. */
async function parseToml(bytes: Uint8Array, path: string): Promise<Map<string, unknown>> {
  const text = decode(bytes, path);
  const { parse, TomlError } = await import("npm:smol-toml@1.9.1");
  try {
    return new Map(Object.entries(parse(text)).flatMap(([key, value]) => flatten(key, value)));
  } catch (thrown) {
    if (!(thrown instanceof TomlError)) throw thrown;
    // The rest of its message quotes the lines nearby, where another program may keep a secret.
    const [reason] = thrown.message.replace("Invalid TOML document: ", "").split("\n");
    const line = excerpt(text.split("\n")[thrown.line - 1].trim(), 70);
    throw new LmctlError("invalid", `Cannot read ${path}:${thrown.line}: ${reason}: ${line}`, {
      hint: "it is TOML, as in `daily_budget_usd = 2.50` or `mailbox_queue_enabled = true`",
    });
  }
}

function decode(bytes: Uint8Array, path: string): string {
  try {
    // Pasted text often has no-break spaces. TOML refuses them, and the user couldn't see why.
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes).replaceAll("\u00A0", " ");
  } catch {
    throw new LmctlError("invalid", `Cannot read ${path}: it isn't UTF-8 text`);
  }
}

/** A table is listed as well as its keys, so that a table named like a setting is refused. */
function flatten(key: string, value: unknown): [string, unknown][] {
  if (typeof value !== "object" || !value || Array.isArray(value)) return [[key, value]];
  const inner = Object.entries(value).flatMap(([name, item]) => flatten(`${key}.${name}`, item));
  return [...inner, [key, value]];
}

/** Another program of the same name may keep keys in this file, so only near misses are errors. */
function refuseNearMiss(key: string, path: string): void {
  if (key in SETTINGS.entries) return;
  const meant = closest(key.slice(key.lastIndexOf(".") + 1), KEYS) ??
    KEYS.find((setting) => seemsMeantAs(key, setting));
  if (!meant) return;
  throw new LmctlError("invalid", `Unknown setting "${key}" in ${path}`, {
    hint: `did you mean "${meant}"${key.includes(".") ? ", above any [table] line" : ""}?`,
  });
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
