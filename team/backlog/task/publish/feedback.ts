/** Reads comments and CI, for many pull requests at a time, and queues the rounds that they ask for. */
import {
  addComment,
  commentsOfTask,
  type PullRequestRow,
  taskById,
  type TaskRow,
} from "../../../base/store/mod.ts";
import { LmctlError } from "../../../error.ts";
import { command, count, excerpt, someOf } from "../../../words.ts";
import type { CiCheck, Forge } from "../../forge/mod.ts";
import { demandsOfTask } from "../branch/replay.ts";
import { treeOf } from "../../../base/git/mod.ts";
import { secretBlanker } from "./blank.ts";
import { type Look, waiting } from "./publishing.ts";
import { queueRound, refuseMoreRounds, resumeRound } from "./rounds.ts";
import { feedbackNote } from "./texts.ts";

const LOG_CHARS_SEARCHED = 100_000;
const MOST_LOGS = 4;
const MOST_TOLD = 5;

/** Stores the new comments. Each is either for an agent or for the person alone, for good. */
export async function readComments(
  look: Look,
  forge: Forge,
  open: readonly PullRequestRow[],
): Promise<void> {
  const { store, rows, statuses, remote: { checkout } } = look;
  const markOf = ({ taskId }: PullRequestRow): string | undefined =>
    statuses.get(taskId)?.commentsMark;
  const changed = open.filter((row) => markOf(row) && markOf(row) !== row.commentsMark);
  const found = await forge.comments(changed.map(({ forgeId = "" }) => forgeId));
  for (const row of changed) {
    const comments = found.get(row.forgeId ?? "")?.filter(({ replyKey }) => !replyKey);
    if (!comments) continue;
    const task = taskById(store, row.taskId);
    const blank = await secretBlanker(checkout, demandsOfTask(look, checkout, task));
    let told = 0;
    for (const { isFromWriter, asksForChange, place = null, thread = null, ...said } of comments) {
      const state = isFromWriter && asksForChange ? "new" : "shown";
      const text = await blank(said.text);
      const isNew = store.transaction(() => {
        const isNew = addComment(store, task.id, { ...said, state, place, thread, text });
        if (isNew && isFromWriter) rows.update(row, { roundsAlone: 0 });
        return isNew;
      });
      if (!isNew || state === "new" || ++told > MOST_TOLD) continue;
      const words = excerpt(text.replace(/\s+/g, " ").trim(), 200);
      const who = `${said.author} commented on ${task.name}`;
      look.tell(`${who}, which no agent is told: "${words}" ${said.url}`);
    }
    if (told > MOST_TOLD) {
      look.tell(`${command("task", "show", task.name)} has ${told - MOST_TOLD} more of those`);
    }
    rows.update(row, { commentsMark: markOf(row) });
  }
}

/** Notes which checks fail on each pull request's latest commit, and not on its base. */
export async function readFailures(
  look: Look,
  forge: Forge,
  open: readonly PullRequestRow[],
): Promise<void> {
  const { rows, statuses, tips } = look;
  const changed = open.filter(({ taskId, checksMark, failing }) => {
    const mark = statuses.get(taskId)?.checksMark;
    return mark !== checksMark || (mark === undefined && failing.length > 0);
  });
  const commitsOf = ({ taskId, base, baseBranch }: PullRequestRow): string[] => {
    const { head = "", checksMark } = statuses.get(taskId) ?? {};
    return checksMark ? [head, base, tips.get(baseBranch) ?? base] : [];
  };
  const checks = await forge.checks(changed.flatMap(commitsOf));
  for (const row of changed) {
    const [head, ...bases] = commitsOf(row);
    const statesOnBase = ({ name }: CiCheck): CiCheck["state"][] =>
      bases.flatMap((base) => checks.get(base) ?? []).filter((each) => each.name === name)
        .map(({ state }) => state);
    const failed = (checks.get(head) ?? [])
      .filter((check) => check.state === "failed" && !statesOnBase(check).includes("failed"));
    const own = failed.filter((check) => !statesOnBase(check).includes("pending"));
    rows.update(row, {
      failing: own.map(({ name }) => `${head} ${name}`),
      // While the base's own run is going, the next look must ask again.
      checksMark: own.length === failed.length ? statuses.get(row.taskId)?.checksMark : undefined,
    });
  }
}

/** Gives a task a round for all that is unanswered. It throws if something is, and can't have one. */
export async function answerFeedback(
  look: Look,
  task: TaskRow,
  row: PullRequestRow,
): Promise<void> {
  const { store, remote: { checkout, forge } } = look;
  const { head = "", base, baseBranch, roundsAlone } = row;
  const comments = commentsOfTask(store, task.id, "new");
  const failing = row.failing.filter((key) => key.startsWith(`${head} `));
  if (!forge || (comments.length === 0 && failing.length === 0)) return;
  const nameIn = (key: string): string => key.slice(head.length + 1);
  const fresh = failing.filter((key) => !row.actedOn.includes(key));
  if (comments.length === 0 && fresh.length === 0) {
    const why = `CI still fails (${someOf(failing.map(nameIn))}), and its agent changed nothing`;
    throw new LmctlError("invalid", why, {
      hint: `run that job again, or say what to do with ${
        command("task", "retry", task.name, "NOTE")
      }`,
    });
  }
  const authors = someOf([...new Set(comments.map(({ author }) => author))]);
  const what = [
    comments.length > 0 && `it has ${count(comments.length, "new comment")} from ${authors}`,
    fresh.length > 0 && `CI fails (${someOf(fresh.map(nameIn))})`,
  ].filter(Boolean).join(", and ");
  refuseMoreRounds(look, task, { roundsAlone, what });
  if (!look.queued) throw waiting(what, `${command("task", "run", "--publish")} gives it a round`);

  const blank = await secretBlanker(checkout, demandsOfTask(look, checkout, task));
  const checks = fresh.length > 0 ? (await forge.checks([head])).get(head) ?? [] : [];
  const failures: { name: string; log: string }[] = [];
  for (const check of checks.filter(({ name }) => fresh.includes(`${head} ${name}`))) {
    // The jobs of a matrix mostly fail alike.
    const log = failures.length < MOST_LOGS ? (await check.log()).slice(-LOG_CHARS_SEARCHED) : "";
    failures.push({ name: check.name, log: await blank(log) });
  }
  await queueRound(look, task, {
    row,
    change: { base, baseBranch, actedOn: failing },
    isForComments: comments.length > 0,
    work: { tree: await treeOf(checkout, head), conflicts: [] },
    note: feedbackNote(row, { comments, failures }),
    what,
  });
}

/** A round that has failed needs a person, and a new comment is word from one. */
export function answerAfterFailure(look: Look, task: TaskRow, row: PullRequestRow): void {
  const { store } = look;
  if (!row.round || !look.queued || commentsOfTask(store, task.id, "new").length === 0) return;
  const comments = commentsOfTask(store, task.id, "given", "new");
  resumeRound(look, task, feedbackNote(row, { comments, failures: [] }));
}
