/** The programs that codex's sandbox rests on: codex itself, and bubblewrap. */
import { delimiter, dirname, join } from "node:path";
import { ask } from "../adapter/ask.ts";
import { readFields } from "../adapter/json_file.ts";
import { mayChange } from "../adapter/permit.ts";
import type { Grant, Host } from "../contract.ts";

const PACKAGES = /^.*?\/node_modules\/(\.pnpm|@openai)(?=\/)/;
const MAX_SCRIPT = 64 * 1024;

/** Profiles and the server are experimental, and may differ before the release that was tested. */
export function isNewEnough(version: string): boolean {
  const [, major, minor] = /(\d+)\.(\d+)/.exec(version) ?? [];
  return Number(major) > 0 || Number(minor) >= 177;
}

/** One that knows no profiles passes over lmctl's, and runs commands as the user's settings say. */
export async function refuseOldCodex(host: Host): Promise<void> {
  const [program] = ownPrograms(host.env);
  if (!program) return;
  const stated = readFields(join(program, "../../package.json")).version;
  const said = typeof stated === "string"
    ? stated
    : (await ask(host, { args: ["--version"] })).stdout;
  const version = /\d+\.\d+\S*/.exec(said)?.[0];
  if (!version || isNewEnough(version)) return;
  throw new Error(
    `codex ${version} is too old to hold a member to the sandbox: ` +
      "run `npm install -g @openai/codex`",
  );
}

/** codex starts itself again inside the sandbox. npm keeps the binary in a package beside its own. */
export function ownFiles(env: Host["env"]): string[] {
  return ownPrograms(env).map((path) => PACKAGES.exec(path)?.[0] ?? path);
}

/**
 * codex trusts the first `bwrap` on its own PATH, and on a command's. That could be a script that
 * confines nothing, or one that the member has put there, so a real one goes first.
 */
export function pathWithRealBwrap(grant: Grant, host: Host): string {
  const { PATH = "" } = host.env;
  const found = onPath("bwrap", host.env);
  const real = [...found, "/usr/bin/bwrap"].find((path) =>
    !mayChange(grant, path) && isBinary(path)
  );
  if (!real && found.length > 0) {
    throw new Error(`it would confine commands with ${found[0]}, which is not bubblewrap`);
  }
  // With none, codex uses its own.
  if (!real) return PATH;
  const link = host.scratchFile(`${crypto.randomUUID()}/bwrap`, "");
  Deno.removeSync(link);
  Deno.symlinkSync(real, link);
  return `${dirname(link)}${delimiter}${PATH}`;
}

/** Each `codex` on PATH, with the one that a wrapper names in place of that wrapper. */
function ownPrograms(env: Host["env"]): string[] {
  return onPath("codex", env).flatMap((path) => {
    const named = scriptAt(path)?.match(/(?<=^|[\s"'=])\/[^\s"']+\/codex(\.js)?(?=$|[\s"'])/gm);
    return [path, ...named?.flatMap(realPaths) ?? []];
  }).filter((path) => PACKAGES.test(path) || !scriptAt(path));
}

function onPath(name: string, { PATH = "" }: Host["env"]): string[] {
  return PATH.split(delimiter).filter((folder) => folder.startsWith("/"))
    .flatMap((folder) => realPaths(join(folder, name)));
}

/** The real path of a file, or none. */
function realPaths(path: string): string[] {
  try {
    return Deno.statSync(path).isFile ? [Deno.realPathSync(path)] : [];
  } catch {
    return [];
  }
}

function scriptAt(path: string): string | undefined {
  const text = Deno.statSync(path).size < MAX_SCRIPT ? Deno.readTextFileSync(path) : "";
  return text.startsWith("#!") ? text : undefined;
}

function isBinary(path: string): boolean {
  try {
    using file = Deno.openSync(path);
    const start = new Uint8Array(4);
    file.readSync(start);
    return new TextDecoder().decode(start) === "\x7fELF";
  } catch {
    return false;
  }
}
