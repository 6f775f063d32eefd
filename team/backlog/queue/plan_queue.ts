/**
 * What the queue does next, as a pure function of how it stands. The trials that sit on each other,
 * from the branch's tip up, are the line. Only the first in line ever lands.
 */

/** A candidate that was put on top of a commit, and what has come of that so far. */
export interface Trial {
  /** Counts up in the order in which trials began. */
  number: number;
  on: string;
  /** The merged commit, once there is one. */
  commit?: string;
  /**
   * `doubted` has failed once, and runs again. `empty` adds nothing to the commit below it. Those
   * two, `failed` and `conflict` stand beside the line, so the rest is checked without them.
   */
  state: "merging" | "checking" | "doubted" | "passed" | "failed" | "conflict" | "empty";
  conflicts?: readonly string[];
}

export interface Entry {
  /** The files that its candidate changes. It has none while its author resolves a conflict. */
  paths?: readonly string[];
  /** The files that it was sent back to resolve. Later entries that change them wait for it. */
  resolving: readonly string[];
  trial?: Trial;
}

export interface Queue<E extends Entry> {
  tip: string;
  /** In the order in which they first came. */
  entries: readonly E[];
  /** How many trials may be checked at once. */
  slots: number;
}

export interface Plan<E extends Entry> {
  /** The entries with a candidate, in the order in which they would land. */
  order: E[];
  /** Their trials sit on a commit that will never be on the branch. */
  cancel: E[];
  /** They didn't pass on the tip itself, so that is nobody else's fault. */
  sendBack: E[];
  /**
   * Which running trial gets a check slot first. Those near the head are below 0, and go before any
   * check outside the queue. The rest go after those, since any failure ahead would waste them.
   */
  ranks: Map<E, number>;
  land?: E;
  begin?: { entry: E; on: string };
}

export function planQueue<E extends Entry>({ tip, entries, slots }: Queue<E>): Plan<E> {
  const { tried, top } = followLine(tip, entries);
  const isLive = new Set(tried);
  const running = tried.filter(({ trial }) => trial && isRunning(trial));
  const near = Math.ceil(slots / 2);
  const plan: Plan<E> = {
    ranks: new Map(running.map((entry, at) => [entry, at < near ? at - near : at])),
    order: [...tried, ...entries.filter((entry) => entry.paths && !isLive.has(entry))],
    cancel: entries.filter((entry) => entry.trial && !isLive.has(entry)),
    sendBack: [],
  };
  // A doubted trial may yet pass, and would wait for ever if others could keep overtaking it.
  const first = tried.find(({ trial }) => trial?.on === tip && !isDecidedAgainst(trial));
  if (first?.trial?.state === "passed") plan.land = first;

  const reserved = new Set<string>();
  const isReserved = (path: string): boolean => reserved.has(path);
  for (const entry of entries) {
    const trial = isLive.has(entry) ? entry.trial : undefined;
    if (trial?.on === tip && isDecidedAgainst(trial) && !trial.conflicts?.some(isReserved)) {
      plan.sendBack.push(entry);
      for (const path of trial.conflicts ?? []) reserved.add(path);
    } else if (!trial && top !== undefined && running.length < slots && !plan.begin) {
      if (entry.paths && !entry.paths.some(isReserved)) plan.begin = { entry, on: top };
    }
    for (const path of entry.resolving) reserved.add(path);
  }
  return plan;
}

/** The entries whose trials still count, and the commit for the next, unless that is being made. */
function followLine<E extends Entry>(
  tip: string,
  entries: readonly E[],
): { tried: E[]; top?: string } {
  const trials = entries.flatMap((entry) => entry.trial ? { entry, ...entry.trial } : [])
    .sort((a, b) => a.number - b.number);
  const sittingOn = Map.groupBy(trials, ({ on }) => on);
  const tried: E[] = [];
  for (let top: string | undefined = tip; top !== undefined;) {
    const here: typeof trials = sittingOn.get(top) ?? [];
    const next = here.find(({ state }) => ["merging", "checking", "passed"].includes(state));
    // What came after a doubted trial that has now passed is to be tried on top of that.
    for (const { entry, number } of here) {
      if (number <= (next?.number ?? Infinity)) tried.push(entry);
    }
    if (!next) return { tried, top };
    top = next.commit;
  }
  return { tried };
}

function isRunning({ state }: Trial): boolean {
  return state === "merging" || state === "checking" || state === "doubted";
}

function isDecidedAgainst({ state }: Trial): boolean {
  return state === "failed" || state === "conflict" || state === "empty";
}
