/**
 * What a flow tells its agents. Some providers keep a session's first system prompt, so all that
 * matters to one op is in its message too. The lines of a task, reply or message stay as they are.
 */
import { join } from "node:path";
import type { Claim } from "../../turn/claim/mod.ts";
import { sessionRow, type StoredInboxMessage } from "../../base/store/mod.ts";
import { briefingUpdate, systemPrompt, type TurnRequest } from "../../turn/mod.ts";
import { excerpt } from "../../words.ts";
import { PLAN_FILE, replyFile } from "./folder.ts";
import type { Op, Plan } from "./plan.ts";
import type { FlowRun } from "./run.ts";

type Part = string | false | undefined;

const TASK_CHARS = 8000;
const REPLIES_CHARS = 200_000;

export function paragraphs(...parts: Part[]): string {
  return parts.filter(Boolean).join("\n\n");
}

/** A teamfile's member keeps its own briefing, and hears what a seed or chat would have told it. */
export function briefed(
  run: FlowRun,
  claim: Claim,
  said: { system: string; text: string },
): Pick<TurnRequest, "systemPrompt" | "text"> {
  if (!run.settings.teamfile) return { systemPrompt: said.system, text: said.text };
  const { team, member: { id, line } } = claim;
  const briefing = line.sessionId && sessionRow(run.store, line.provider, line.sessionId)?.briefing;
  const notes = !briefing && team.members[0].id === id && team.file.notes.trim();
  const news = briefing
    ? briefingUpdate(claim, briefing)
    : notes && `The teamfile's notes are your standing instructions:\n${notes}`;
  return {
    systemPrompt: paragraphs(systemPrompt(claim), said.system),
    text: paragraphs(news, said.text),
  };
}

export function workerPrompt(run: FlowRun, plan: Plan, op: Op): string {
  return paragraphs(
    whoAndWhere(run, plan, op),
    "Each message gives you one op. Do that op only: others do the rest. When a later message " +
      "names another op, folder or inbox, go by that.",
    plan.task && `The task of the whole flow:\n${excerpt(plan.task, TASK_CHARS)}`,
  );
}

export function opMessage(
  run: FlowRun,
  plan: Plan,
  { op, mail, unread }: { op: Op; mail: readonly StoredInboxMessage[]; unread: number },
): string {
  return paragraphs(
    `[lmctl] ${whoAndWhere(run, plan, op)}`,
    goalLine(run, plan),
    run.step(op.id).turns > 0 &&
      "[lmctl] An earlier try at this op didn't finish. Look at what it did before you go on.",
    replies(run, plan.ops.filter(({ id }) => op.after.includes(id))),
    ...mail.map(({ message: { from, from_op, content } }) =>
      `[lmctl] Inbox message from ${from}${from_op ? ` (op ${from_op})` : ""}:\n${content}`
    ),
    unread > 0 && `[lmctl] ${unread} more unread in the inbox didn't fit here.`,
    `[lmctl] Your op, ${op.id}:\n${op.task}`,
  );
}

export function synthesisMessage(run: FlowRun, plan: Plan): string {
  return paragraphs(
    goalLine(run, plan),
    replies(run, plan.ops),
    "[lmctl] Every op is done. Sum their results up, in Markdown, for the person who set the " +
      "task: what was found or made, where it is, and what is in doubt or left to do. Change no " +
      "files. Your reply is saved as it is.",
  );
}

function whoAndWhere(run: FlowRun, plan: Plan, op: Op): string {
  const role = plan.agents.find(({ id }) => id === op.agent)?.role;
  const mates = plan.agents.filter(({ id }) => id !== op.agent)
    .map(({ id, role }) => role ? `${id} (${excerpt(role, 100)})` : id);
  const { inbox, worktrees } = run.settings;
  return [
    `You are ${op.agent}, running op ${op.id} of an lmctl flow.`,
    role && `Your role: ${excerpt(role, 4000)}`,
    mates.length > 0 && `Your teammates: ${excerpt(mates.join(", "), 3000)}.`,
    `Put the files that you produce in ${join(run.folder, op.agent)}/, unless the op says where. ` +
    `End with a reply that states your result: it is saved there as ${op.id}.md, and later ops ` +
    "get it.",
    worktrees && "You run in a git worktree of your own, which has the work of the ops before " +
      "yours. Change the project there; what you leave is committed when you end.",
    inbox?.id && `The team inbox is ${inbox.id}. To signal a teammate while you work, call the ` +
      "`team_send` tool of the `lmctl` MCP server with `text` and `to` (ids, or all); " +
      "`team_receive` gives your new messages. Without those tools, run " +
      '`lmctl team send "TEXT" --to ID` and `lmctl team receive`. Your reply is posted for you.',
  ].filter(Boolean).join("\n");
}

/** The whole task is the orchestrator's to act on, so a message only points at it. */
function goalLine(run: FlowRun, { task }: Plan): Part {
  const [first] = task.trim().split("\n", 1);
  const where = join(run.folder, PLAN_FILE);
  return first && `[lmctl] The flow's task, which ${where} has in full: ${excerpt(first, 2000)}`;
}

function replies(run: FlowRun, ops: readonly Op[]): string {
  const room = Math.floor(REPLIES_CHARS / ops.length);
  return paragraphs(...ops.map((op) => {
    const reply = run.reply(op.id) ?? "";
    const cut = reply.length > room
      ? `, cut short; it is whole in ${replyFile(run.folder, op)}`
      : "";
    const from = `${op.agent}, whose files are in ${join(run.folder, op.agent)}/`;
    return `[lmctl] The reply to op ${op.id} by ${from}${cut}:\n${excerpt(reply, room)}`;
  }));
}
