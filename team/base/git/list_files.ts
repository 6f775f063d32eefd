import { gitFields, type GitOptions, gitOutput, type GitPlace } from "./run_git.ts";

export const LINK_MODE = "120000";
export const SUBMODULE_MODE = "160000";

export type TreeFiles = ReadonlyMap<string, { mode: string; id: string }>;

/** A file that git tracks, or that is new and not ignored. */
export interface ListedFile {
  /** From the top of the repository. That of a new inner repository ends with a slash. */
  path: string;
  /** The path's own bytes, to give back to git as `latin1`. */
  bytes: string;
  /** `assumed` and `skipped` are files that git was told not to look at. */
  state: "clean" | "changed" | "new" | "assumed" | "skipped";
  /** Its mode and object id in the index, with a space between. */
  entry?: string;
  /** Whether git counts it as a conflict that isn't resolved. */
  unmerged: boolean;
}

/** The files, links and submodules of a tree or a commit, by their paths from its top. */
export async function listTree(checkout: string, tree: string): Promise<TreeFiles> {
  const listed = await gitOutput(checkout, ["ls-tree", "-r", "-z", "--full-tree", tree]);
  const entries = listed.matchAll(/(\d+) \w+ (\w+)\t([^\0]+)\0/g);
  return new Map(entries.map(([, mode, id, path]) => [path, { mode, id }]));
}

/** Lists a work tree's files. Unlike `git status`, it never starts git inside a submodule. */
export function listFiles(place: GitPlace, env?: GitOptions["env"]): Promise<ListedFile[]> {
  return list(place, ["--modified", "--others", "--exclude-standard"], env);
}

/** Lists the entries of an index, and looks at no file. */
export function listIndex(place: GitPlace, env?: GitOptions["env"]): Promise<ListedFile[]> {
  return list(place, [], env);
}

async function list(
  place: GitPlace,
  options: string[],
  env: GitOptions["env"],
): Promise<ListedFile[]> {
  const args = ["ls-files", "-z", "-v", "--stage", ...options];
  const { Buffer } = await import("node:buffer");
  const files = new Map<string, ListedFile>();
  for (const line of await gitFields(place, args, { env, encoding: "latin1" })) {
    const tag = line[0];
    const bytes = line.slice(tag === "?" ? 2 : line.indexOf("\t") + 1);
    const path = /[\x80-\xff]/.test(bytes) ? Buffer.from(bytes, "latin1").toString() : bytes;
    const entry = tag === "?" ? undefined : line.slice(2, line.indexOf("\t") - 2);
    const unmerged = entry !== undefined && line[entry.length + 3] !== "0";
    // A changed file is listed twice, and the second line says so.
    files.set(bytes, { path, bytes, state: stateOf(tag), entry, unmerged });
  }
  return [...files.values()];
}

/** The folders that hold a path, outermost first and without a last slash. */
export function foldersAbove(path: string): string[] {
  return [...path.matchAll(/\/(?!$)/g)].map(({ index }) => path.slice(0, index));
}

function stateOf(tag: string): ListedFile["state"] {
  if (tag === "?") return "new";
  if (tag === "H") return "clean";
  if (tag === "S" || tag === "s") return "skipped";
  return tag === tag.toLowerCase() ? "assumed" : "changed";
}
