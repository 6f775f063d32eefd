/** What differs between two trees or commits. Paths are from the top of the repository. */
import { gitFields, gitOutput, type GitPlace } from "./run_git.ts";

export interface Changes {
  /** A file that was renamed is here under both names. */
  files: string[];
  /** How many files changed, as git counts them: a renamed one once. */
  count: number;
  /** Counts of lines. */
  added: number;
  removed: number;
}

/** A path's entries in two trees. Where it doesn't exist, its mode is all zeros. */
export interface ChangedEntry {
  path: string;
  status: string;
  oldMode: string;
  mode: string;
  oldId: string;
  id: string;
}

export const DIFF = [
  "diff-tree",
  "-r",
  "--ignore-submodules=none",
  "--no-ext-diff",
  "--no-textconv",
];
/** Without this, git would show only the folder that it runs in. */
export const WHOLE_REPOSITORY = ["--", ":/"];

export async function changesBetween(place: GitPlace, from: string, to: string): Promise<Changes> {
  const changes: Changes = { files: [], count: 0, added: 0, removed: 0 };
  if (from === to) return changes;
  const fields = await gitFields(place, [
    ...DIFF,
    "--find-renames",
    "--numstat",
    "-z",
    from,
    to,
    ...WHOLE_REPOSITORY,
  ]);
  for (let at = 0; at < fields.length; at++) {
    const [added, removed, ...rest] = fields[at].split("\t");
    const path = rest.join("\t");
    // The two names of a rename follow as fields of their own. A binary file's counts are dashes.
    changes.files.push(...path === "" ? [fields[++at], fields[++at]] : [path]);
    changes.count++;
    changes.added += Number(added) || 0;
    changes.removed += Number(removed) || 0;
  }
  return changes;
}

export async function patchBetween(place: GitPlace, from: string, to: string): Promise<string> {
  if (from === to) return "";
  return await gitOutput(place, [
    ...DIFF,
    "--find-renames",
    "--patch",
    from,
    to,
    ...WHOLE_REPOSITORY,
  ]);
}

export async function entriesBetween(
  place: GitPlace,
  from: string,
  to: string,
): Promise<ChangedEntry[]> {
  if (from === to) return [];
  const raw = await gitOutput(place, [
    ...DIFF,
    "--no-renames",
    "-z",
    from,
    to,
    ...WHOLE_REPOSITORY,
  ]);
  return entriesIn(raw);
}

/** What each of the commits from `from` to `to` changed. Of a merge, that is against each parent. */
export async function entriesOfCommits(
  place: GitPlace,
  from: string,
  to: string,
): Promise<ChangedEntry[]> {
  const input = `${await gitOutput(place, ["rev-list", `${from}..${to}`, "--"])}\n`;
  const args = [...DIFF, "--stdin", "--no-commit-id", "--root", "-m", "--no-renames", "-z"];
  return entriesIn(await gitOutput(place, args, { input }));
}

export function entriesIn(raw: string): ChangedEntry[] {
  return [...raw.matchAll(/:(\d+) (\d+) (\w+) (\w+) (\w+)\0([^\0]+)\0/g)]
    .map(([, oldMode, mode, oldId, id, status, path]) => ({
      path,
      status,
      oldMode,
      mode,
      oldId,
      id,
    }));
}
