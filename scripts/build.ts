/**
 * Deno copies the whole program several times at every start. So whatever is big is built as a
 * separate part, which is read only when it is needed: each npm package, and a few source files.
 */
import { basename } from "node:path";
import { FILES } from "../cli/dashboard/files.ts";
import { deno } from "./deno.ts";
import { type Graph, readGraph } from "./graph.ts";
import { licenceNotices } from "./notices.ts";

/** Minified CommonJS, and the licences that must go with it. */
export interface Build {
  main: string;
  /** The same program without its commands. It can print help, and serve MCP inside a turn. */
  slim: string;
  /** What takes the place of `node:path`. */
  path: string;
  /** By specifier, or by the name of a source file. */
  parts: Map<string, string>;
  notices: string;
}

/** These stay in the program: they are small, or the bundler keeps only a few of their functions. */
const SMALL_PACKAGES = /^npm:(valibot|fastest-levenshtein|ignore)@/;

/**
 * These are loaded when one of their exports is first used, even if they are imported statically.
 * A part has its own copy of all that it imports, so it must share no state or class with the rest.
 */
const SOURCE_PARTS = [
  "grammar/syntax.ts",
  "cli/output/unicode.ts",
  "team/base/git/match_globs.ts",
  "team/members/teamfile/plan_commands.ts",
  "providers/adapter/commented_json.ts",
];

/** This part holds what its module computes, so the page's compiler isn't shipped. */
const PAGE_PART = "cli/dashboard/files.ts";

/**
 * This takes the place of `node:path`, which Deno compiles at each start together with its Windows
 * half and `node:assert`. That takes half as long as an empty script. It is the same code for POSIX.
 */
const PATH_PACKAGE = "path-browserify@1.0.1";

export async function build(): Promise<Build> {
  const graph = await readGraph();
  const packages = new Set(importsOf(graph).filter((name) => name.startsWith("npm:")));
  const externals = [
    ...[...packages].filter((name) => !SMALL_PACKAGES.test(name)),
    ...[...SOURCE_PARTS, PAGE_PART].map((path) => patternFor(path, graph)),
  ];
  // This goes first: Deno fetches its bundler at first use, and two at once spoil each other's copy.
  const bundled = await minifyOwnCode("cli/main.ts", externals);
  const main = patchImports(bundled, countDynamicImports(graph));
  const used = [...packages].filter((name) => main.includes(`("${name}")`));
  const slim = minifyWithoutCommands(graph, externals).then((code) => patchImports(code, 1));
  const path = minifyPackage(`npm:${PATH_PACKAGE}`);
  const parts = await Promise.all([
    ...used.map(async (name) => [name, await minifyPackage(name)] as const),
    ...SOURCE_PARTS.map(async (path) => [basename(path), await minifyOwnCode(path)] as const),
    [basename(PAGE_PART), `exports.FILES = new Map(${JSON.stringify([...FILES])});`] as const,
  ]);
  return {
    main,
    slim: await slim,
    path: `const process = { cwd: Deno.cwd };${await path}`,
    parts: new Map(parts),
    notices: licenceNotices(graph, [PATH_PACKAGE]),
  };
}

/**
 * Sends dynamic imports and parts through the loader in bundle.ts, as Deno would otherwise try to
 * fetch the parts. This depends on how the bundler writes imports, so it throws if it finds
 * fewer than `expected` dynamic imports of bundled modules, or if an import of a part is left.
 */
export function patchImports(code: string, expected: number): string {
  const pieces = code.split("Promise.resolve().then(()=>");
  const patched = pieces.join("withBuiltIns(()=>").replaceAll('import("npm:', 'importPart("npm:')
    .replaceAll('require("npm:', 'loadPart("npm:')
    .replace(/\brequire\("\.[^"]*\/([^"]+\.ts)"\)/g, 'lazyPart("$1")');
  const missed = patched.match(/\b(import|require)\(\W*(\.\.?\/|npm:)[^)]*\)/)?.[0];
  if (pieces.length > expected && !missed) return patched;
  const found = missed
    ? `${missed} is left`
    : `only ${pieces.length - 1} of ${expected} were found`;
  throw new Error(`Cannot patch the bundle's imports: ${found}. See scripts/build.ts`);
}

