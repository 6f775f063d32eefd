import { ACCESS_LEVELS } from "../../grammar/keys.ts";
import type { Provider } from "../../providers/contract.ts";
import { LmctlError, reasonOf } from "../error.ts";
import { NAME_RULE, PLUGIN_NAME } from "../settings/mod.ts";
import { settlesWithin } from "../time.ts";

type Rule = [expected: string, holds: (value: unknown) => boolean];

const API_VERSION = 1;
const LOAD_MS = 30_000;

const FUNCTION: Rule = ["a function", (value) => typeof value === "function"];
const TEXT: Rule = ["text", (value) => typeof value === "string"];
const SWITCH: Rule = ["true or false", (value) => typeof value === "boolean"];
const TEXTS: Rule = ["a list of texts", (value) => Array.isArray(value) && value.every(TEXT[1])];
const LEVELS: Rule = [
  `a list of ${ACCESS_LEVELS.join(", ")}`,
  (value) => Array.isArray(value) && value.every((level) => ACCESS_LEVELS.includes(level)),
];

const REQUIRED: Record<string, Rule> = {
  apiVersion: [String(API_VERSION), (value) => value === API_VERSION],
  name: [NAME_RULE, (value) => typeof value === "string" && PLUGIN_NAME.test(value)],
  launch: FUNCTION,
  resume: FUNCTION,
  observeModel: FUNCTION,
};

const OPTIONAL: Record<string, Rule> = {
  // A relative path would run whatever a member's folder has under that name.
  "command": [
    "a program's name or absolute path, with no arguments",
    (value) => typeof value === "string" && /^(\w[\w.+@-]*|\/\P{Cc}+)$/u.test(value),
  ],
  "interactive": FUNCTION,
  "transcript": FUNCTION,
  "listSessions": FUNCTION,
  "models": ["an object", (value) => isObject(value) && !Array.isArray(value)],
  "models.vendors": TEXTS,
  "models.names": TEXTS,
  "models.anyVendor": SWITCH,
  "models.customEndpoint": FUNCTION,
  "efforts": ['a list of texts, or "any"', (value) => value === "any" || TEXTS[1](value)],
  "access": LEVELS,
  "allow": SWITCH,
  "delegation": LEVELS,
  "usage": SWITCH,
  "installHint": TEXT,
  "loginHint": TEXT,
  "testedVersion": TEXT,
  "caution": TEXT,
};

/** Runs a plugin's module and checks its default export. `label` names it in an error. */
export async function importProvider(path: string, label: string): Promise<Provider> {
  try {
    const loading = import(`file://${path.split("/").map(encodeURIComponent).join("/")}`);
    if (!await settlesWithin(loading, LOAD_MS)) throw new Error("it didn't finish loading");
    const provider: unknown = (await loading).default;
    assertProvider(provider);
    return provider;
  } catch (thrown) {
    throw new LmctlError("provider_error", `Plugin ${label} is broken: ${explain(thrown)}`);
  }
}

/** Deno's first line, with the place of a syntax error or the cure for a common mistake. */
function explain(thrown: unknown): string {
  const [reason, ...rest] = reasonOf(thrown).split("\n");
  if (reason.startsWith('Import "lmctl"')) return `${reason}; use \`import type\``;
  if (reason.startsWith('Module not found "file:')) {
    return `${reason.replace(/\.$/, "")}; for a plugin of several files, give its folder`;
  }
  const place = /\bat file:.*\/(.+:\d+:\d+)/.exec(rest.join("\n"))?.[1];
  return place ? `${reason} at ${place}` : reason;
}

function assertProvider(provider: unknown): asserts provider is Provider {
  if (!isObject(provider)) throw new Error("its default export must be an object");
  const version = field(provider, "apiVersion");
  if (typeof version === "number" && version > API_VERSION) {
    throw new Error(
      `it has apiVersion ${version}, but this lmctl knows ${API_VERSION}: update lmctl`,
    );
  }
  const given = Object.entries(OPTIONAL).filter(([path]) => field(provider, path) !== undefined);
  const problems = [...Object.entries(REQUIRED), ...given]
    .filter(([path, [, holds]]) => !holds(field(provider, path)))
    .map(([path, [expected]]) => `\`${path}\` must be ${expected}`);
  if (problems.length > 0) throw new Error(problems.join("; "));
}

function field(provider: unknown, path: string): unknown {
  return path.split(".")
    .reduce((value, key) => isObject(value) ? Reflect.get(value, key) : undefined, provider);
}

function isObject(value: unknown): value is object {
  return typeof value === "object" && value !== null;
}
