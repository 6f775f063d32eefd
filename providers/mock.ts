/** A scripted provider with no model behind it: it acts on the lines that begin with `!`. */
import { dirname, join, resolve } from "node:path";
import { mayChange } from "./adapter/permit.ts";
import type { Host, Provider, ProviderEvent, Turn } from "./contract.ts";
import { FAILURE_KINDS } from "./events.ts";

const MODEL = "mock-1";
const DIRECTIVE = /^!(say|sleep|ask|write|turns|spend|fail)(?:[ \t]+(.*))?$/s;

const mock: Provider = {
  apiVersion: 1,
  name: "mock",
  models: { names: [MODEL] },
  efforts: "any",
  access: ["read", "edit", "full"],
  allow: true,
  usage: true,
  launch: (turn, host) => runScript(turn, host, { id: `mock-${crypto.randomUUID()}`, turns: 1 }),
  async *resume(turn, host) {
    const { id } = turn.session;
    const earlier = await Deno.stat(sessionFile(host, id)).catch(() => undefined);
    if (earlier) yield* runScript(turn, host, { id, turns: earlier.size + 1 });
    else yield { type: "failure", kind: "session_not_found", message: `no session "${id}"` };
  },
  observeModel: () => MODEL,
};
export default mock;

async function* runScript(
  turn: Turn,
  host: Host,
  session: { id: string; turns: number },
): AsyncGenerator<ProviderEvent> {
  // One byte a turn: appending can't leave a session half-written.
  Deno.writeTextFileSync(sessionFile(host, session.id), ".", { append: true });
  yield { type: "session", id: session.id };
  const script = turn.text.split(/\r?\n/).map((line) => line.match(DIRECTIVE)).filter((m) => !!m);
  const reply = script.length > 0 ? [] : [turn.text];
  let costUsd = 0;
  yield { type: "usage", usage: { costUsd }, model: MODEL };

  for (const [line, verb, rest = ""] of script) {
    const [, quoted, bare = "", text = ""] = rest.match(/^(?:"([^"]*)"|(\S*))[ \t]*(.*)$/s) ?? [];
    const subject = quoted ?? bare;
    if (verb === "say") reply.push(rest);
    if (verb === "turns") reply.push(String(session.turns));
    if (verb === "sleep") await sleep(amount(line, subject), host.signal);
    if (verb === "spend") {
      yield { type: "usage", usage: { costUsd: costUsd += amount(line, subject) } };
    }
    if (verb === "ask") {
      yield { type: "tool", name: "chat", detail: subject };
      reply.push(await host.chat(subject, text).catch((error) => error.message));
    }
    if (verb === "write") {
      const path = resolve(turn.dir, subject);
      const denied = !mayChange(turn, path);
      yield { type: "tool", name: "write", detail: subject, denied };
      if (!denied) {
        Deno.mkdirSync(dirname(path), { recursive: true });
        Deno.writeTextFileSync(path, `${text}\n`);
      }
      reply.push(
        denied ? `denied: access=${turn.access} can't write ${subject}` : `wrote ${subject}`,
      );
    }
    if (verb === "fail") {
      const kind = FAILURE_KINDS.find((kind) => kind === subject) ?? "provider_error";
      return yield { type: "failure", kind, message: `scripted failure (${line})` };
    }
  }
  yield { type: "result", text: reply.join("\n"), model: MODEL };
}

function sessionFile(host: Host, id: string): string {
  return join(host.stateDir(), `${encodeURIComponent(id)}.turns`);
}

function amount(line: string, text: string): number {
  if (/^\d*\.?\d+$/.test(text)) return Number(text);
  throw new Error(`"${line}" needs a number`);
}

function sleep(seconds: number, signal: AbortSignal): Promise<void> {
  const over = AbortSignal.any([
    signal,
    AbortSignal.timeout(Math.min(seconds * 1000, 2 ** 31 - 1)),
  ]);
  return new Promise((resolve, reject) => {
    over.onabort = () => signal.aborted ? reject(signal.reason) : resolve();
    signal.throwIfAborted();
  });
}
