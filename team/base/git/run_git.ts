import { LmctlError, reasonOf } from "../../error.ts";
import { childEnv, type Finished, startTool } from "../platform/mod.ts";
import { gitSucceeds, wasGivenUp, watchGit } from "./slow_git.ts";

/** A folder of an agent's, where git runs as the user's repository and ignores the folder's own. */
export interface ForeignFolder {
  path: string;
  /** The top of the user's checkout. */
  checkout: string;
  /** The variables that tie git to that repository, and to an index of lmctl's. */
  gitEnv: Record<string, string>;
}

/** A folder of the user's, or of an agent's. */
export type GitPlace = string | ForeignFolder;

export interface GitOptions {
  env?: Record<string, string | undefined>;
  input?: string | ReadableStream<Uint8Array>;
  /** `latin1` keeps every byte of the input and output, for file names that aren't UTF-8. */
  encoding?: "utf8" | "latin1";
  /** Lets git ask the person something, such as a key's passphrase. */
  terminal?: boolean;
}

/** In lmctl's process group, git gets a Ctrl-C too, and what it starts could use the terminal. */
type StartOptions = GitOptions & { sharesGroup?: boolean };

/** Members can write hooks and monitors, and git would run them outside any sandbox. */
const NO_FOREIGN_CODE = ["-c", "core.fsmonitor=false", "-c", "core.hooksPath=/dev/null"];

/** By default git holds any file of up to 512 MiB whole, to store or compare it, and whole packs. */
const LITTLE_MEMORY = ["bigFileThreshold=10m", "packedGitWindowSize=8m", "packedGitLimit=32m"]
  .flatMap((setting) => ["-c", `core.${setting}`]);

/**
 * For a process group of git's own, Deno copies its whole process. These take no lock and start no
 * filter, so they are first tried without one. They are run again in one if a signal to lmctl's group
 * ends them, or if a partial clone has to fetch something for them.
 */
const REPEATABLE =
  /^(rev-parse|for-each-ref|merge-base|log|cat-file|(diff|ls|commit)-tree|ls-files -z --others) /;
const GROUP_SIGNALS: unknown[] = ["SIGINT", "SIGTERM", "SIGHUP"];
const FETCH_REFUSED = /^fatal: transport '.*' not allowed/m;

/** Lists each uncommitted file on a line, new ones too whatever `status.showUntrackedFiles` says. */
export const STATUS: readonly string[] = [
  "status",
  "--porcelain",
  "--untracked-files=all",
  "--ignore-submodules=dirty",
];

/** Runs git. Looking takes no lock, so it can't fail a member's own `git commit`. */
export async function git(
  place: GitPlace,
  args: readonly string[],
  options: GitOptions = {},
): Promise<Finished> {
  if (REPEATABLE.test(args.join(" ")) && typeof options.input !== "object" && !options.terminal) {
    const env = { ...options.env, GIT_ALLOW_PROTOCOL: "" };
    const first = await runToEnd(place, args, { ...options, env, sharesGroup: true });
    if (!first.wasCutOff && !FETCH_REFUSED.test(first.stderr)) return first;
  }
  return await runToEnd(place, args, options);
}

async function runToEnd(
  place: GitPlace,
  args: readonly string[],
  options: StartOptions,
): Promise<Finished & { wasCutOff?: true }> {
  const { input, encoding, sharesGroup } = options;
  // Only Node has true latin1. It is slow to load, and a chat doesn't need it.
  const node = encoding === "latin1" && await import("node:buffer");
  const child = startGit(place, args, options);
  const stdin = typeof input === "string"
    ? ReadableStream.from([
      node ? node.Buffer.from(input, encoding) : new TextEncoder().encode(input),
    ])
    : input;
  // In Deno 2.9.6, `child.output()` keeps 128 KiB until a full collection, and doesn't hasten one.
  const output = Promise.all([
    Array.fromAsync(child.stdout),
    Array.fromAsync(child.stderr),
    // A git that exits without reading tells why by its own output.
    stdin?.pipeTo(child.stdin).catch(() => {}),
  ]);
  const { signal } = await child.status;
  if (sharesGroup && GROUP_SIGNALS.includes(signal) && !wasGivenUp(child)) {
    return { ok: false, stdout: "", stderr: "", wasCutOff: true };
  }
  const ok = await gitSucceeds(child, describeGit(place, args));
  const [stdout, stderr] = await output;
  return {
    ok,
    stdout: node ? node.Buffer.concat(stdout).toString(encoding) : asText(stdout),
    stderr: asText(stderr),
  };
}

