/** What the steps of publishing share. `publisher.ts` has their order. */
import { gitOutput, setRef } from "../../../base/git/mod.ts";
import {
  pullRequestOf,
  type PullRequestRow,
  savePullRequest,
  type Store,
  type TaskRow,
} from "../../../base/store/mod.ts";
import { LmctlError } from "../../../error.ts";
import type { Verdict } from "../../../gate/mod.ts";
import type { PullRequestStatus, Remote, RemoteBranches } from "../../forge/mod.ts";
import type { Rebuilder } from "../branch/open_rebuilder.ts";
import type { Memo } from "./memo.ts";

/** One look at a repository's remote. */
export interface Look extends Rebuilder, RemoteBranches {
  remote: Remote;
  rows: PullRequestRows;
  /** How the open pull requests stood just before the branches were listed, by their tasks' ids. */
  statuses: Map<number, PullRequestStatus>;
  draft: boolean;
  /** Queues a round in the run, if one is going. Without it nothing is paid for. */
  queued?(taskId: number): void;
  known: {
    fetches: Memo<void>;
    facts: Memo<boolean>;
    verdicts: Memo<Verdict>;
    templates: Memo<string | undefined>;
  };
  tell(text: string): void;
}

/** The pull requests' rows. A dry run keeps its changes in memory. */
export class PullRequestRows {
  readonly isDry: boolean;
  readonly #store: Store;
  readonly #tried = new Map<number, PullRequestRow>();

  constructor(store: Store, { dryRun = false }: { dryRun?: boolean }) {
    this.#store = store;
    this.isDry = dryRun;
  }

  of(taskId: number): PullRequestRow | undefined {
    return this.#tried.get(taskId) ?? pullRequestOf(this.#store, taskId);
  }

  tried(): Iterable<PullRequestRow> {
    return this.#tried.values();
  }

  put(row: PullRequestRow): PullRequestRow {
    if (this.isDry) this.#tried.set(row.taskId, row);
    else savePullRequest(this.#store, row);
    return row;
  }

  /** Changes some fields, and leaves the others as they are now: a round may have ended meanwhile. */
  update(row: PullRequestRow, change: Partial<PullRequestRow>): PullRequestRow {
    return this.#store.transaction(() => this.put({ ...this.of(row.taskId) ?? row, ...change }));
  }
}

/** Says that a task isn't published yet, though nothing is wrong. */
export function waiting(why: string, hint?: string): LmctlError {
  return new LmctlError("invalid", why, { hint, details: { waits: true } });
}

/** Keeps the commits that a row is going to name from `git gc`. */
export async function holdCommits(
  { checkout, folderKey }: TaskRow,
  commits: Pick<Partial<PullRequestRow>, "head" | "source">,
): Promise<void> {
  for (const [name, to] of Object.entries(commits)) {
    if (checkout && to) await setRef(checkout, refOf(folderKey, name), { to });
  }
}

/** Lets go of those commits, once the pull request is over. */
export async function releaseCommits({ checkout, folderKey }: TaskRow): Promise<void> {
  const input = ["head", "source"].map((name) => `delete ${refOf(folderKey, name)}\n`).join("");
  if (checkout) await gitOutput(checkout, ["update-ref", "--stdin"], { input });
}

/** The tip of a branch on the remote, once it is in the user's repository too. */
export async function tipOf(look: Look, branch: string): Promise<string> {
  const tip = look.tips.get(branch);
  if (!tip) throw waiting(`${branch} is gone from ${look.remote.name}`);
  await look.known.fetches.get(tip, () => look.remote.fetch(branch, tip));
  return tip;
}

/** Such as "origin/main". */
export function nameOf({ remote }: Look, branch: string): string {
  return `${remote.name}/${branch}`;
}

function refOf(folderKey: string, name: string): string {
  return `refs/lmctl/published/${folderKey}/${name}`;
}
