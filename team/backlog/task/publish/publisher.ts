/** One look at a team's remote: what has become of its pull requests, and what is still to go out. */
import { join } from "node:path";
import { waitForLock } from "../../../base/git/mod.ts";
import { homeFolder } from "../../../base/platform/mod.ts";
import {
  landingBranchRow,
  type PullRequestRow,
  taskById,
  type TaskRow,
  tasksOfTeam,
} from "../../../base/store/mod.ts";
import { asError, type LmctlError } from "../../../error.ts";
import { notify } from "../../../programs/notify/mod.ts";
import { findRemote, lookEveryMs, type Remote } from "../../forge/mod.ts";
import type { Rebuilder } from "../branch/open_rebuilder.ts";
import { dropClosed, nextRow, noteStatus } from "./ends.ts";
import { answerAfterFailure, answerFeedback, readComments, readFailures } from "./feedback.ts";
import { Memo } from "./memo.ts";
import { type Look, PullRequestRows, waiting } from "./publishing.ts";
import { settleRound } from "./round_state.ts";
import { send, type Sent } from "./send.ts";
import { inOrder } from "./stacks.ts";
import { updateHead } from "./update_head.ts";

export interface PublisherOptions extends Pick<Look, "queued" | "tell"> {
  draft?: boolean;
  dryRun?: boolean;
  /** Whether a task's work may leave the machine. */
  covers(task: TaskRow): boolean;
  /** Hears of each task that it covers, as soon as that has been seen to. */
  done(result: TaskResult): void;
}

export interface TaskResult {
  task: TaskRow;
  row: PullRequestRow;
  sent?: Sent;
  /** What holds it up, and whether that is news. */
  error?: LmctlError;
  isNews: boolean;
}

const LOOKS_AFTER_REFUSAL = 10;

