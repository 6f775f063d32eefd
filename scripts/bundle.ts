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
/** An import of the catalog, which is bundled apart. */
const CATALOG_IMPORT = /import\("[^"]*\/catalog\.ts"\)/g;

/** Bundles the program into `output`. */
export async function bundle(output: string): Promise<void> {
  const command = ["bundle", "-q", "--minify", "--format=cjs"];
  const [code, catalog, notices] = await Promise.all([
    deno([...command, "--external=*/providers/catalog.ts", "cli/main.ts"]),
    deno([...command, "providers/catalog.ts"]),
    licenceNotices(),
  ]);
  const lazy = code.replaceAll(DYNAMIC_IMPORT, "withBuiltIns(()=>")
    .replace(CATALOG_IMPORT, "importCatalog()");
  const build = `const LMCTL_BUILD = "${createHash("sha256").update(code).digest("hex")}";\n`;
  const comment = notices.replaceAll("©", "(c)").replace(/^/gm, "// ");
  Deno.mkdirSync(dirname(output), { recursive: true });
  const parts = [PRELUDE, build, catalogImporter(catalog), lazy, `\n${comment}\n`];
  Deno.writeTextFileSync(output, asAscii(parts.join("")));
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
 * Deno copies the whole file several times at every start, and the price catalog would be half of
 * it. Few commands need that, so it goes in compressed.
 */
function catalogImporter(code: string): string {
  return `let catalog;
const importCatalog = () => catalog ??= (async () => {
  const packed = new Blob([Uint8Array.fromBase64("${gzipSync(code).toString("base64")}")]);
  const code = await new Response(packed.stream().pipeThrough(new DecompressionStream("gzip"))).text();
  const module = {};
  new Function("module", code)(module);
  return module.exports;
})();
`;
}

if (import.meta.main) {
  await bundle(BUNDLE);
  console.log("dist/lmctl.js");
}
