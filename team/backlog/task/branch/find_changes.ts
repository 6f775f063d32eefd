/**
 * Finds commits' changes in a history that has neither those commits nor their trailers, as after a
 * squash with a new message. It asks whether the history ever had them, so that later edits, and
 * even a revert, make no difference.
 */
import {
  type ChangedEntry,
  type Commit,
  entriesBetween,
  entriesOfEach,
  replayTree,
} from "../../../base/git/mod.ts";
import { lineChanges } from "./line_changes.ts";

export interface ChangeSearch {
  /** The commits to look for. */
  wanted: readonly Commit[];
  /** Those, and the commits that may have been squashed with them, each after its parents. */
  related: readonly Commit[];
  history: readonly Commit[];
  /** Whether a commit of the history came after some work began, and so could have come from it. */
  isLater(commit: Commit, work: Commit): boolean;
}

/** The commit of the history that has some changes. Unless `isWhole`, it has only a part of them. */
export interface FoundChanges {
  commit: Commit;
  isWhole: boolean;
}

/** What one commit does to one file. */
interface Step extends ChangedEntry {
  commit: Commit;
  /** The related step that goes on from its result, and the one that it goes on from. */
  next?: Step;
  previous?: Step;
  foundIn?: Commit;
  /** Its lines that the related steps don't undo. */
  lines?: string[];
  isUndone?: boolean;
}

export async function findChanges(
  checkout: string,
  search: ChangeSearch,
): Promise<Map<string, FoundChanges>> {
  const found = new Map<string, FoundChanges>();
  if (search.wanted.length === 0 || search.history.length === 0) return found;
  const [steps, history] = await Promise.all([
    stepsOf(checkout, search.related),
    stepsOf(checkout, search.history),
  ]);
  linkSteps(steps);
  findVersions(steps, history, search);

  const paths = new Set(history.map(({ path }) => path));
  const byCommit = Map.groupBy(steps, ({ commit }) => commit);
  const wanted = new Set(search.wanted.map(({ id }) => id));
  const works = [...byCommit.values()].filter(([{ commit }]) => wanted.has(commit.id));
  const unsure = works.filter((work) => work.some(({ path }) => paths.has(path))).flat()
    .filter(({ foundIn }) => !foundIn);
  await findLines(checkout, { ...search, history, steps: unsure });
  for (const work of works.toReversed()) {
    const isGone = ({ isUndone, next }: Step): boolean => isUndone || next?.status === "D";
    // A squash shows nothing of a commit that later ones replace, so it goes with those.
    const later = work.map((step) => isGone(step) && found.get(step.next?.commit.id ?? ""));
    const replacing = later.every((each) => each && each.isWhole) ? later[0] : undefined;
    const commit = work.flatMap(({ foundIn }) => foundIn ?? [])
      .sort((a, b) => b.committedAt - a.committedAt).at(0);
    const isWhole = work.every((step) => step.foundIn ?? isGone(step));
    const result = commit ? { commit, isWhole } : replacing;
    if (result) found.set(work[0].commit.id, result);
  }
  return found;
}

async function stepsOf(checkout: string, commits: readonly Commit[]): Promise<Step[]> {
  const entries = await entriesOfEach(checkout, commits);
  return commits.flatMap((commit) => entries.get(commit.id)?.map((e) => ({ ...e, commit })) ?? []);
}

function linkSteps(steps: readonly Step[]): void {
  const results = new Map<string, Step>();
  for (const step of steps.filter(({ commit }) => commit.parents.length < 2)) {
    step.previous = results.get(`${step.oldMode} ${step.oldId} ${step.path}`);
    if (step.previous) step.previous.next = step;
    results.set(resultOf(step), step);
  }
}

/** A file that the history once had just as a step left it has the steps before that one too. */
function findVersions(steps: Step[], history: Step[], { isLater }: ChangeSearch): void {
  const versions = Map.groupBy(history, resultOf);
  for (const step of steps) {
    const same = versions.get(resultOf(step))?.find(({ commit }) => isLater(commit, step.commit));
    for (let at: Step | undefined = step; same && at && !at.foundIn; at = at.previous) {
      at.foundIn = same.commit;
    }
  }
}

/** If the file had other changes by then, one commit must add and remove the same lines. */
async function findLines(
  checkout: string,
  { steps, history, isLater }: Pick<ChangeSearch, "isLater"> & { steps: Step[]; history: Step[] },
): Promise<void> {
  await readLastingLines(checkout, steps);
  const having = new Map(
    steps.flatMap(({ path, lines = [] }) =>
      lines.map((line) => [`${path}\0${line}`, new Set<Commit>()])
    ),
  );
  const paths = new Set(steps.filter(({ lines }) => lines?.length).map(({ path }) => path));
  const inQuestion = history.filter(({ path }) => paths.has(path));
  for await (const [{ path, commit }, lines] of lineChanges(checkout, inQuestion)) {
    for (const line of lines) having.get(`${path}\0${line}`)?.add(commit);
  }
  for (const step of steps) {
    const [rarest = [], ...others] = (step.lines ?? [])
      .flatMap((line) => having.get(`${step.path}\0${line}`) ?? []).sort((a, b) => a.size - b.size);
    for (const commit of rarest) {
      if (!others.every((set) => set.has(commit)) || !isLater(commit, step.commit)) continue;
      if (await standsElsewhere(checkout, step, commit)) continue;
      step.foundIn = commit;
      break;
    }
  }
}

/** A squash has only the net result of its commits. */
async function readLastingLines(checkout: string, steps: readonly Step[]): Promise<void> {
  const nets = new Map<Step, Step>();
  for (const step of steps) {
    let [first, last] = [step, step];
    while (first.previous) first = first.previous;
    while (last.next) last = last.next;
    if (first !== last) nets.set(step, { ...last, oldId: first.oldId, oldMode: first.oldMode });
  }
  const pairs = steps.flatMap((step) => [nets.get(step) ?? [], step].flat());
  let before = new Set<string>();
  for await (const [step, lines] of lineChanges(checkout, pairs)) {
    step.lines = [...nets.has(step) ? lines.intersection(before) : lines];
    step.isUndone = lines.size > 0 && step.lines.length === 0;
    before = lines;
  }
}

/** A line such as `return;` may well have been added to another place of the same file. */
async function standsElsewhere(checkout: string, step: Step, commit: Commit): Promise<boolean> {
  const { id, parents: [base] } = step.commit;
  if (base === undefined) return false;
  const { tree, conflicts } = await replayTree(checkout, { base, commit: id }, commit.tree);
  const changed = await entriesBetween(checkout, commit.tree, tree);
  return !conflicts.includes(step.path) && changed.some(({ path }) => path === step.path);
}

function resultOf({ mode, id, path }: ChangedEntry): string {
  return `${mode} ${id} ${path}`;
}
