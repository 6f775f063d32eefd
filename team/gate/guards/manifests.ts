/** Files that say how tests are run among much else, such as dependencies, which may change freely. */
import { isDeepStrictEqual } from "node:util";
import { isObject, type JsonObject } from "../../json.ts";

/**
 * Gives the candidate's text with the test sections as the base has them, or undefined if those
 * are the same. A file that one side lacks has an empty text. `programs` are those of the check.
 */
type Restore = (
  texts: { base: string; candidate: string },
  programs: ReadonlySet<string>,
) => Promise<string | undefined> | string | undefined;

interface Format {
  parse(text: string): unknown;
  write(values: JsonObject): string;
}

const PYTHON_TOOLS = "pytest coverage tox nox poe taskipy pdm.scripts hatch.envs";

const MANIFESTS: [RegExp, Restore][] = [
  [
    /package\.json/,
    keys(json, "scripts config wireit jest mocha ava tap c8 nyc jasmine workspaces"),
  ],
  [/deno\.jsonc?/, keys(json, "tasks test exclude workspace")],
  [/composer\.json/, keys(json, "scripts")],
  [
    /pyproject\.toml/,
    keys(toml, `${PYTHON_TOOLS.replace(/\S+/g, "tool.$&")} project.entry-points.pytest11`),
  ],
  [
    /Cargo\.toml/,
    keys(
      toml,
      "test lib.test lib.doctest lib.harness package.autotests profile.test workspace.members workspace.default-members workspace.exclude",
    ),
  ],
  [/\.cargo\/config(\.toml)?/, keys(toml, "alias target env")],
  [
    /setup\.cfg/,
    parts(
      /^\[(tool:pytest|coverage:\w+|tox:tox|testenv.*|aliases|flake8|mypy.*)\].*(\n(?!\[).*)*/gm,
    ),
  ],
  [
    /\.npmrc/,
    parts(/^[ \t]*(script-shell|node-options|ignore-scripts|if-present|workspaces?)\b.*/gm),
  ],
  [/\.yarnrc(\.yml)?/, parts(/^(script-shell|yarn-path|yarnPath)\b.*/gm)],
  [/pnpm-workspace\.yaml/, parts(/^(scriptShell|nodeOptions|shellEmulator):.*/gm)],
  [/vite\.config\.\w+/, whole(/^([ \t]*)test:\s*\{(.*\},?$|[^]*?^\1\})/gm)],
  [
    /pom\.xml/,
    whole(
      /maven-(surefire|failsafe)-plugin[^]*?<\/plugin>|<(skipTests|skipITs|maven\.test\.[\w.]+)>.*/g,
    ),
  ],
  [
    /build\.gradle(\.kts)?/,
    whole(
      /^([ \t]*)(tasks\b.*[Tt]est\b.*|test\s*)\{(.*\}$|[^]*?^\1\})|^.*\btest\.(enabled|ignoreFailures|onlyIf).*/gm,
    ),
  ],
  [
    /CMakeLists\.txt/,
    whole(/\b(add_test|enable_testing|set_tests_properties|\w+_discover_tests)\s*\([^)]*\)/gi),
  ],
  [/mix\.exs/, whole(/^\s*test(_paths|_pattern)?:.*/gm)],
];

/** These list the packages whose tests run. A longer list still runs all the old ones. */
const MAY_GROW = /^(workspaces?|workspace\.(default-)?members)$/;

/** How to put back a file's test sections, if it is a manifest. */
export function manifestAt(path: string): Restore | undefined {
  return MANIFESTS.find(([name]) => new RegExp(`(^|/)${name.source}$`).test(path))?.[1];
}

/** For a format with nested keys. A linter's table counts too if the check runs that linter. */
function keys(load: () => Promise<Format>, names: string): Restore {
  return async (texts, programs) => {
    const { parse, write } = await load();
    const [base, candidate] = [texts.base, texts.candidate].map((text) => read(text, parse));
    if (!base || !candidate) return texts.base;
    const linters = [...programs].filter((name) => /^(ruff|mypy|pylint|pyright|black)$/.test(name));
    const changed = [...names.split(" "), ...linters.map((name) => `tool.${name}`)]
      .filter((name) => !isKept(name, valueAt(base, name), valueAt(candidate, name)));
    for (const name of changed) setValue(candidate, name.split("."), valueAt(base, name));
    if (changed.length === 0) return undefined;
    return isDeepStrictEqual(base, candidate) ? texts.base : write(candidate);
  };
}

/** For a format whose lines or sections can stand in any order. */
function parts(pattern: RegExp): Restore {
  return ({ base, candidate }) => {
    if (partsOf(base, pattern) === partsOf(candidate, pattern)) return undefined;
    if (candidate.replace(pattern, "").trim() === base.replace(pattern, "").trim()) return base;
    return `${candidate.replace(pattern, "")}\n${partsOf(base, pattern)}\n`;
  };
}

/** For a program, which can't be taken apart safely. If its test parts differ, all of it goes back. */
function whole(pattern: RegExp): Restore {
  return ({ base, candidate }) =>
    partsOf(base, pattern) === partsOf(candidate, pattern) ? undefined : base;
}

function partsOf(text: string, pattern: RegExp): string {
  return (text.replaceAll("\r", "").match(pattern) ?? []).map((part) => part.trim()).join("\n");
}

async function json(): Promise<Format> {
  const { parse } = await import("npm:jsonc-parser@3.3.1");
  return { parse, write: (values) => `${JSON.stringify(values, null, 2)}\n` };
}

async function toml(): Promise<Format> {
  const { parse, stringify } = await import("npm:smol-toml@1.9.1");
  // These options keep 1 and 1.0 apart.
  return {
    parse: (text) => parse(text, { integersAsBigInt: true }),
    write: (values) => stringify(values, { numbersAsFloat: true }),
  };
}

function read(text: string, parse: Format["parse"]): JsonObject | undefined {
  try {
    const values = text === "" ? {} : structuredClone(parse(text));
    return isObject(values) ? values : undefined;
  } catch {
    return undefined;
  }
}

function isKept(name: string, old: unknown, now: unknown): boolean {
  return MAY_GROW.test(name) && Array.isArray(old) && Array.isArray(now)
    ? old.every((item) => now.includes(item))
    : isDeepStrictEqual(old, now);
}

function valueAt(values: JsonObject, name: string): unknown {
  return name.split(".").reduce<unknown>((at, key) => isObject(at) ? at[key] : undefined, values);
}

function setValue(table: JsonObject, [key, ...rest]: string[], value: unknown): void {
  if (rest.length > 0) {
    const inner = isObject(table[key]) ? table[key] : {};
    setValue(inner, rest, value);
    value = Object.keys(inner).length > 0 ? inner : undefined;
  }
  if (value === undefined) delete table[key];
  else table[key] = value;
}
