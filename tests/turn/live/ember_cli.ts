/**
 * A CLI that holds a session on one process, as the real ones do: it reads the history only when it
 * starts. It logs each message. These words in a message's last line make it act:
 * `hold` waits for the file `go` or an interrupt, `deaf` waits and ignores an interrupt,
 * `child` starts a process, `fail` fails, `linger` ignores the end of its input.
 */
import { createInterface } from "node:readline";

const home = Deno.env.get("HOME");
const { session = crypto.randomUUID(), access } = JSON.parse(Deno.args[0]);
const file = `${home}/ember-${session}`;
const history = await Deno.readTextFile(file).then(JSON.parse, () => []);
const emit = (event: object) => console.log(JSON.stringify(event));
const log = (entry: object) =>
  Deno.writeTextFileSync(
    `${home}/ember.log`,
    `${JSON.stringify({ pid: Deno.pid, ...entry })}\n`,
    { append: true },
  );
let interrupted = false;

for await (const line of createInterface({ input: process.stdin })) {
  const { text } = JSON.parse(line);
  interrupted = text === undefined;
  if (interrupted) log({ interrupt: true });
  else run(text);
}

async function run(text: string) {
  const has = (word: string) => text.split("\n").at(-1).split(" ").includes(word);
  const sleep = () => new Deno.Command("sleep", { args: ["600"], stdout: "null", stderr: "null" });
  const child = has("child") ? sleep().spawn() : undefined;
  child?.unref();
  if (has("linger")) setInterval(() => {}, 1000);
  const earlier = [...history];
  history.push(text);
  // A kill must not leave the history empty.
  Deno.writeTextFileSync(`${file}.draft`, JSON.stringify(history));
  Deno.renameSync(`${file}.draft`, file);
  emit({ type: "session", id: session });
  emit({ type: "usage", usage: { inputTokens: 10, costUsd: 0.25 }, model: "ember-1" });
  emit({ type: "text", text: "working" });
  log({ text, earlier, access, child: child?.pid, token: Deno.env.get("LMCTL_TURN") });
  while (has("hold") || has("deaf")) {
    if (interrupted && !has("deaf")) return emit({ type: "failure", kind: "interrupted" });
    if (await Deno.stat(`${home}/go`).catch(() => false)) break;
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
  if (has("fail")) emit({ type: "failure", kind: "provider_error", message: "told to" });
  else emit({ type: "result", text: `re: ${text.split("\n").at(-1)}` });
}
