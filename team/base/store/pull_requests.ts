/** The branches and pull requests that tasks are published as, and the comments on those. */
import type { ErrorKind } from "../../error.ts";
import type { Store } from "./store.ts";

/** What a task's JSON says of its pull request. */
export interface PullRequestLink {
  url: string;
  number: number;
  state: "open" | "merged" | "closed";
}

/**
 * A task's latest pull request, from before its first push. Each step is written here before it is
 * taken, so that whoever comes after a kill can tell what is left to do.
 */
export interface PullRequestRow {
  taskId: number;
  /** On a remote that isn't GitHub, it stays `unopened`. */
  state: PullRequestLink["state"] | "unopened";
  url?: string;
  number?: number;
  /** The forge's own name for it. */
  forgeId?: string;
  /** The numbers of the task's earlier pull requests. */
  earlier: number[];
  draft: boolean;
  branch: string;
  /** The branch that it is to be merged into, and the commit of that which its work is a change to. */
  baseBranch: string;
  base: string;
  /** The base branch that the forge was last known to have for it. */
  openedOn?: string;
  /** What its branch is to point at, once there is a commit that has passed. */
  head?: string;
  /** What the branch was last seen at. A push is refused if it has moved since. */
  lease?: string;
  /** Whether a person has pushed to it, after which its history is never rewritten. */
  isShared: boolean;
  /** The landed commit that `head` stands for, and how many rounds the task had had by then. */
  source: string;
  revision: number;
  round?: PullRequestRound;
  /** How many rounds it has asked for since a person last spoke. */
  roundsAlone: number;
  /** The checks that fail and don't on the base, and those acted on, each after its commit. */
  failing: string[];
  actedOn: string[];
  /** Those that are still to be sent, oldest first. */
  replies: PendingReply[];
  /** How its comments, and its checks, stood when they were last read. */
  commentsMark?: string;
  checksMark?: string;
  /** Whether the task has been marked as taken or dropped, after a merge or a close. */
  isSettled?: boolean;
  /** What only a person can mend, or what it waits for. */
  trouble?: { cause: string; needsYou: boolean; since: number };
}

/** A revision of a task that works on the files of its pull request. */
export interface PullRequestRound {
  /** The commit that the work is a change to, and the branch which has that. */
  base: string;
  baseBranch: string;
  /** The commit that the agent's folder is built on. Only what differs from that is judged. */
  onto: string;
  /** The task's own commit message and verdict, which those of the round don't replace. */
  message: string | null;
  verdictJson: string;
  /** What it changes in the row, once its work has passed. */
  passed?:
    & Pick<PullRequestRow, "head" | "revision">
    & Partial<Pick<PullRequestRow, "base" | "baseBranch">>
    & { reply?: PendingReply };
}

export interface PendingReply {
  /** It is hidden in the text, and tells whether an earlier try came through. */
  key: string;
  /** What the agent said, what its round did, and the addresses of the comments that it answers. */
  said: string;
  hasChanged: boolean;
  changedTests: string[];
  answers: string[];
  thread?: string;
  /** When it was last sent with no answer. */
  sentAt?: number;
}

export interface CommentRow {
  key: string;
  /** One that is `shown` is for the person alone. The others go from `new` to `given` to `answered`. */
  state: "shown" | "new" | "given" | "answered";
  author: string;
  url: string;
  /** The file and line that it is about. */
  place: string | null;
  thread: string | null;
  text: string;
  seenAt: number;
}

/** What `task add --issues` was told about a label's tasks. */
export interface LabelOptions {
  for?: string;
  check?: string;
  after?: string[];
}

/** Why a team's work on its forge has to wait. */
export interface ForgeDelay {
  kind: ErrorKind;
  cause: string;
  since: number;
}

export function pullRequestOf(store: Store, taskId: number): PullRequestRow | undefined {
  const sql = "SELECT json FROM pull_requests WHERE task_id = ?";
  const row = store.get<{ json: string }>(sql, taskId);
  return row && JSON.parse(row.json);
}

export function pullRequestsOfTeam(store: Store, team: string): PullRequestRow[] {
  return store.all<{ json: string }>(
    "SELECT json FROM pull_requests JOIN tasks ON id = task_id WHERE team = ? ORDER BY id",
    team,
  ).map(({ json }) => JSON.parse(json));
}

