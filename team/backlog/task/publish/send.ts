/** All that leaves the machine. Each step can be taken again after a kill, and then does nothing twice. */
import type { PullRequestRow, TaskRow } from "../../../base/store/mod.ts";
import { asError } from "../../../error.ts";
import { sleep } from "../../../time.ts";
import { type Forge, patienceMs } from "../../forge/mod.ts";
import { demandsOfTask } from "../branch/replay.ts";
import { type Look, nameOf, waiting } from "./publishing.ts";
import { rowOfBranch } from "./stacks.ts";
import { describe, replyText } from "./texts.ts";
import { readCommit } from "../../../base/git/mod.ts";

/** What was done for a task, or in a dry run would be. */
export interface Sent {
  pushed: boolean;
  opened: boolean;
  /** What a server that is no known forge said to the push. */
  answer?: string;
  /** The texts of a pull request that is new. */
  title?: string;
  body?: string;
}

/** Pushes a task's branch, opens its pull request, and replies, as far as each is still to do. */
export async function send(look: Look, task: TaskRow, given: PullRequestRow): Promise<Sent> {
  const { remote, remote: { forge }, rows } = look;
  let row = given;
  const { head = "", lease, branch, baseBranch } = row;
  const sent: Sent = { pushed: head !== lease, opened: false };
  // This comes first, so that no branch goes out while the forge's client has no login.
  const template = forge && row.state === "unopened"
    ? await look.known.templates.get(look.tips.get(look.base) ?? "", () => forge.template())
    : undefined;
  // CI runs on a push, and for the base that the pull request has then.
  if (forge && row.forgeId && row.openedOn !== baseBranch && !rows.isDry) {
    await forge.retarget(row.forgeId, baseBranch);
    row = rows.update(row, { openedOn: baseBranch });
    look.tell(`${task.name} is based on ${nameOf(look, baseBranch)} now`);
  }
  if (sent.pushed) {
    const answer = rows.isDry ? "" : await remote.push(branch, { commit: head, lease });
    if (answer === undefined) {
      throw waiting(`${branch} has just been pushed to`, "the next try goes on from those commits");
    }
    if (!forge) sent.answer = answer;
    look.tips.set(branch, head);
    row = rows.update(row, { lease: head });
  }
  if (forge && row.state === "unopened") {
    Object.assign(sent, await open(look, task, { row, forge, template }), { opened: true });
  }
  if (forge && !rows.isDry) await sendReplies(look, rows.of(task.id) ?? row, forge);
  return sent;
}

async function open(
  look: Look,
  task: TaskRow,
  { row, forge, template }: { row: PullRequestRow; forge: Forge; template?: string },
): Promise<{ title: string; body: string }> {
  const { remote: { checkout }, rows } = look;
  const { branch, baseBranch, earlier } = row;
  const draft = row.draft || look.draft;
  const texts = await describe(task, {
    message: (await readCommit(checkout, task.landingCommit ?? "")).message,
    demands: demandsOfTask(look, checkout, task),
    forge,
    template,
    below: rowOfBranch(look, baseBranch)?.number,
  });
  const { id: forgeId, number, url } = rows.isDry
    ? { id: undefined, number: undefined, url: undefined }
    : await forge.open({ branch, baseBranch, draft, earlier, ...texts });
  rows.update(row, { state: "open", forgeId, number, url, openedOn: baseBranch });
  return texts;
}

/** GitHub can't be told to take a reply only once, so one that got no answer is looked for first. */
async function sendReplies(look: Look, row: PullRequestRow, forge: Forge): Promise<void> {
  const { rows, caller: { signal } } = look;
  const { forgeId, head, replies: [reply, ...later] } = row;
  if (!forgeId || !head || !reply) return;
  const isThere = async (): Promise<boolean> => {
    const comments = (await forge.comments([forgeId])).get(forgeId) ?? [];
    return comments.some(({ replyKey }) => replyKey === reply.key);
  };
  let hasArrived = reply.sentAt !== undefined && await isThere();
  if (reply.sentAt !== undefined && !hasArrived) {
    // By then the request has been given up at both ends.
    await sleep(reply.sentAt + 2 * patienceMs() - Date.now(), signal);
    hasArrived = await isThere();
  }
  if (!hasArrived) {
    rows.update(row, { replies: [{ ...reply, sentAt: Date.now() }, ...later] });
    await forge.reply(forgeId, { ...reply, text: replyText(reply, head, forge) }).catch(
      (thrown) => {
        if (asError(thrown).kind !== "invalid") throw thrown;
        // Its thread may have been deleted. A pull request that is locked takes no reply at all.
        const again = reply.thread ? [{ ...reply, thread: undefined, sentAt: undefined }] : [];
        rows.update(row, { replies: [...again, ...later] });
        throw thrown;
      },
    );
  }
  await sendReplies(look, rows.update(row, { replies: later }), forge);
}
