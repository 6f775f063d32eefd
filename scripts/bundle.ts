/** `deno task bundle`: writes all of lmctl into one file. */
import { createHash } from "node:crypto";
import { dirname, join } from "node:path";
import { brotliCompressSync, constants } from "node:zlib";
import { replaceFile } from "../team/base/platform/replace_file.ts";
import { type Build, build, minify } from "./build.ts";
import { cutIntoChunks } from "./chunks.ts";
import { ROOT } from "./deno.ts";

export const BUNDLE: string = join(ROOT, "dist", "lmctl.js");

/** It stands for the hash of the chunks, which name each other, until that is known. */
const BUILD_ID = "%BUILD_ID%";

/** Writes one file that runs alone, with its parts compressed. Gives the licence notices. */
export async function bundle(output: string): Promise<string> {
  const built = await build();
  // The best quality would take seconds.
  const params = { [constants.BROTLI_PARAM_QUALITY]: 6 };
  const code = loader(built, {
    store: (part) => brotliCompressSync(part, { params }).toString("base64"),
    read: `(packed) =>
  process.getBuiltinModule("node:zlib").brotliDecompressSync(Uint8Array.fromBase64(packed)).toString()`,
  });
  const main = await minify(built.main, "cjs");
  const comment = built.notices.replaceAll("©", "(c)").replace(/^/gm, "// ");
  Deno.mkdirSync(dirname(output), { recursive: true });
  Deno.writeTextFileSync(output, asAscii(`export {};\n${code}\n${main}\n${comment}\n`));
  return built.notices;
}

/**
 * Writes the chunk that starts lmctl, and gives its path. The other chunks, the parts and the licences
 * are files beside it. Each is named for its build and never removed, as an older install may still run.
 */
export async function bundleWithFiles(folder: string): Promise<string> {
  const built = await build();
  Deno.mkdirSync(join(folder, "parts"), { recursive: true });
  const store = (code: string): string => {
    const name = `parts/${shortHash(code)}.js`;
    replaceFile(join(folder, name), code, 0o644);
    return name;
  };
  const read = "(name) => Deno.readTextFileSync(new URL(name, import.meta.url))";
  // If `import` named even the folder, Deno would read every file in it ahead of time.
  const program = `var loadChunk = (name) => {
  const path = name === "start" ? import.meta.url : "./parts/${BUILD_ID}-" + name + ".js";
  return loadChunk[name] ??= import(path);
};
${loader(built, { store, read })}
${built.main}`;
  const chunks = [...cutIntoChunks(program, (chunk) => `./${chunk}.chunk`)];
  const id = shortHash(JSON.stringify(chunks));
  await Promise.all(chunks.map(async ([chunk, code]) => {
    const minified = await minify(code.replaceAll(BUILD_ID, id), "esm");
    const linked = minified.replace(
      /"\.\/(\w+)\.chunk"/g,
      (_, other) => `"../${chunkPath(id, other)}"`,
    );
    replaceFile(join(folder, chunkPath(id, chunk)), asAscii(linked), 0o644);
  }));
  Deno.writeTextFileSync(join(folder, "LICENSES.txt"), built.notices);
  return join(folder, chunkPath(id, "start"));
}

function chunkPath(id: string, chunk: string): string {
  return chunk === "start" ? `lmctl-${id}.js` : `parts/${id}-${chunk}.js`;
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

interface PartStorage {
  /** Stores a part's code, and gives the text that the program keeps in its place. */
  store(part: string): string;
  /** The source of a function that turns that text back into the code. */
  read: string;
}

/**
 * The functions that load the program's parts and Node's built-ins.
 *
 * An ES bundle would hoist every `node:` import to the top, where even `--version` pays for it. As
 * CommonJS, each is a `require` call in the module that needs it. A dynamic import waits for the
 * built-ins that its modules asked for. One that is used before it has arrived comes from
 * `process`, at twice the cost.
 */
function loader({ main, path, parts }: Build, { store, read }: PartStorage): string {
  const stored = Object.fromEntries([...parts].map(([name, part]) => [name, store(part)]));
  // The block keeps the loader's other names apart from the program's.
  const code = `var require, withBuiltIns, loadPart, importPart, lazyPart;
{
  const parts = ${JSON.stringify(stored)};
  const builtIns = {}, arriving = {}, loaded = {};
  const lazy = (load) => new Proxy({}, { get: (_, key) => load()[key] });
  const readPart = ${read};
  const loadPath = (module) => {
    ${path}
    return module.exports;
  };
  require = (name) => {
    if (name === "node:path") return loaded[name] ??= loadPath({ exports: {} });
    if (parts[name]) return loadPart(name);
    arriving[name] ??= (async () => builtIns[name] = (await import(name)).default)();
    return lazy(() => builtIns[name] ?? process.getBuiltinModule(name));
  };
  withBuiltIns = async (loading) => {
    const module = await loading;
    await Promise.all(Object.values(arriving));
    return module;
  };
  loadPart = (name) => {
    if (loaded[name]) return loaded[name];
    const module = { exports: {} };
    const run = new Function("module", "exports", "require", '"use strict";' + readPart(parts[name]));
    run(module, module.exports, (builtIn) => process.getBuiltinModule(builtIn));
    return loaded[name] = module.exports;
  };
  importPart = async (name) => loadPart(name);
  lazyPart = (name) => lazy(() => loadPart(name));
}`;
  return `var LMCTL_BUILD = "${shortHash(code + main)}";\n${code}`;
}

function shortHash(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 16);
}

if (import.meta.main) {
  await bundle(BUNDLE);
  console.log("dist/lmctl.js");
}
