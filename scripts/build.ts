/**
 * Deno copies the whole program several times at every start. So whatever is big is built as a
 * separate part, which is read only when it is needed: each npm package, and a few source files.
 */
import { basename } from "node:path";
import { FILES } from "../cli/dashboard/files.ts";
import { DYNAMIC_IMPORT } from "./pieces.ts";
import { deno } from "./deno.ts";
import { type Graph, readGraph } from "./graph.ts";
import { licenceNotices } from "./notices.ts";

/** CommonJS, and the licences that must go with it. */
export interface Build {
  /** This alone isn't minified yet. */
  main: string;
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
  const bundled = await bundleOwnCode("cli/main.ts", externals);
  const main = patchImports(bundled, countDynamicImports(graph));
  const used = [...packages].filter((name) => main.includes(`("${name}")`));
  const path = minifyPackage(`npm:${PATH_PACKAGE}`);
  const parts = await Promise.all([
    ...used.map(async (name) => [name, await minifyPackage(name)] as const),
    ...SOURCE_PARTS.map(async (path) => [basename(path), await minifyOwnCode(path)] as const),
    [basename(PAGE_PART), `exports.FILES = new Map(${JSON.stringify([...FILES])});`] as const,
  ]);
  return {
    main,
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
  const count = code.match(DYNAMIC_IMPORT)?.length ?? 0;
  const patched = code.replace(DYNAMIC_IMPORT, "withBuiltIns($&)")
    .replaceAll('import("npm:', 'importPart("npm:')
    .replaceAll('require("npm:', 'loadPart("npm:')
    .replace(/\brequire\("\.[^"]*\/([^"]+\.ts)"\)/g, 'lazyPart("$1")');
  const missed = patched.match(/\b(import|require)\(\W*(\.\.?\/|npm:)[^)]*\)/)?.[0];
  if (count >= expected && !missed) return patched;
  const found = missed ? `${missed} is left` : `only ${count} of ${expected} were found`;
  throw new Error(`Cannot patch the bundle's imports: ${found}. See scripts/build.ts`);
}

/** A source file with all that it imports, as minified CommonJS. */
export async function minifyOwnCode(entry: string): Promise<string> {
  return minify(await bundleOwnCode(entry, []), "cjs");
}

/**
 * The minifier in Deno 2.9 turns `using file = open(); file.write()` into `open().write()`, which
 * never closes the file. It does that only to a name that is used once, so the code is first bundled
 * as it is, and each such name gets one more use, which the minifier then drops.
 */
async function bundleOwnCode(entry: string, externals: string[]): Promise<string> {
  const flags = externals.map((pattern) => `--external=${pattern}`);
  const plain = await deno(["bundle", "-q", "--format=cjs", ...flags, entry]);
  return plain.replace(/^ *(?:await )?using ([\w$]+) =/gm, "() => $1; $&")
    // Each module is named by its path, which would only take room.
    .replace(/(= __(?:esm|commonJS)\(\{\n {2}(?:async )?)"[^"]+"\(/g, "$1_(");
}

/** Given a package itself, Deno would bundle its command if it has one, and not its exports. */
async function minifyPackage(name: string): Promise<string> {
  const code = await minify(`export * as all from "${name}";`, "cjs");
  return `${code}\nmodule.exports = { ...module.exports.all, __esModule: true };`;
}

/** It takes in all that the code imports, but for paths that end in `.chunk`. */
export async function minify(code: string, format: "cjs" | "esm"): Promise<string> {
  const entry = Deno.makeTempFileSync({ suffix: ".js" });
  try {
    Deno.writeTextFileSync(entry, code);
    const flags = [`--format=${format}`, "--external=*.chunk"];
    return await deno(["bundle", "-q", "--minify", ...flags, entry]);
  } finally {
    Deno.removeSync(entry);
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
