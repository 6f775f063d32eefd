/** What must hold of messages. Each check yields its faults. */
import { until } from "../support/sandbox.ts";
import type { World } from "./world.ts";

const CHATS = ["chat", "wait", "detach", "queue", "call"];

/** Every accepted message is answered, queued or visibly failed, as its sender was told. */
export async function* messagesAccountedFor(world: World) {
  const { messages } = await world.json(["mail", "sent", "-n", "1000000"]);
  const pending = new Set((await world.json(["mail", "pending"])).messages.map(({ id }) => id));
  const byName = new Map(messages.map((message) => [message.message_id, message]));
  const answered = new Set(world.logged("answered").flatMap(({ words }) => words));

  for (const { message_id, id, state, error } of messages) {
    if (state === "in_flight") yield `${message_id} is in flight with nobody at work`;
    if (state === "failed" && !error) yield `${message_id} failed for no reason given`;
    if (state === "queued" && !pending.has(id)) yield `${message_id} is queued out of sight`;
  }
  for (const { tag, json } of world.reports(...CHATS).filter(({ json }) => json.message_id)) {
    const { id, state, preview } = byName.get(json.message_id) ?? {};
    const about = `${json.message_id} (${tag}) was reported as ${json.status}`;
    if (!preview?.startsWith(`%say ${tag}\n`)) yield `${about}, but is lost`;
    else if (!["delivered", "queued", "failed"].includes(state)) yield `${about}, but is ${state}`;
    if (json.status === "ok" && !hasTag(json.replyText, tag)) yield `${about} with another's reply`;
    if (json.status === "enqueued" && state === "failed" && !pending.has(id)) {
      yield `${about}, but failed out of sight`;
    }
    if (state !== "delivered") continue;
    const [turn] = world.query(
      "SELECT reply, provider FROM turns WHERE id = (SELECT turn_id FROM messages WHERE id = ?)",
      id,
    );
    if (!hasTag(turn?.reply, tag) || (turn.provider !== "mock" && !answered.has(tag))) {
      yield `${about} and stands as delivered, but was never answered`;
    }
  }
  for (const { json: { message_id, status } } of world.reports(...CHATS, "read")) {
    const told = { ok: "delivered", error: "failed" }[status];
    const state = byName.get(message_id)?.state;
    if (message_id && told && state !== told) yield `${message_id} was ${told}, but is ${state}`;
  }
}

export function* repeatsMarked(world: World) {
  const sent = new Set(world.reports(...CHATS).map(({ tag }) => tag));
  const heard = new Set();
  for (const [tag, mark] of world.logged("heard").map(({ words }) => words)) {
    if (!sent.has(tag)) continue;
    if (heard.has(tag) && mark !== "repeat") yield `${tag} came twice, with no warning`;
    heard.add(tag);
  }
}

/** With the killing over, a relay delivers all that is queued. */
export async function* lanesDrain(world: World) {
  const open = async () =>
    (await world.json(["mail", "pending"])).messages.filter(({ state }) => state !== "failed");
  const relay = world.start(["serve", "start", "--port", "0"]);
  await until("the lanes are empty", async () => (await open()).length === 0 && await world.calm())
    .catch(() => {});
  for (const { message_id, state, error } of await open()) {
    yield `${message_id} is still ${state}: ${error}`;
  }
  await relay.end();
  yield* messagesAccountedFor(world);
}

function hasTag(reply: unknown, tag: string) {
  return String(reply).split(/\s/).includes(tag);
}
