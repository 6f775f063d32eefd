import * as v from "npm:valibot@1.6.0";
import { ACCESS_LEVELS } from "../../../grammar/keys.ts";
import type { Provider } from "../../../providers/contract.ts";
import { LmctlError, reasonOf } from "../../error.ts";
import { isObject } from "../../json.ts";
import { NAME_RULE, PLUGIN_NAME } from "../../base/settings/mod.ts";
import { settlesWithin } from "../../time.ts";

const API_VERSION = 1;
const LOAD_MS = 30_000;

// Each message completes the sentence "`key` must be …".
const FUNCTION = v.function("a function");
const TEXT = v.string("text");
const SWITCH = v.boolean("true or false");
const TEXTS = v.message(v.array(v.string()), "a list of texts");
const LEVELS = v.message(
  v.array(v.picklist(ACCESS_LEVELS)),
  `a list of ${ACCESS_LEVELS.join(", ")}`,
);

const REQUIRED = {
  apiVersion: v.literal(API_VERSION, String(API_VERSION)),
  name: v.message(v.pipe(v.string(), v.regex(PLUGIN_NAME)), NAME_RULE),
  launch: FUNCTION,
  resume: FUNCTION,
  observeModel: FUNCTION,
};

const OPTIONAL = v.partial(v.object({
  // A relative path would run whatever a member's folder has under that name.
  command: v.message(
    v.pipe(v.string(), v.regex(/^(\w[\w.+@-]*|\/\P{Cc}+)$/u)),
    "a program's name or absolute path, with no arguments",
  ),
  interactive: FUNCTION,
  transcript: FUNCTION,
  requests: FUNCTION,
  listSessions: FUNCTION,
  models: v.pipe(
    v.custom(isObject, "an object"),
    v.partial(
      v.object({ vendors: TEXTS, names: TEXTS, anyVendor: SWITCH, customEndpoint: FUNCTION }),
    ),
  ),
  efforts: v.message(v.union([v.literal("any"), v.array(v.string())]), 'a list of texts, or "any"'),
  access: LEVELS,
  allow: SWITCH,
  confines: v.pipe(
    v.custom(isObject, "an object"),
    v.partial(v.object({ shell: switchOr("withheld"), files: switchOr("reads") })),
  ),
  ownSandbox: SWITCH,
  delegation: LEVELS,
  usage: SWITCH,
  installHint: TEXT,
  loginHint: TEXT,
  testedVersion: TEXT,
  caution: TEXT,
}));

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

function switchOr(word: string): v.GenericSchema {
  return v.message(v.union([v.boolean(), v.literal(word)]), `true, false or "${word}"`);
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
  const version = provider.apiVersion;
  if (typeof version === "number" && version > API_VERSION) {
    throw new Error(
      `it has apiVersion ${version}, but this lmctl knows ${API_VERSION}: update lmctl`,
    );
  }
  // A missing key is checked as `undefined`, so that its message says what it must be.
  const issues = [
    ...Object.entries(REQUIRED).flatMap(([key, schema]) =>
      v.safeParse(v.object({ [key]: schema }), { [key]: provider[key] }).issues ?? []
    ),
    ...v.safeParse(OPTIONAL, provider).issues ?? [],
  ];
  const problems = issues.map((issue) =>
    `\`${v.getDotPath(issue)?.replace(/\.\d+$/, "")}\` must be ${issue.message}`
  );
  if (problems.length > 0) throw new Error([...new Set(problems)].join("; "));
}
