/** The message that a task's work lands with. */
import { committerOf, gitOutput } from "../../../base/git/mod.ts";
import {
  agentsMessage,
  commitMessageIn,
  stuckReasonIn,
  subjectFrom,
  withTrailers,
} from "../../../base/policy/mod.ts";
import { listKeyOf, roundsOf, taskById, taskTexts, updateTask } from "../../../base/store/mod.ts";
import type { Refusal } from "../../../gate/mod.ts";
import { teamName } from "../../../members/teamfile/mod.ts";
import { redactor } from "../../../programs/process/mod.ts";
import type { Submission } from "../../../work/mod.ts";
import { followCommits } from "../../../workspace/mod.ts";
import { taskIdOf } from "../branch/trailers.ts";
import type { OpenTask } from "./open_task.ts";

const MOST_COMMITS = 100;

/** Keeps the message that a round's agent gave, in its reply or by committing. Else the last stays. */
export async function takeMessage(
  open: OpenTask,
  { reply, prepared: { copied, env } }: Submission,
  base: string,
): Promise<void> {
  const { run: { store }, task: { id }, workspace } = open;
  const { head } = await followCommits(workspace);
  // What an agent says of work that it gave up doesn't describe the work that may land later.
  if (stuckReasonIn(reply) !== undefined) return updateTask(store, id, { agentsHead: head });
  const said = commitMessageIn(reply);
  const hasCommitted = head !== base && head !== taskById(store, id).agentsHead;
  if (said === undefined && !hasCommitted) return;

  const { committer } = await committerOf(workspace.checkout);
  // A reply has had its secrets blanked out, but a commit's message hasn't.
  const redact = redactor(Deno.env.toObject(), { ...copied, ...env });
  const clean = (text: string): string | null => agentsMessage(redact(text), committer) ?? null;
  let { message } = taskTexts(store, id);
  if (said !== undefined) message = clean(said) ?? message;
  else {
    const given = (await messagesOf(workspace.checkout, `${base}..${head}`)).map(clean);
    if (given.length !== 1) message = given.includes(message) ? null : message;
    else if (message === null || !await isRepair(open, base)) [message] = given;
  }
  updateTask(store, id, { message, agentsHead: head });
}

/** The agent's message, or else the task's title, with lmctl's trailers. */
export function commitMessage(open: OpenTask, round: number): Promise<string> {
  const { run: { store }, task: { id, title, addedById, issue } } = open;
  // Anyone may have written the title of an issue, and its numbers may be another repository's.
  const byPerson = addedById === null && issue === null &&
    !listKeyOf(store, id)?.startsWith("issue:");
  return signed(open, round, taskTexts(store, id).message ?? subjectFrom(title, { byPerson }));
}

/** A hook may edit a message, and may run the agent's code, so what it writes counts as the agent's. */
export async function afterHook(
  open: OpenTask,
  round: number,
  { given, edited }: { given: string; edited: string },
): Promise<string> {
  if (edited === given) return given;
  const text = agentsMessage(edited, (await committerOf(open.workspace.checkout)).committer);
  return text === undefined ? given : await signed(open, round, text);
}

/** The agent may never have seen the message, as when it is the task's title. */
export function withRefusedMessage(refusal: Refusal, message: string): Refusal {
  const subject = JSON.stringify(message.split("\n")[0]);
  const advice =
    `It judged only the commit message, whose subject was ${subject}. ${refusal.advice}`;
  return { ...refusal, advice };
}

async function signed({ task, workspace }: OpenTask, round: number, text: string): Promise<string> {
  return withTrailers(text, {
    task: task.name,
    team: teamName(task.team),
    taskId: taskIdOf(task, round),
    // A member could close any issue by adding a task with its number.
    issue: task.addedById === null ? task.issue ?? undefined : undefined,
    ...await committerOf(workspace.checkout),
  });
}

async function messagesOf(checkout: string, range: string): Promise<string[]> {
  const format = ["--no-commit-header", "--encoding=UTF-8", "--format=%B%x00"];
  const args = ["rev-list", ...format, `--max-count=${MOST_COMMITS}`, range, "--"];
  return (await gitOutput(checkout, args)).split("\0").slice(0, -1);
}

/**
 * Whether this round mends refused work that was put on a new base. That undid the agent's earlier
 * commits, so its one commit now is about the mending, as in "Resolve the conflict".
 */
async function isRepair({ run, task, workspace }: OpenTask, base: string): Promise<boolean> {
  const { failure, check, commit } = roundsOf(run.store, "task", task.id).at(-1) ?? {};
  if (!failure || !commit || check?.command === "commit-msg") return false;
  return await gitOutput(workspace.checkout, ["rev-parse", `${commit}^`]).catch(() => base) !==
    base;
}
