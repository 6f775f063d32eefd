/**
 * The `nova` CLI that docs/reference/plugins.md describes. It replies with all that its session was told.
 * `run COMMAND` asks to run it; a request to count lasts until it is steered or interrupted; and
 * after `wander` it starts a turn unasked.
 */
import { createInterface } from "node:readline";

const emit = (event: string, fields = {}) => console.log(JSON.stringify({ event, ...fields }));
const resumed = Deno.args.find((arg) => arg.startsWith("--session="))?.split("=")[1];
const session = resumed ?? crypto.randomUUID();
const file = `${Deno.env.get("HOME")}/nova-${session}`;
let busy = false;

for await (const line of createInterface({ input: process.stdin })) {
  const { op, id, text, allow } = JSON.parse(line);
  if (op === "turn" && resumed && !await Deno.stat(file).catch(() => false)) {
    emit("error", { text: "session not found" });
  } else if (op === "turn") {
    busy = true;
    emit("start", { id: session });
    if (text.startsWith("run ")) emit("may-i-run", { id: "1", text: text.slice(4) });
    else if (text.startsWith("Count")) emit("say", { text: "1" });
    else finish(text);
    if (text === "wander") emit("start", { id: session });
  } else if (busy && op === "steer") {
    emit("took", { id });
    finish(text);
  } else if (busy && op === "answer") finish(allow ? "ran it" : "left it");
  else if (busy && op === "interrupt") {
    busy = false;
    emit("stopped");
  }
}

function finish(text: string) {
  busy = false;
  Deno.writeTextFileSync(file, `${text}\n`, { append: true });
  emit("used", { tokens: 7 });
  emit("done", { text: Deno.readTextFileSync(file) });
}
