/** `deno task bundle`: writes all of lmctl into one file. */
import { createHash } from "node:crypto";
import { dirname, join } from "node:path";
import { gzipSync } from "node:zlib";
import { deno, ROOT } from "./deno.ts";
import { licenceNotices } from "./notices.ts";

export const BUNDLE: string = join(ROOT, "dist", "lmctl.js");

/**
 * An ES bundle would hoist every `node:` import to the top, where even `--version` pays for it.
 * As CommonJS they are `require` calls in the modules that need them, and this answers those.
 * A dynamic import waits for the built-ins that its modules asked for. One that is used before it
 * has arrived comes from `process`, at twice the cost.
 */
const PRELUDE = `export {};
const builtIns = {};
const arriving = {};
const require = (name) => {
  arriving[name] ??= (async () => builtIns[name] = (await import(name)).default)();
  return new Proxy({}, { get: (_, key) => (builtIns[name] ?? process.getBuiltinModule(name))[key] });
};
const withBuiltIns = async (load) => {
  const module = await Promise.resolve().then(load);
  await Promise.all(Object.values(arriving));
  return module;
};
`;

/** How the bundler begins what was a dynamic import. */
const DYNAMIC_IMPORT = "Promise.resolve().then(()=>";
/** These two import no other code of lmctl's, and are bundled apart. See `deferred`. */
const CATALOG_IMPORT = /import\("[^"]*\/catalog\.ts"\)/g;
const SYNTAX_IMPORT = /require\("[^"]*\/syntax\.ts"\)/g;

/** Bundles the program into `output`. */
export async function bundle(output: string): Promise<void> {
  const command = ["bundle", "-q", "--minify", "--format=cjs"];
  const apart = ["--external=*/catalog.ts", "--external=*/syntax.ts"];
  // Deno fetches its bundler at first use, and two that do so at once delete each other's copy.
  const main = await deno([...command, ...apart, "cli/main.ts"]);
  const [catalog, syntax, notices] = await Promise.all([
    deno([...command, "providers/catalog.ts"]),
    deno([...command, "grammar/syntax.ts"]),
    licenceNotices(),
  ]);
  const code = deferred(catalog, syntax) + main.replaceAll(DYNAMIC_IMPORT, "withBuiltIns(()=>")
    .replace(CATALOG_IMPORT, "importCatalog()").replace(SYNTAX_IMPORT, "lazySyntax");
  const build = `const LMCTL_BUILD = "${createHash("sha256").update(code).digest("hex")}";\n`;
  const comment = notices.replaceAll("©", "(c)").replace(/^/gm, "// ");
  Deno.mkdirSync(dirname(output), { recursive: true });
  Deno.writeTextFileSync(output, asAscii(`${PRELUDE}${build}${code}\n${comment}\n`));
}

/**
 * Deno hands an ASCII file to V8 as it is; one other character makes it decode all of it at every
 * start. The bundler escapes strings, but leaves regular expressions and raw templates.
 */
export function asAscii(code: string): string {
  const escaped = (unit: string): string =>
    `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  const wide = /[\x80-\uffff]/g;
  return code
    .replace(
      /String\.raw`(?:\\.|[^`\\])*`/gs,
      (raw) => raw.replace(wide, (unit) => `\${"${unit}"}`),
    )
    .replace(wide, escaped);
}

/**
 * What most commands can do without. Deno copies the whole file several times at every start, and
 * the price catalog would be half of it, so that goes in compressed. The parser, which a turn needs
 * only if its teamfile has changed, runs none of its code until it is first called.
 */
function deferred(catalog: string, syntax: string): string {
  return `const exportsOf = (run, module = {}) => (run(module), module.exports);
let catalog, syntax;
const importCatalog = () => catalog ??= (async () => {
  const packed = new Blob([Uint8Array.fromBase64("${gzipSync(catalog).toString("base64")}")]);
  const unpacked = new Response(packed.stream().pipeThrough(new DecompressionStream("gzip")));
  return exportsOf(new Function("module", await unpacked.text()));
})();
const loadSyntax = (module) => {${syntax}
};
const lazySyntax = new Proxy({}, { get: (_, key) => (syntax ??= exportsOf(loadSyntax))[key] });
`;
}

if (import.meta.main) {
  await bundle(BUNDLE);
  console.log("dist/lmctl.js");
}