export function pullRequestLink(store: Store, taskId: number): PullRequestLink | null {
  const sql = "SELECT url, number, state FROM pull_requests WHERE task_id = ? AND url IS NOT NULL";
  return store.get(sql, taskId) ?? null;
}

/** Whether a task's work is on the remote for review, or waits to go there. */
export function isPublished(store: Store, taskId: number): boolean {
  return (pullRequestOf(store, taskId)?.state ?? "closed") !== "closed";
}

export function savePullRequest(store: Store, row: PullRequestRow): PullRequestRow {
  store.run(
    "REPLACE INTO pull_requests (task_id, state, url, number, json) VALUES (?, ?, ?, ?, ?)",
    ...[row.taskId, row.state, row.url, row.number, JSON.stringify(row)],
  );
  return row;
}

/** Changes some fields, and leaves the others as they are in the store now. */
export function updatePullRequest(
  store: Store,
  taskId: number,
  change: Partial<PullRequestRow>,
): PullRequestRow {
  return store.transaction(() => {
    const row = pullRequestOf(store, taskId);
    if (!row) throw new Error(`task ${taskId} has no pull request`);
    return savePullRequest(store, { ...row, ...change });
  });
}

/** It changes whenever one of a team's tasks lands. */
export function landingMark(store: Store, team: string): string {
  const sql = `SELECT count(*) || ' ' || coalesce(max(ended_at), 0) AS mark FROM tasks
    WHERE team = ? AND state = 'landed'`;
  return store.all<{ mark: string }>(sql, team)[0].mark;
}

/** Gives false if the comment is known already. */
export function addComment(
  store: Store,
  taskId: number,
  { key, state, author, url, place, thread, text }: Omit<CommentRow, "seenAt">,
): boolean {
  return store.run(
    `INSERT OR IGNORE INTO pull_request_comments
       (task_id, key, state, author, url, place, thread, seen_at, text)
     VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`,
    ...[taskId, key, state, author, url, place, thread, Date.now(), text],
  ) > 0;
}

/** A task's comments in some states, oldest first. */
export function commentsOfTask(
  store: Store,
  taskId: number,
  ...states: CommentRow["state"][]
): CommentRow[] {
  return store.all(
    `SELECT key, state, author, url, place, thread, text, seen_at AS seenAt
     FROM pull_request_comments WHERE task_id = ? AND state IN (SELECT value FROM json_each(?))
     ORDER BY id`,
    ...[taskId, JSON.stringify(states)],
  );
}

export function moveComments(
  store: Store,
  taskId: number,
  { from, to }: { from: CommentRow["state"]; to: CommentRow["state"] },
): void {
  const sql = "UPDATE pull_request_comments SET state = ? WHERE task_id = ? AND state = ?";
  store.run(sql, to, taskId, from);
}

/** The labels whose issues a team has taken as tasks. */
export function labelsOfTeam(store: Store, team: string): Map<string, LabelOptions> {
  const sql = "SELECT labels_json AS json FROM team_forges WHERE team = ?";
  const json = store.get<{ json: string }>(sql, team)?.json;
  return new Map(Object.entries<LabelOptions>(JSON.parse(json ?? "{}")));
}

export function setLabels(store: Store, team: string, labels: Map<string, LabelOptions>): void {
  store.run(
    `INSERT INTO team_forges (team, labels_json) VALUES (?1, ?2)
     ON CONFLICT (team) DO UPDATE SET labels_json = ?2`,
    ...[team, JSON.stringify(Object.fromEntries(labels))],
  );
}

export function forgeDelayOf(store: Store, team: string): ForgeDelay | undefined {
  const sql = "SELECT delay_json AS json FROM team_forges WHERE team = ?";
  const json = store.get<{ json: string | null }>(sql, team)?.json;
  return json ? JSON.parse(json) : undefined;
}

export function setForgeDelay(store: Store, team: string, delay: ForgeDelay | undefined): void {
  store.run(
    `INSERT INTO team_forges (team, delay_json) VALUES (?1, ?2)
     ON CONFLICT (team) DO UPDATE SET delay_json = ?2`,
    ...[team, delay && JSON.stringify(delay)],
  );
}
