import { readDollars, readSwitch } from "../../grammar/values.ts";
import { ifExists, LmctlError, onDisk } from "../error.ts";
import { homePath } from "../platform/mod.ts";
import { excerpt } from "../words.ts";

/** What `config.toml` can set. The variable `LMCTL_<KEY>` overrides each key. */
export interface Settings {
  mailboxQueueEnabled: boolean;
  maxCallDepth: number;
  maxMailHops: number;
  dailyBudgetUsd?: number;
}

interface Form<T> {
  expected: string;
  read(text: string): T | undefined;
}

const SWITCH: Form<boolean> = { expected: "true or false", read: readSwitch };
const COUNT: Form<number> = {
  expected: "a whole number above 0",
  read: (text) => /^[1-9]\d*$/.test(text) ? Number(text) : undefined,
};
const AMOUNT: Form<number> = { expected: "an amount such as 12.50", read: readDollars };

/** Reads the settings, and refuses a value or a mistyped key rather than run without it. */
export async function readSettings(): Promise<Settings> {
  const path = homePath("config.toml");
  const file = await readToml(path);
  const keys: string[] = [];
  const get = <T>(key: string, form: Form<T>): T | undefined => {
    keys.push(key);
    const variable = `LMCTL_${key.toUpperCase()}`;
    const override = Deno.env.get(variable) || undefined;
    const typed = override ?? file.get(key);
    if (typed === undefined) return undefined;
    const text = typeof typed === "object" ? JSON.stringify(typed) : String(typed);
    const value = form.read(text.trim());
    if (value !== undefined) return value;
    const place = override ? variable : `${key} in ${path}`;
    const shown = typeof typed === "object" ? text : `"${text}"`;
    throw new LmctlError("invalid", `${place} is ${shown}, but must be ${form.expected}`);
  };
  const settings = {
    mailboxQueueEnabled: get("mailbox_queue_enabled", SWITCH) ?? false,
    maxCallDepth: get("max_call_depth", COUNT) ?? 8,
    maxMailHops: get("max_mail_hops", COUNT) ?? 32,
    dailyBudgetUsd: get("daily_budget_usd", AMOUNT),
  };
  const plain = [...file].filter(([, value]) => typeof value !== "object").map(([key]) => key);
  await refuseNearMisses(path, plain, keys);
  return settings;
}

/** The file's values by key, a key under a `[table]` as `table.key`. */
async function readToml(path: string): Promise<Map<string, unknown>> {
  const bytes = onDisk(`read ${path}`, () => ifExists(() => Deno.readFileSync(path)));
  if (!bytes) return new Map();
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
    // Pasted text brings no-break spaces, which TOML refuses in a message that can't show them.
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes).replaceAll("\u00A0", " ");
  } catch {
    throw new LmctlError("invalid", `Cannot read ${path}: it isn't UTF-8 text`);
  }
}

/** A table is kept beside its keys, so that one with a setting's name is seen. */
function flatten(key: string, value: unknown): [string, unknown][] {
  if (typeof value !== "object" || !value || Array.isArray(value)) return [[key, value]];
  const inner = Object.entries(value).flatMap(([name, item]) => flatten(`${key}.${name}`, item));
  return [...inner, [key, value]];
}

/** Another program of the same name may keep keys in this file, so only near misses are errors. */
async function refuseNearMisses(path: string, typed: string[], known: string[]): Promise<void> {
  for (const key of typed.filter((key) => !known.includes(key))) {
    const { closest } = await import("../../grammar/suggest.ts");
    const meant = closest(key.slice(key.lastIndexOf(".") + 1), known) ??
      known.find((setting) => seemsMeantAs(key, setting));
    if (!meant) continue;
    throw new LmctlError("invalid", `Unknown setting "${key}" in ${path}`, {
      hint: `did you mean "${meant}"${key.includes(".") ? ", above any [table] line" : ""}?`,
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
