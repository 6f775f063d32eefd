import { join } from "node:path";
import { asError } from "../../error.ts";
import {
  EVERYONE,
  HeldMessages,
  inboxById,
  memberNamed,
  postMessage,
  waitingFor,
} from "../../talk/inbox/mod.ts";
import type { StoredInboxMessage } from "../../base/store/mod.ts";
import { findMember, type Team } from "../../members/teamfile/mod.ts";
import { exists, makeFolder, replyFile, saveFile } from "./folder.ts";
import { checksOfOp } from "./op_checks.ts";
import type { Op, Plan } from "./plan.ts";
import { briefed, opMessage, workerPrompt } from "./prompts.ts";
import type { FlowRun } from "./run.ts";
import { withTurn } from "../run/mod.ts";
import { runStep } from "./step.ts";
import { commitOp, gatherWork } from "./worktrees.ts";

/** A plan, and the team that runs it. */
export interface PlanRun {
  run: FlowRun;
  plan: Plan;
  team: Team;
}

const MAIL_CHARS = 100_000;

export async function runOp(planRun: PlanRun, op: Op): Promise<void> {
  const { run, plan, team } = planRun;
  const { settings } = run;
  let handover: HeldMessages | undefined;
  const reply = await runStep(run, {
    id: op.id,
    member: findMember(team, op.agent),
    checks: checksOfOp(run, op),
    async request(claim, held) {
      const writable = [makeFolder(join(run.folder, op.agent))];
      if (settings.worktrees) await gatherWork(run, claim.member, op);
      const inbox = settings.inbox?.id;
      const reader = inbox && memberNamed(inboxById(run.store, inbox), op.agent);
      const isNews = ({ message }: StoredInboxMessage): boolean =>
        !op.after.some((id) => id === message.from_op && run.reply(id) === message.content);
      handover = reader
        ? held.use(new HeldMessages(run.caller.runtime, reader, (all) => fitting(all, isNews)))
        : undefined;
      // Runs before the handover is given back, and in every case.
      held.defer(() => readIfDone(run, op, handover));
      const mail = handover?.messages.filter(isNews) ?? [];
      const unread = reader ? waitingFor(run.store, reader).length : 0;
      const text = opMessage(run, plan, { op, mail, unread });
      return {
        ...briefed(run, claim, { system: workerPrompt(run, plan, op), text }),
        op: { id: op.id, agent: op.agent, inbox },
        maxAccess: plan.agents.find(({ id }) => id === op.agent)?.access ?? settings.access,
        writable,
      };
    },
    done: (reply) => postResult(run, op, reply),
  });
  if (reply !== undefined) await keepWork(planRun, op, true);
}

/** An op's reply goes to the whole inbox. Losing the inbox is no reason to lose the op. */
export function postResult(run: FlowRun, op: Op, content: string): void {
  const inbox = run.settings.inbox?.id;
  if (inbox === undefined) return;
  try {
    postMessage(run.store, inbox, { from: op.agent, to: [EVERYONE], content, fromOp: op.id });
  } catch (thrown) {
    run.listener?.warned(`the result of ${op.id} wasn't posted: ${asError(thrown).message}`);
  }
}

/** Saves a finished op's reply and commits its work. On a resume, it makes up for what is missing. */
export async function keepWork({ run, team }: PlanRun, op: Op, fresh: boolean): Promise<void> {
  try {
    const path = replyFile(run.folder, op);
    if (fresh || !exists(path)) saveFile(run.folder, path, run.reply(op.id) ?? "");
    if (run.settings.worktrees) await commitOp(run, findMember(team, op.agent), op);
  } catch (thrown) {
    run.troubled = true;
    run.listener?.warned(`${op.id} is done, but not saved: ${asError(thrown).explanation}`);
  }
}

/** Mail that came with a try that failed comes again with the next. */
function readIfDone(run: FlowRun, op: Op, handover: HeldMessages | undefined): void {
  if (withTurn(run.store, run.step(op.id), true).state !== "done") return;
  run.store.attempt(() => handover?.markRead());
}

/** The latest messages that fit in one op's message. The rest stay unread. */
function fitting(
  unread: readonly StoredInboxMessage[],
  takesRoom: (entry: StoredInboxMessage) => boolean,
): StoredInboxMessage[] {
  let room = MAIL_CHARS;
  return unread.toReversed().filter((entry) => {
    const size = takesRoom(entry) ? entry.message.content.length + 100 : 0;
    if (size > room) return false;
    room -= size;
    return true;
  }).reverse();
}
