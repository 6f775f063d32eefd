import { type Sandbox, until } from "../support/sandbox.ts";
import { openStore } from "../support/store.ts";

export const QUEUE_ON = { LMCTL_MAILBOX_QUEUE_ENABLED: "true" };

/** Makes a command come from a member. */
export function from(box: Sandbox, alias: string) {
  return { env: { LMCTL_SELF_SESSIONID: box.sessionOf(alias)! } };
}

/** Puts texts straight into a lane, which is far cheaper than a chat for each. Gives their names. */
export function queue(box: Sandbox, [sender, receiver]: [string, string], texts: string[]) {
  using db = openStore(box);
  const idOf = (alias: string) =>
    db.prepare("SELECT id FROM members WHERE alias = ?").get(alias)!.id;
  const lane = [idOf(sender), idOf(receiver)];
  const insert = db.prepare(
    `INSERT INTO messages (sender_id, receiver_id, in_lane, state, hops, budgets, created_at, text)
     VALUES (?, ?, 1, 'queued', 1, '[]', ?, ?)`,
  );
  db.exec("BEGIN IMMEDIATE");
  const names = texts.map((text) => `msg_${insert.run(...lane, Date.now(), text).lastInsertRowid}`);
  db.exec("COMMIT");
  return names;
}

export async function startRelay(box: Sandbox) {
  const running = box.start(["serve", "start", "--port", "0"]);
  await until("the relay runs", () => running.stderr.includes("the relay is running"));
  return running;
}

/** The names of the messages that a `mail` command lists. */
export async function listed(box: Sandbox, args: string[], options = {}) {
  const { messages } = await box.json(["mail", ...args], options);
  return messages.map(({ message_id }) => message_id);
}
