/** Everyday commands on a store with a long history, against one with a short history. */
import assert from "node:assert/strict";
import { postMessage } from "../team/talk/inbox/send.ts";
import { addEvents } from "../team/base/store/events.ts";
import { stampRead, unreadOf } from "../team/base/store/inbox_messages.ts";
import { allInboxes, readersOf } from "../team/base/store/inboxes.ts";
import { type MemberRow, membersOfTeam } from "../team/base/store/members.ts";
import { addMessage, markInFlight, settleMessage } from "../team/base/store/messages.ts";
import type { Store } from "../team/base/store/store.ts";
import { addTurn, beginTurn, endTurn, recordUsage } from "../team/base/store/turns.ts";
import { medians, type Row } from "./support/measure.ts";
import { Rig } from "./support/rig.ts";

const COMMANDS: [name: string, args: string, expected: RegExp][] = [
  ["chat", "Lead hello", /^re: hello$/m],
  ["health", "team.lmctl", /Reviewer/],
  ["tail", "Coder", /A reply of/],
  ["status", "", /team\.lmctl/],
  ["team send", "hello -t work --from writer --to editor", /editor/],
  ["team receive", "-t work --as editor", /hello/],
];
const TEXT = "a few lines, as most are. ".repeat(10);

export default async function (): Promise<Row[]> {
  await using short = await withHistory(100);
  await using long = await withHistory(100_000);
  const time = await medians(21, async () => {
    const figures: Record<string, number> = {};
    for (const [name, args, expected] of COMMANDS) {
      const words = `${name} ${args}`.trim().split(" ");
      figures[`${name} short`] = await short.watch.lmctl(words, expected);
      figures[`${name} long`] = await long.watch.lmctl(words, expected);
    }
    return figures;
  });
  return COMMANDS.map(([name]) => ({
    name: `${name}, 100,000 stored`,
    value: time[`${name} long`],
    baseline: time[`${name} short`],
    against: "100 stored",
    target: 1.2,
  }));
}

/** That many turns, messages and inbox messages: all of one team, of today, and since its commit. */
async function withHistory(count: number): Promise<Rig> {
  const rig = await Rig.withTeam();
  await rig.git(["init"]);
  await rig.git(["commit", "--allow-empty", "-m", "start"]);
  await rig.ok(["team", "create", "work", "-m", "writer,editor"]);
  using store = rig.openStore();
  const members = membersOfTeam(store, rig.path("team.lmctl"));
  const { id } = allInboxes(store)[0];
  const [, editor] = readersOf(store, id);
  store.transaction(() => {
    for (let i = 0; i < count; i++) {
      addPastTurn(store, members[i % members.length], members[(i + 1) % members.length]);
      postMessage(store, id, { from: "writer", to: ["editor"], content: TEXT });
    }
    const seqs = unreadOf(store, editor.id).map(({ seq }) => seq);
    assert.equal(seqs.length, count);
    stampRead(store, editor, { seqs, at: new Date().toISOString() });
  });
  return rig;
}

function addPastTurn(store: Store, member: MemberRow, sender: MemberRow): void {
  const from = { senderId: sender.id, owner: "gone" };
  const turn = { memberId: member.id, provider: "claude", sessionId: member.sessionId ?? "" };
  const id = addTurn(store, { ...turn, ...from, kind: "chat" });
  const mail = { receiverId: member.id, text: `A message of ${TEXT}`, hops: 0, budgets: [] };
  const message = addMessage(store, { ...mail, ...from });
  markInFlight(store, message.id, { id, owner: from.owner, newAttempt: true });
  beginTurn(store, id, { prompt: mail.text, messages: 1 });
  addEvents(store, id, [{ at: Date.now(), type: "tool", text: "Bash deno task test" }]);
  recordUsage(store, id, { model: "claude-opus-5", inputTokens: 9, outputTokens: 1, costUsd: 0.1 });
  endTurn(store, id, { reply: `A reply of ${TEXT}` });
  settleMessage(store, message.id, { state: "delivered" });
}