function asText(chunks: Uint8Array[]): string {
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  return chunks.map((chunk) => decoder.decode(chunk, { stream: true })).join("") + decoder.decode();
}

/** Starts git, for a caller that streams its output. With `input`, its stdin is left to write to. */
export function startGit(
  place: GitPlace,
  args: readonly string[],
  { env, input, terminal, sharesGroup }: StartOptions = {},
): Deno.ChildProcess {
  const folder = typeof place === "string" ? undefined : place;
  const child = startTool("git", {
    args: [
      "--no-optional-locks",
      ...NO_FOREIGN_CODE,
      ...LITTLE_MEMORY,
      "-c",
      "submodule.recurse=false",
      ...args,
    ],
    cwd: folderOf(place),
    env: childEnv({
      LC_ALL: "C",
      ...folder?.gitEnv,
      GIT_WORK_TREE: folder?.path,
      GIT_TERMINAL_PROMPT: "0",
      ...env,
    }),
    stdin: input === undefined ? "null" : "piped",
    stdout: "piped",
    stderr: "piped",
    // Out of the terminal's process group, where a second Ctrl-C would cut the clean-up short.
    detached: !terminal && !sharesGroup,
  });
  watchGit(child, describeGit(place, args));
  return child;
}

/** Names a git for a message, by its command and its folder. */
export function describeGit(place: GitPlace, args: readonly string[]): string {
  const command = args.find((arg, at) => arg !== "-c" && args[at - 1] !== "-c");
  return `git ${command} in ${folderOf(place)}`;
}

/** Runs git for its output, without the last line end. A failure is an error in git's own words. */
export async function gitOutput(
  place: GitPlace,
  args: readonly string[],
  options?: GitOptions,
): Promise<string> {
  const finished = await git(place, args, options).catch((thrown) => {
    if (thrown instanceof LmctlError) throw thrown;
    return { ok: false, stdout: "", stderr: reasonOf(thrown) };
  });
  if (finished.ok) return finished.stdout.replace(/\n$/, "");
  throw gitFailure(place, args[0], finished);
}

/** Runs git with `-z` among its arguments, for the fields that it prints. */
export async function gitFields(
  place: GitPlace,
  args: readonly string[],
  options?: GitOptions,
): Promise<string[]> {
  return (await gitOutput(place, args, options)).split("\0").filter(Boolean);
}

/** The error for a git command that failed. A full disk is a fault of storage, not of the work. */
export function gitFailure(place: GitPlace, command: string, finished: Finished): LmctlError {
  const said = (finished.stderr || finished.stdout).trim();
  const message = `git ${command} failed in ${folderOf(place)}: ${said}`;
  if (/No space left on device|Out of diskspace|quota exceeded/i.test(said)) {
    return new LmctlError("storage", message, {
      hint: "the disk is full: make room, and try again",
    });
  }
  // For a ref or a checked-out file, git doesn't give the reason.
  return /couldn't write|unable to write/.test(said)
    ? new LmctlError("storage", message, { hint: "if the disk is full, make room and try again" })
    : new LmctlError("invalid", message);
}

/** Fields as the input of a git command that was given `-z`. */
export function nulSeparated(fields: readonly string[]): string {
  return fields.map((field) => `${field}\0`).join("");
}

export function folderOf(place: GitPlace): string {
  return typeof place === "string" ? place : place.path;
}

/** Where to run a command that reads no files, so that no program of the user's starts elsewhere. */
export function usersFolder(place: GitPlace): string {
  return typeof place === "string" ? place : place.checkout;
}
