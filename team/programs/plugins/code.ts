/** A plugin's code as data: it can be read, fingerprinted and copied without running any of it. */
import { basename, dirname, join } from "node:path";
import { LmctlError, onDisk } from "../../error.ts";
import { sha256 } from "../../sha256.ts";

/** The files of one plugin. */
export interface Code {
  /** They are kept by relative path, in sorted order. */
  files: ReadonlyMap<string, Uint8Array<ArrayBuffer>>;
  sha256: string;
}

const MODULE = /\.m?[jt]s$/;
const NOT_AN_ENTRY = /(\.d|[._]test|\.config)\.m?[jt]s$/;
const MOST_FILES = 200;
const MOST_BYTES = 8 * 1024 * 1024;

/** Reads one module, or the modules and JSON files of a folder. Links in a folder are left out. */
export async function readCode(path: string): Promise<Code> {
  const files = onDisk(`read ${path}`, () => {
    const { isDirectory, isFile } = Deno.statSync(path);
    if (isDirectory) return readFiles(path, sourcesIn(path));
    if (isFile && MODULE.test(path)) return readFiles(dirname(path), [basename(path)]);
    throw new LmctlError("invalid", `${path} is not a plugin: it must be a .ts or .js file`);
  });
  return { files, sha256: await fingerprint(files) };
}

/** Writes the files into a folder, for this user alone. */
export function writeCode({ files }: Code, folder: string): void {
  onDisk(`write ${folder}`, () => {
    for (const [name, bytes] of files) {
      Deno.mkdirSync(dirname(join(folder, name)), { recursive: true, mode: 0o700 });
      Deno.writeFileSync(join(folder, name), bytes, { mode: 0o600 });
    }
  });
}

/** The module that exports the provider: the only one at the top, or `plugin.ts`, or `mod.ts`. */
export function entryOf({ files }: Code, source: string): string {
  const modules = [...files.keys()].filter((name) => MODULE.test(name) && !name.includes("/"));
  const likely = files.size === 1 ? modules : modules.filter((name) => !NOT_AN_ENTRY.test(name));
  const named = (stem: string): string | undefined =>
    likely.find((name) => name.replace(MODULE, "") === stem);
  const entry = likely.length === 1 ? likely[0] : named("plugin") ?? named("mod");
  if (entry) return entry;
  const found = likely.length > 0 ? `it has ${likely.join(", ")}` : "it has no .ts or .js file";
  throw new LmctlError("invalid", `Cannot tell which module of ${source} is the plugin: ${found}`, {
    hint: "put it at the top, and name it plugin.ts",
  });
}

function* sourcesIn(root: string, folder = ""): Generator<string> {
  for (const { name, isFile, isDirectory } of Deno.readDirSync(join(root, folder))) {
    if (name.startsWith(".") || name === "node_modules") continue;
    if (isDirectory) yield* sourcesIn(root, join(folder, name));
    if (isFile && (MODULE.test(name) || name.endsWith(".json"))) yield join(folder, name);
  }
}

function readFiles(root: string, names: Iterable<string>): Code["files"] {
  const taken: string[] = [];
  let bytes = 0;
  for (const name of names) {
    bytes += Deno.statSync(join(root, name)).size;
    if (taken.push(name) > MOST_FILES || bytes > MOST_BYTES) {
      throw new Error(`a plugin can have at most ${MOST_FILES} source files and 8 MiB`);
    }
  }
  return new Map(taken.sort().map((name) => [name, Deno.readFileSync(join(root, name))]));
}

/** What `sha256sum` gives for a single file, and for several the hash of the lines it prints. */
async function fingerprint(files: Code["files"]): Promise<string> {
  const sums = await Promise.all(files.values().map(sha256));
  if (sums.length === 1) return sums[0];
  const listing = [...files.keys()].map((name, i) => `${sums[i]}  ${name}\n`).join("");
  return sha256(listing);
}
