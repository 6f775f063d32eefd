/** A provider that reports what `mock` doesn't: tokens, models, streamed text and reset times. */
import { type Sandbox, until } from "../support/sandbox.ts";

/**
 * A message's last line that begins with `%play` names a file of steps. A step is an event, or it
 * sleeps, waits for a file, calls a teammate, or writes the turn's address to a file.
 */
const PROVIDER = `
const exists = (path) => Deno.stat(path).then(() => true, () => false);
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
async function* play(turn, host, id) {
  yield { type: "session", id };
  const file = [...turn.text.matchAll(/%play (\\S+)/g)].at(-1)?.[1];
  for (const step of file ? JSON.parse(Deno.readTextFileSync(file)) : []) {
    if (step.type) yield step;
    if (step.type === "result" || step.type === "failure") return;
    if (step.sleep) await sleep(step.sleep);
    if (step.call) await host.chat(step.call, step.text);
    if (step.share) Deno.writeTextFileSync(step.share, host.env.LMCTL_TURN);
    while (step.until && !await exists(step.until)) {
      host.signal.throwIfAborted();
      await sleep(25);
    }
  }
  yield { type: "result", text: "Ready." };
}
export default {
  apiVersion: 1,
  name: "scripted",
  access: ["read", "edit", "full"],
  launch: (turn, host) => play(turn, host, crypto.randomUUID()),
  resume: (turn, host) => play(turn, host, turn.session.id),
  observeModel: () => undefined,
};`;

export async function addScriptedProvider(box: Sandbox) {
  await box.ok(["plugin", "add", box.write(`${box.root}/scripted.js`, PROVIDER), "--yes"]);
}

/** A message that makes a scripted member take some steps. */
export function play(box: Sandbox, ...steps: object[]) {
  return `%play ${box.write(`${box.root}/${crypto.randomUUID()}.json`, JSON.stringify(steps))}`;
}

/** Has a scripted member ask a question. The command's output is the answer that it gets. */
export async function startQuestion(box: Sandbox, member: string, ask: string[]) {
  const file = `${box.root}/${crypto.randomUUID()}`;
  box.start(["chat", member, play(box, { share: file }, { until: `${file}.end` }), "--ask", "1h"]);
  const LMCTL_TURN = await until("its turn runs", () => box.exists(file) && box.read(file));
  return box.start(["ask", ...ask], { env: { LMCTL_TURN } });
}
