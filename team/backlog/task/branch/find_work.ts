/** Whether a history has some commits: themselves, their `Task-Id:` trailers, or their changes. */
import { type Commit, commitsBetween, sharedAncestor } from "../../../base/git/mod.ts";
import { findChanges } from "./find_changes.ts";
import { taskIdsIn } from "./trailers.ts";

/** A commit to look for. */
export interface Work {
  commit: string;
  /** Its trailer, if its own message lacks that. */
  taskId?: string;
}

export interface Found {
  /** The commit of the history that has it. */
  commit: string;
  /** When that was made. It isn't known when the work's own commit was merged. */
  at?: number;
  by: "commit" | "trailer" | "changes" | "some changes";
}

export interface WorkSearch {
  /** The last commit of the history. */
  within: string;
  /** A commit whose own history was searched before, and is left out. */
  searched?: string;
}

/** Gives what it finds by the works' commits. Its time grows with the history since they began. */
export async function findWork(
  checkout: string,
  works: readonly Work[],
  { within, searched }: WorkSearch,
): Promise<Map<string, Found>> {
  const to = works.map(({ commit }) => commit);
  const related = await commitsBetween(checkout, { from: [within], to });
  const outside = new Map(related.map((commit) => [commit.id, commit]));
  const forks = forksOf(related);
  const floor = await sharedAncestor(checkout, [...new Set([...forks.values()].flat())]);
  const from = [floor, searched].filter((commit) => commit !== undefined);
  const history = related.length > 0 ? await commitsBetween(checkout, { from, to: [within] }) : [];
  const trailers = new Map(
    history.toReversed().flatMap((commit) => taskIdsIn(commit.message).map((id) => [id, commit])),
  );

  const found = new Map<string, Found>();
  const wanted: Commit[] = [];
  for (const { commit: id, taskId } of works) {
    const work = outside.get(id);
    const taskIds = taskId ? [taskId] : taskIdsIn(work?.message ?? "");
    const named = taskIds.every((each) => trailers.has(each)) && trailers.get(taskIds[0]);
    if (!work) found.set(id, { commit: id, by: "commit" });
    else if (named) found.set(id, { commit: named.id, at: named.committedAt, by: "trailer" });
    else if (work.parents.length < 2) wanted.push(work);
  }
  const isLater = laterThanForks(history, forks);
  const changes = await findChanges(checkout, { wanted, related, history, isLater });
  for (const [id, { commit, isWhole }] of changes) {
    const by = isWhole ? "changes" : "some changes";
    found.set(id, { commit: commit.id, at: commit.committedAt, by });
  }
  return found;
}

/** For each commit, the last ones of the history that it builds on. */
function forksOf(related: readonly Commit[]): Map<string, string[]> {
  const forks = new Map<string, string[]>();
  for (const { id, parents } of related) {
    forks.set(id, [...new Set(parents.flatMap((parent) => forks.get(parent) ?? [parent]))]);
  }
  return forks;
}

function laterThanForks(
  history: readonly Commit[],
  forks: ReadonlyMap<string, string[]>,
): (commit: Commit, work: Commit) => boolean {
  const parents = new Map(history.map(({ id, parents }) => [id, parents]));
  const earlier = new Map<string, Set<string>>();
  return (commit, work) => {
    const starts = forks.get(work.id) ?? [];
    let before = earlier.get(starts.join());
    if (!before) {
      earlier.set(starts.join(), before = new Set(starts));
      for (const id of before) for (const parent of parents.get(id) ?? []) before.add(parent);
    }
    return !before.has(commit.id);
  };
}
