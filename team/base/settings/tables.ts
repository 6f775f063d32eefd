/** The tables of `config.toml`: prices, accounts, MCP servers and runners. No error shows a value. */
import * as v from "npm:valibot@1.6.0";
import { isAccountName, MCP_SERVER_NAME } from "../../../grammar/account_values.ts";
import { closest } from "../../../grammar/suggest.ts";
import { readDollars } from "../../../grammar/values.ts";
import { LmctlError } from "../../error.ts";
import { CLUSTER_KEYS, RUNNER, RUNNER_KEYS, RUNNER_NAME } from "./runner_tables.ts";
import type { SettingsTables } from "./setting_types.ts";
import { isTable, type TomlFile } from "./toml.ts";

/** The keys that each table's entries take. */
export const TABLE_KEYS: Record<string, readonly string[]> = {
  prices: ["input", "output", "cache_read", "cache_write"],
  accounts: ["env", "env_from", "unset"],
  mcp: ["command", "args", "env", "env_from"],
  runners: RUNNER_KEYS,
};

const DOLLARS = "dollars for a million tokens, such as 2.50";
const RATE = v.pipe(
  v.union([v.number(), v.pipe(v.string(), v.transform(readDollars))], DOLLARS),
  v.number(DOLLARS),
  v.finite(DOLLARS),
  v.minValue(0, DOLLARS),
);
const TEXT = v.pipe(v.string("text in quotes"), v.excludes("\0", "text without a NUL"));
const VARIABLE = v.pipe(
  v.string("the name of a variable, in quotes"),
  v.regex(/^[A-Za-z_]\w*$/, "the name of a variable, with no $"),
);
const CHANGED_VARIABLE = v.pipe(
  VARIABLE,
  v.regex(
    /^(?!LMCTL_|LD_|DYLD_|PWD$|PATH$)/,
    "a variable other than PATH, PWD, LMCTL_*, LD_* and DYLD_*",
  ),
);
const VALUE = v.union(
  [TEXT, v.pipe(v.union([v.pipe(v.number(), v.safeInteger()), v.boolean()]), v.transform(String))],
  "text in quotes",
);
const TABLE = v.custom<Record<string, unknown>>(isTable, "a table");
const ENVIRONMENT = {
  env: v.optional(v.pipe(TABLE, v.record(CHANGED_VARIABLE, VALUE)), {}),
  env_from: v.optional(v.pipe(TABLE, v.record(CHANGED_VARIABLE, VARIABLE)), {}),
};

const PRICE = v.strictObject({
  input: RATE,
  output: RATE,
  cache_read: v.optional(RATE),
  cache_write: v.optional(RATE),
});
const ACCOUNT = v.strictObject({
  ...ENVIRONMENT,
  unset: v.optional(v.array(CHANGED_VARIABLE, 'a list, such as ["A_KEY"]'), []),
});
const SERVER = v.strictObject({
  command: v.pipe(TEXT, v.trim(), v.nonEmpty("the name or path of a program")),
  args: v.optional(v.array(TEXT, 'a list, such as ["--port", "80"]'), []),
  ...ENVIRONMENT,
});
const ACCOUNT_KEY = v.pipe(
  v.string(),
  v.check(isAccountName, "named in one word, from a letter on"),
);
const SERVER_KEY = v.pipe(
  v.string(),
  v.regex(MCP_SERVER_NAME, "named in letters, digits, - and _"),
  v.notValue("lmctl", "named otherwise, since that is lmctl's own server"),
);
const TABLES = v.object({
  prices: v.optional(v.pipe(TABLE, v.record(v.string(), v.pipe(TABLE, PRICE))), {}),
  accounts: v.optional(v.pipe(TABLE, v.record(ACCOUNT_KEY, v.pipe(TABLE, ACCOUNT))), {}),
  mcp: v.optional(v.pipe(TABLE, v.record(SERVER_KEY, v.pipe(TABLE, SERVER))), {}),
  runners: v.optional(v.pipe(TABLE, v.record(RUNNER_NAME, v.pipe(TABLE, RUNNER))), {}),
});

export function checkTables(file: TomlFile): SettingsTables {
  const result = v.safeParse(TABLES, file.values);
  if (!result.success) {
    // A misspelt key is also a missing one, and the spelling is the better thing to hear of.
    throw tableError(file, result.issues.find(isUnknownKey) ?? result.issues[0]);
  }
  const { prices, accounts, mcp, runners } = result.output;
  return {
    prices: new Map(
      Object.entries(prices).map(([model, { input, output, cache_read, cache_write }]) => [
        model.trim().toLowerCase(),
        { input, output, cacheRead: cache_read ?? input, cacheWrite: cache_write ?? input },
      ]),
    ),
    accounts: new Map(Object.entries(accounts)),
    mcpServers: new Map(Object.entries(mcp)),
    runners: Object.assign(Object.create(null), runners),
  };
}

function isUnknownKey(issue: v.BaseIssue<unknown>): boolean {
  return issue.type === "strict_object" && issue.expected === "never";
}

function tableError(file: TomlFile, issue: v.BaseIssue<unknown>): LmctlError {
  const key = (issue.path ?? []).map((step) => step.key).filter((name) => typeof name === "string");
  const [table] = key;
  const name = key.map((part) => /^[\w-]+$/.test(part) ? part : JSON.stringify(part)).join(".");
  const isOfCluster = table === "runners" && key.length > 3;
  const keys = isOfCluster ? CLUSTER_KEYS : TABLE_KEYS[table];
  const takes = `${isOfCluster ? "kubernetes" : `[${table}.NAME]`} takes ${keys.join(", ")}`;
  if (isUnknownKey(issue)) {
    const meant = closest(key[key.length - 1], keys);
    const isDotted = table === "prices" && isTable(issue.path?.at(-1)?.value);
    const hint = meant ? `did you mean "${meant}"?` : takes;
    return new LmctlError("invalid", `Unknown setting ${name} in ${file.placeOf(key)}`, {
      hint: isDotted ? `a model's name needs quotes, as in [prices."model-5.5"]` : hint,
    });
  }
  if (issue.type === "strict_object") {
    return new LmctlError("invalid", `${name} is missing in ${file.placeOf(key.slice(0, -1))}`);
  }
  return new LmctlError("invalid", `${name} in ${file.placeOf(key)} must be ${issue.message}`, {
    hint: key.length < 3 ? takes : undefined,
  });
}