/**
 * The minifier in Deno 2.9 turns `using file = open(); file.write()` into `open().write()`, which
 * never closes the file. It does that only to a name that is used once, so the code is first bundled
 * as it is, and each such name gets one more use, which the minifier then drops.
 */
export async function minifyOwnCode(
  entry: string,
  externals: string[] = [],
  firstFlags: string[] = [],
): Promise<string> {
  const flags = externals.map((pattern) => `--external=${pattern}`);
  const plain = await deno(["bundle", "-q", "--format=cjs", ...firstFlags, ...flags, entry]);
  const guarded = plain.replace(/^ *(?:await )?using ([\w$]+) =/gm, "() => $1; $&")
    // Each module is named by its path, which would only take room.
    .replace(/(= __(?:esm|commonJS)\(\{\n {2}(?:async )?)"[^"]+"\(/g, "$1_(");
  return minify(guarded, { suffix: ".js", flags });
}

/** Of all that the program loads on demand, this keeps only what `cli/route.ts` does. */
function minifyWithoutCommands({ modules }: Graph, externals: string[]): Promise<string> {
  const missing = new URL("left_out.ts", import.meta.url).href;
  const scopes = modules.filter(({ specifier }) => !specifier.endsWith("/cli/route.ts")).map((
    { specifier: from, dependencies = [] },
  ) => {
    const later = dependencies.filter(({ specifier, isDynamic }) =>
      isDynamic && specifier[0] === "."
    );
    return [
      from,
      Object.fromEntries(later.map(({ specifier }) => [new URL(specifier, from), missing])),
    ];
  });
  const map = JSON.stringify({ scopes: Object.fromEntries(scopes) });
  return withTemporaryFile(
    map,
    ".json",
    (path) => minifyOwnCode("cli/main.ts", externals, [`--import-map=${path}`]),
  );
}

/** Given a package itself, Deno would bundle its command if it has one, and not its exports. */
async function minifyPackage(name: string): Promise<string> {
  const code = await minify(`export * as all from "${name}";`, { suffix: ".mjs", flags: [] });
  return `${code}\nmodule.exports = { ...module.exports.all, __esModule: true };`;
}

function minify(
  code: string,
  { suffix, flags }: { suffix: string; flags: string[] },
): Promise<string> {
  return withTemporaryFile(
    code,
    suffix,
    (entry) => deno(["bundle", "-q", "--minify", "--format=cjs", ...flags, entry]),
  );
}

async function withTemporaryFile<T>(
  text: string,
  suffix: string,
  use: (path: string) => Promise<T>,
): Promise<T> {
  const path = Deno.makeTempFileSync({ suffix });
  try {
    Deno.writeTextFileSync(path, text);
    return await use(path);
  } finally {
    Deno.removeSync(path);
  }
}

function importsOf({ modules }: Graph): string[] {
  return modules.flatMap(({ dependencies = [] }) => dependencies.map(({ specifier }) => specifier));
}

/** A lower bound, since the graph lists a module's import of another only once. */
function countDynamicImports({ modules }: Graph): number {
  return modules.flatMap(({ dependencies = [] }) => dependencies)
    .filter(({ specifier, isDynamic }) => isDynamic && specifier.startsWith(".")).length;
}

/** The bundler matches imports as they are written, so a part is known by its file's name alone. */
function patternFor(path: string, { modules }: Graph): string {
  const named = modules.filter(({ specifier }) => basename(specifier) === basename(path));
  if (named.length === 1) return `*/${basename(path)}`;
  throw new Error(`Cannot build ${path} as a part: ${named.length} modules have its name`);
}
