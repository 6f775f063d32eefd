/** Runs the lines of one message to `mock`. */
import { dirname, join, resolve } from "node:path";
import { INTERRUPTED } from "../adapter/failure.ts";
import { mayChange, mayRun } from "../adapter/permit.ts";
import type { Failure, Host, LiveSettings, ProviderEvent } from "../contract.ts";
import { FAILURE_CAUSES, FAILURE_KINDS } from "../events.ts";

export const MODEL = "mock-1";
const DIRECTIVE = /^!(say|sleep|ask|write|run|turns|spend|fail)(?:[ \t]+(.*))?$/s;

type Events<Result = void> = AsyncGenerator<ProviderEvent, Result>;
type Decision = { allow: boolean; reason?: string };

export class ScriptedTurn {
  readonly #settings: LiveSettings;
  readonly #host: Host;
  readonly #interrupt = new AbortController();
  readonly #stopped: AbortSignal;
  readonly #steering: { id: string; text: string }[] = [];
  readonly #reply: string[] = [];
  #wake?: () => void;
  #approval?: { id: string; decide(decision: Decision): void };
  #turns = 0;
  #costUsd = 0;

  constructor(settings: LiveSettings, host: Host) {
    this.#settings = settings;
    this.#host = host;
    this.#stopped = AbortSignal.any([host.signal, this.#interrupt.signal]);
  }