export class Publisher {
  readonly #context: Rebuilder;
  readonly #options: PublisherOptions;
  readonly #rows: PullRequestRows;
  readonly #remotes = new Map<string, Remote>();
  readonly #known: Look["known"] = {
    fetches: new Memo(),
    facts: new Memo(),
    verdicts: new Memo(),
    templates: new Memo(),
  };
  /** What the remote has refused isn't sent again at every look. */
  readonly #refused = new Map<number, { head?: string; error: LmctlError; until: number }>();

  constructor(context: Rebuilder, options: PublisherOptions) {
    this.#context = context;
    this.#options = options;
    this.#rows = new PullRequestRows(context.store, options);
  }

  /** It throws if the repository has no remote, or its forge's client is missing. */
  async remoteOf(checkout: string, name: string): Promise<Remote> {
    const { store, team, caller: { signal } } = this.#context;
    const base = landingBranchRow(store, { team, checkout, name }).baseRef;
    const key = `${checkout}\0${base}`;
    const remote = this.#remotes.get(key) ?? await findRemote(checkout, { base, signal });
    remote.forge?.requireClient();
    this.#remotes.set(key, remote);
    return remote;
  }

  /** It throws if the remote has trouble that is no one task's. The next look goes on from there. */
  async look(): Promise<void> {
    const { store, team, caller: { signal } } = this.#context;
    for (const memo of Object.values(this.#known)) memo.nextLook();
    const [first] = tasksOfTeam(store, team);
    if (!first) return;
    const lock = join(homeFolder("locks"), `publish-${first.folderKey}.lock`);
    using _lock = await waitForLock(lock, "other publishing of the team's tasks", signal);
    const byRemote = new Map<Remote, TaskRow[]>();
    for (const task of tasksOfTeam(store, team)) {
      const { checkout, landingBranch } = task;
      if (!checkout || !landingBranch || !(this.#isWatched(task) || this.#isDue(task))) continue;
      const remote = await this.remoteOf(checkout, landingBranch);
      byRemote.set(remote, byRemote.get(remote) ?? []).get(remote)?.push(task);
    }
    for (const [remote, tasks] of byRemote) await this.#lookAt(remote, tasks);
  }

  #isWatched({ id }: TaskRow): boolean {
    const row = this.#rows.of(id);
    return row?.forgeId !== undefined && !row.isSettled;
  }

  /** Whether a task has landed work that is on the remote for review, or is to be. */
  #isDue(task: TaskRow): boolean {
    if (task.state !== "landed" || !this.#options.covers(task)) return false;
    const { state = "unopened", isSettled, revision } = this.#rows.of(task.id) ?? {};
    if (state === "open") return true;
    const isNewWork = state === "closed" || task.rounds !== revision;
    return !task.taken && (state === "unopened" || (isSettled === true && isNewWork));
  }

  async #lookAt(remote: Remote, tasks: readonly TaskRow[]): Promise<void> {
    const { store } = this.#context;
    const { draft = false, queued, tell } = this.#options;
    const [rows, forge] = [this.#rows, remote.forge];
    const rowsIn = (state?: PullRequestRow["state"]): PullRequestRow[] =>
      tasks.flatMap(({ id }) => rows.of(id) ?? [])
        .filter((row) => row.forgeId && !row.isSettled && row.state === (state ?? row.state));

    // The branches are listed second, so that the base has whatever is said to be merged.
    const found = await forge?.statuses(rowsIn().map(({ forgeId = "" }) => forgeId));
    const statuses: Look["statuses"] = new Map();
    for (const { taskId, forgeId = "" } of rowsIn()) {
      const status = found?.get(forgeId);
      if (status) statuses.set(taskId, status);
    }
    const bases = [...statuses.values(), ...tasks.flatMap(({ id }) => rows.of(id) ?? [])]
      .map(({ baseBranch }) => baseBranch);
    const look: Look = {
      ...this.#context,
      ...{ remote, rows, statuses, draft, queued, tell },
      ...await remote.branches([...new Set(bases)].filter((name) => !name.startsWith("lmctl/"))),
      known: this.#known,
    };

    for (const row of rowsIn()) {
      const status = statuses.get(row.taskId);
      if (status) await noteStatus(look, row, status);
    }
    if (forge && !rows.isDry) {
      await dropClosed(look, rowsIn("closed"));
      await readComments(look, forge, rowsIn("open"));
      await readFailures(look, forge, rowsIn("open").filter(({ taskId }) => statuses.has(taskId)));
    }
    const now = tasks.map(({ id }) => taskById(store, id));
    for (const task of now) {
      if (task.state !== "failed" || !this.#options.covers(task)) continue;
      const row = rows.of(task.id);
      if (row?.state === "open") answerAfterFailure(look, task, row);
    }
    await this.#publishAll(look, inOrder(look, now.filter((task) => this.#isDue(task))));
  }

  /** As many are at the gate as it has slots, but they go out one at a time, and in their order. */
  async #publishAll(look: Look, tasks: readonly TaskRow[]): Promise<void> {
    const steps: Promise<void>[] = [];
    for (const [at, task] of tasks.entries()) {
      const earlier = steps.at(-1) ?? Promise.resolve();
      const isAlone = task.afterJson === "[]" &&
        !look.rows.of(task.id)?.baseBranch.startsWith("lmctl/");
      const start = isAlone ? steps[at - look.gate.slots.limit] : earlier;
      steps.push(Promise.resolve(start).then(() => this.#publish(look, task.id, earlier)));
    }
    for (const step of await Promise.allSettled(steps)) {
      if (step.status === "rejected") throw step.reason;
    }
  }

  async #publish(look: Look, id: number, earlier: Promise<void>): Promise<void> {
    const { store, rows, caller, team } = look;
    const task = taskById(store, id);
    if (!this.#isDue(task)) return await earlier;
    if (!rows.isDry) settleRound(store, id);
    const last = rows.of(id);
    const given = last && !last.isSettled ? last : rows.put(nextRow(look, task, last));
    let sent: Sent | undefined;
    let error: LmctlError | undefined;
    try {
      if (given.forgeId && !look.statuses.has(id)) throw waiting(`${given.url} can't be found`);
      const row = await updateHead(look, task, { row: given, earlier });
      await earlier;
      const { state, rounds } = taskById(store, id);
      if (!row || state !== "landed" || rounds !== task.rounds) return;
      sent = await this.#send(look, task, row);
      await answerFeedback(look, task, rows.of(id) ?? row);
    } catch (thrown) {
      error = asError(thrown);
      if (error.kind !== "invalid") throw error;
      await earlier;
    }

    const before = rows.of(id)?.trouble;
    const cause = error && [error.message.split("\n")[0], error.hint].filter(Boolean).join("; ");
    const trouble = cause
      ? { cause, needsYou: !error?.details.waits, since: Date.now() }
      : undefined;
    const isNews = cause !== before?.cause;
    const row = isNews ? rows.update(given, { trouble }) : rows.of(id) ?? given;
    if (isNews && trouble?.needsYou && look.queued) {
      const text = `The pull request of task ${task.name} needs you: ${cause}`;
      notify(caller, { event: "failed", text, team, task: task.name });
    }
    this.#options.done({ task, row, sent, error, isNews });
  }

  async #send(look: Look, task: TaskRow, row: PullRequestRow): Promise<Sent> {
    const refused = this.#refused.get(task.id);
    if (refused && refused.head === row.head && Date.now() < refused.until) throw refused.error;
    return await send(look, task, row).catch((thrown) => {
      const [error, until] = [asError(thrown), Date.now() + LOOKS_AFTER_REFUSAL * lookEveryMs()];
      if (error.kind === "invalid" && !error.details.waits) {
        this.#refused.set(task.id, { head: row.head, error, until });
      }
      throw error;
    });
  }
}
