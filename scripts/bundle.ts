/** `deno task bundle`: writes all of lmctl into one file. */
import { createHash } from "node:crypto";
import { dirname, join } from "node:path";
import { brotliCompressSync, constants } from "node:zlib";
import { replaceFile } from "../team/base/platform/replace_file.ts";
import { TURN_VARIABLE } from "../team/variables.ts";
import { type Build, build } from "./build.ts";
import { cachedStart, fillCaches } from "./code_cache.ts";
import { ROOT } from "./deno.ts";

export const BUNDLE: string = join(ROOT, "dist", "lmctl.js");

/** Whether the slim program can run a command line. A provider waits for `mcp` on every turn. */
const NEEDS_LITTLE = `/^(--version|--help|)$/.test(line) ||
  (line === "mcp" && Deno.env.get("${TURN_VARIABLE}"))`;

/** Writes one file that runs alone, with its parts compressed. Gives the licence notices. */
export async function bundle(output: string): Promise<string> {
  const built = await build();
  // The best quality would take seconds.
  const params = { [constants.BROTLI_PARAM_QUALITY]: 6 };
  const code = link(built.main, built, {
    store: (part) => brotliCompressSync(part, { params }).toString("base64"),
    read: `(packed) =>
  process.getBuiltinModule("node:zlib").brotliDecompressSync(Uint8Array.fromBase64(packed)).toString()`,
  });
  const comment = built.notices.replaceAll("©", "(c)").replace(/^/gm, "// ");
  Deno.mkdirSync(dirname(output), { recursive: true });
  Deno.writeTextFileSync(output, asAscii(`export {};\n${code}\n${comment}\n`));
  return built.notices;
}

/**
 * Writes a script that starts the whole program or the slim one, and gives its path. These, their parts
 * and the licences are files beside it, where they cost a start nothing. Each is named for its content
 * and never removed, as an older install may still run.
 */
export async function bundleWithFiles(folder: string): Promise<string> {
  const built = await build();
  Deno.mkdirSync(join(folder, "parts"), { recursive: true });
  const store = (code: string): string => {
    const name = `${sha256(code).slice(0, 16)}.js`;
    replaceFile(join(folder, "parts", name), code, 0o644);
    return name;
  };
  const read = "(name) => Deno.readTextFileSync(new URL(name, ownUrl))";
  const linked = (program: string): string => asAscii(link(program, built, { store, read }));
  const slim = store(`const ownUrl = import.meta.url;\n${linked(built.slim)}`);
  const script = store(`(function (ownUrl) {\n"use strict";\n${linked(built.main)}\n})`);
  const whole = store(cachedStart(script));
  await fillCaches(folder, { script, start: whole });
  Deno.writeTextFileSync(join(folder, "LICENSES.txt"), built.notices);
  // If `import` named even the folder, Deno would read every file in it ahead of time.
  const start = `const line = Deno.args.join(" ");
const program = ${NEEDS_LITTLE} ? "./parts/${slim}" : "./parts/${whole}";
await import(program);
`;
  const path = join(folder, `lmctl-${sha256(start).slice(0, 16)}.js`);
  replaceFile(path, start, 0o644);
  return path;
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
 * The program, after the functions that load its parts and Node's built-ins.
 *
 * An ES bundle would hoist every `node:` import to the top, where even `--version` pays for it. As
 * CommonJS, each is a `require` call in the module that needs it. A dynamic import waits for the
 * built-ins that its modules asked for. One that is used before it has arrived comes from
 * `process`, at twice the cost.
 */
function link(main: string, { path, parts }: Build, { store, read }: PartStorage): string {
  const stored = Object.fromEntries([...parts].map(([name, part]) => [name, store(part)]));
  const code = `const parts = ${JSON.stringify(stored)};
const builtIns = {}, arriving = {}, loaded = {};
const lazy = (load) => new Proxy({}, { get: (_, key) => load()[key] });
const require = (name) => {
  if (name === "node:path") return loaded[name] ??= loadPath({ exports: {} });
  if (parts[name]) return loadPart(name);
  arriving[name] ??= (async () => builtIns[name] = (await import(name)).default)();
  return lazy(() => builtIns[name] ?? process.getBuiltinModule(name));
};
const withBuiltIns = async (load) => {
  const module = await Promise.resolve().then(load);
  await Promise.all(Object.values(arriving));
  return module;
};
const loadPath = (module) => {
${path}
  return module.exports;
};
const lazyPart = (name) => lazy(() => loadPart(name));
const importPart = async (name) => loadPart(name);
const readPart = ${read};
const loadPart = (name) => {
  if (loaded[name]) return loaded[name];
  const module = { exports: {} };
  const run = new Function("module", "exports", "require", '"use strict";' + readPart(parts[name]));
  run(module, module.exports, (builtIn) => process.getBuiltinModule(builtIn));
  return loaded[name] = module.exports;
};
${main}`;
  return `const LMCTL_BUILD = "${sha256(code)}";\n${code}`;
}

function sha256(text: string): string {
  return createHash("sha256").update(text).digest("hex");
}

if (import.meta.main) {
  await bundle(BUNDLE);
  console.log("dist/lmctl.js");
}
