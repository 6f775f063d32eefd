/** Reads many commits at once, with a number of processes that doesn't depend on how many. */
import { type ChangedEntry, DIFF, entriesIn } from "./changes.ts";
import type { Author } from "./commit.ts";
import { git, gitFailure, gitOutput } from "./run_git.ts";

export interface Commit {
  id: string;
  tree: string;
  parents: string[];
  author: Author;
  /** git keeps it in whole seconds. */
  committedAt: number;
  message: string;
}

/** The commits that lead to some and not to others, each after its parents. */
export async function commitsBetween(
  checkout: string,
  { from, to }: { from: readonly string[]; to: readonly string[] },
): Promise<Commit[]> {
  if (to.every((commit) => from.includes(commit))) return [];
  const listed = await gitOutput(checkout, [
    ...["rev-list", "--stdin", "--topo-order", "--reverse", "--encoding=UTF-8"],
    ...["--no-commit-header", "--format=%x00%H %T %ct %P%n%an%n%ae%n%aI%n%B"],
  ], { input: linesOf([...to, ...from.map((commit) => `^${commit}`)]) });
  return listed.split("\0").slice(1).map((text) => {
    const [header, name, email, date, ...lines] = text.split("\n");
    const [id, tree, seconds, ...parents] = header.trimEnd().split(" ");
    const [author, committedAt] = [{ name, email, date }, Number(seconds) * 1000];
    return { id, tree, parents, author, committedAt, message: lines.join("\n") };
  });
}

export async function readCommit(checkout: string, commit: string): Promise<Commit> {
  return (await commitsBetween(checkout, { from: [`${commit}^@`], to: [commit] }))[0];
}

/** What each commit changed, by its id. Of a merge, that is against its first parent. */
export async function entriesOfEach(
  checkout: string,
  commits: readonly Commit[],
): Promise<Map<string, ChangedEntry[]>> {
  if (commits.length === 0) return new Map();
  const input = linesOf(commits.map(({ id, parents }) => [id, ...parents.slice(0, 1)].join(" ")));
  const args = [...DIFF, "--stdin", "--root", "--no-renames", "-z"];
  const fields = (await gitOutput(checkout, args, { input })).split("\0");
  const changes = new Map<string, ChangedEntry[]>();
  let entries: ChangedEntry[] = [];
  for (let at = 0; at < fields.length; at++) {
    if (fields[at].startsWith(":")) entries.push(...entriesIn(`${fields[at]}\0${fields[++at]}\0`));
    else changes.set(fields[at], entries = []);
  }
  return changes;
}

/** Those of some commits that the repository has. `git gc` removes what no ref leads to. */
export async function existingCommits(
  checkout: string,
  commits: readonly string[],
): Promise<Set<string>> {
  if (commits.length === 0) return new Set();
  const args = ["cat-file", "--batch-check=%(objectname)"];
  const found = await git(checkout, args, { input: linesOf(commits) });
  // A commit that can't be read is given as missing too, with a complaint.
  if (!found.ok || /^error:/m.test(found.stderr)) throw gitFailure(checkout, args[0], found);
  return new Set(found.stdout.split("\n")).intersection(new Set(commits));
}

/** The commit that a name stands for, if it stands for any. */
export async function commitNamed(checkout: string, name: string): Promise<string | undefined> {
  const args = ["rev-parse", "--verify", "--end-of-options", `${name}^{commit}`];
  const found = await git(checkout, args);
  if (found.ok) return found.stdout.trim();
  const isUnknown = found.stderr.endsWith("fatal: Needed a single revision\n") &&
    !/^(error:|warning: ignoring)/m.test(found.stderr);
  if (!isUnknown) throw gitFailure(checkout, args[0], found);
  // git has said the same of a ref whose commit is lost, and this fails on one.
  if (name.startsWith("refs/")) await gitOutput(checkout, ["for-each-ref", name]);
  return undefined;
}

/** The last commit that all of some commits have in their history, if there is one. */
export async function sharedAncestor(
  checkout: string,
  commits: readonly string[],
): Promise<string | undefined> {
  if (commits.length < 2) return commits[0];
  const found = await git(checkout, ["merge-base", "--octopus", ...commits]);
  if (!found.ok && found.stderr !== "") throw gitFailure(checkout, "merge-base", found);
  return found.stdout.trim() || undefined;
}

function linesOf(lines: readonly string[]): string {
  return lines.map((line) => `${line}\n`).join("");
}