  async *run(text: string, { id, isNew }: { id: string; isNew: boolean }): Events {
    const file = join(this.#host.stateDir(), `${encodeURIComponent(id)}.turns`);
    const earlier = isNew ? { size: 0 } : await Deno.stat(file).catch(() => undefined);
    if (!earlier) {
      return yield { type: "failure", kind: "session_not_found", message: `no session "${id}"` };
    }
    // One byte a turn: appending can't leave a session half-written.
    Deno.writeTextFileSync(file, ".", { append: true });
    this.#turns = earlier.size + 1;
    yield { type: "session", id };
    yield { type: "usage", usage: { costUsd: 0 }, model: MODEL };
    try {
      const failure = yield* this.#runText(text);
      yield failure ?? { type: "result", text: this.#reply.join("\n"), model: MODEL };
    } catch (error) {
      if (!this.#interrupt.signal.aborted) throw error;
      yield INTERRUPTED;
    }
  }

  steer(id: string, text: string): void {
    this.#steering.push({ id, text });
    this.#wake?.();
  }

  interrupt(): void {
    this.#interrupt.abort();
  }

  answer(id: string, decision: Decision): void {
    if (this.#approval?.id === id) this.#approval.decide(decision);
  }

  /** Runs each line, and after it any steering that has come. It gives the failure, if one ends it. */
  async *#runText(text: string): Events<ProviderEvent | undefined> {
    const script = text.split(/\r?\n/).map((line) => DIRECTIVE.exec(line)).filter((m) => !!m);
    for (const [line, verb, rest = ""] of script.length > 0 ? script : [["", "say", text]]) {
      this.#interrupt.signal.throwIfAborted();
      if (verb === "fail") return scriptedFailure(line, rest);
      const said = yield* this.#runLine(line, verb, rest);
      if (said !== undefined) {
        yield { type: "delta", text: this.#reply.push(said) > 1 ? `\n${said}` : said };
      }
      for (let next; !this.#stopped.aborted && (next = this.#steering.shift());) {
        yield { type: "steered", id: next.id };
        const failure = yield* this.#runText(next.text);
        if (failure) return failure;
      }
    }
  }

  /** Gives what the line adds to the reply. */
  async *#runLine(line: string, verb: string, rest: string): Events<string | undefined> {
    const [subject, text] = splitSubject(rest);
    switch (verb) {
      case "say":
        return rest;
      case "turns":
        return String(this.#turns);
      case "sleep":
        await this.#sleep(amount(line, subject));
        return undefined;
      case "spend":
        yield { type: "usage", usage: { costUsd: this.#costUsd += amount(line, subject) } };
        return undefined;
      case "ask":
        yield { type: "tool", name: "chat", detail: subject };
        return await this.#unlessStopped(
          this.#host.chat(subject, text).catch((error) => error.message),
        );
      case "run": {
        const granted = mayRun(this.#settings, rest);
        const denial = yield* this.#call({ tool: "run", command: rest }, rest, granted);
        if (!denial) yield { type: "tool_result", exitCode: 0, output: "" };
        return denial ?? `ran ${rest}`;
      }
      case "write": {
        const path = resolve(this.#settings.dir, subject);
        const granted = mayChange(this.#settings, path);
        const denial = yield* this.#call({ tool: "write", path }, subject, granted);
        if (denial) return denial;
        Deno.mkdirSync(dirname(path), { recursive: true });
        Deno.writeTextFileSync(path, `${text}\n`);
        return `wrote ${subject}`;
      }
    }
  }

  /** Reports a call, and asks the person about one beyond the grant. It gives the denial, if any. */
  async *#call(
    call: { tool: string; command?: string; path?: string },
    detail: string,
    granted: boolean,
  ): Events<string | undefined> {
    let decision: Decision = { allow: granted };
    if (!granted && this.#settings.askPerson) {
      const { promise, resolve: decide } = Promise.withResolvers<Decision>();
      const id = crypto.randomUUID();
      this.#approval = { id, decide };
      yield { type: "approval", id, ...call };
      try {
        decision = await this.#unlessStopped(promise);
      } catch (error) {
        yield { type: "approval_withdrawn", id };
        throw error;
      }
    }
    yield { type: "tool", name: call.tool, detail, denied: !decision.allow };
    if (decision.allow) return undefined;
    const denial = `denied: access=${this.#settings.access} can't ${call.tool} ${detail}`;
    return decision.reason ? `${denial} (${decision.reason})` : denial;
  }

  /** Steering ends the wait, so that a test needn't guess how long to sleep. */
  async #sleep(seconds: number): Promise<void> {
    const { promise, resolve: wake } = Promise.withResolvers<void>();
    const timer = setTimeout(wake, Math.min(seconds * 1000, 2 ** 31 - 1));
    this.#wake = wake;
    if (this.#steering.length > 0) wake();
    await this.#unlessStopped(promise).finally(() => clearTimeout(timer));
  }

  /** A listener that stayed would keep this turn in memory for as long as the session is warm. */
  #unlessStopped<T>(work: Promise<T>): Promise<T> {
    return new Promise<T>((resolve, reject) => {
      const stop = (): void => reject(this.#stopped.reason);
      this.#stopped.addEventListener("abort", stop);
      work.then(resolve, reject).finally(() => this.#stopped.removeEventListener("abort", stop));
      this.#stopped.throwIfAborted();
    });
  }
}

/** `!fail KIND`, or `!fail CAUSE [SECONDS] [model]` for a failure after the message was taken. */
function scriptedFailure(line: string, rest: string): Failure {
  const [name, ...words] = rest.trim().split(/\s+/);
  const message = `scripted failure (${line})`;
  const cause = FAILURE_CAUSES.find((cause) => cause === name);
  if (!cause) {
    const kind = FAILURE_KINDS.find((kind) => kind === name) ?? "provider_error";
    return { type: "failure", kind, message };
  }
  const seconds = words.find((word) => word !== "model");
  const isThrottled = cause !== "context_full" && cause !== "cli_too_old";
  return {
    type: "failure",
    kind: isThrottled ? "upstream_throttled" : "provider_error",
    message,
    cause,
    resetAt: seconds ? Date.now() + amount(line, seconds) * 1000 : undefined,
    modelOnly: words.includes("model"),
    messageKept: true,
  };
}

/** The first word, which may be in quotes, and the rest. */
function splitSubject(rest: string): [string, string] {
  const [, quoted, bare = "", text = ""] = rest.match(/^(?:"([^"]*)"|(\S*))[ \t]*(.*)$/s) ?? [];
  return [quoted ?? bare, text];
}

function amount(line: string, text: string): number {
  if (/^\d*\.?\d+$/.test(text)) return Number(text);
  throw new Error(`"${line}" needs a number`);
}
