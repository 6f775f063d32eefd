/** Plays a script to a live session, in the parts of its program, of lmctl and of the person. */
import assert from "node:assert/strict";
import { setImmediate } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import type { Json, LiveSession, ProviderEvent } from "../../../providers/contract.ts";
import { OutputLine, parseJson } from "../../../team/json.ts";
import { checkEvent } from "../../../team/programs/process/check_event.ts";
import { settlesWithin, sleep } from "../../../team/time.ts";
import type { Action, Protocol } from "./live_scripts.ts";
import { Replay } from "./replay.ts";

export interface Script {
  steps: (Action | { text: string; stream?: "stderr" })[];
  /** Whether lines come in bursts, with no time between them for the reader to act. */
  hurried?: boolean;
  /** The program exits with this after the last step. */
  code: number;
}

export interface PlayedTurn {
  events: ProviderEvent[];
  /** The lines that were read during the turn, and the messages that were sent. */
  lines: Json[];
  sent: Json[];
  /** Whether it ended while the program still ran. */
  endedByItself: boolean;
}

/** A host on whose `PATH` the CLIs seem to be installed. */
export class LivePlayer extends Replay {
  #program: Program;

  constructor() {
    super();
    Object.assign(this.env, { PATH: this.env.HOME });
    for (const name of ["claude", "codex"]) Deno.chmodSync(this.append(name, ""), 0o755);
  }

  override spawn() {
    return this.#program;
  }

  /** This doesn't exist, so a CLI that seems too old in one run is tried again in the next. */
  stateDir() {
    return `${this.env.HOME}/none`;
  }

  /** Gives the turns, and the requests that were granted with and without the person's word. */
  async play(protocol: Protocol, { steps, hurried, code }: Script) {
    const turns: PlayedTurn[] = [];
    const granted = { approved: [] as string[], unasked: [] as string[] };
    const requests = () => program.read.filter((line) => protocol.asks(line));
    /** What the person sees, and what they have said yes to, each with the line behind it. */
    const [shown, approved] = [[] as { id: string; text: string }[], [] as string[]];
    const program = this.#program = new Program(code, (message) => {
      const id = protocol.grants(message);
      if (!id) return;
      // A program takes an answer for that of the latest request with the id.
      const { text = message.text } = requests().findLast((line) =>
        isDeepStrictEqual(protocol.asks(line).value, id.value)
      ) ?? {};
      const index = approved.indexOf(text);
      if (index < 0) granted.unasked.push(text);
      else granted.approved.push(...approved.splice(index, 1));
    });

    let session: LiveSession | undefined;
    let running: Promise<void> | undefined;
    const work = [Promise.resolve(protocol.open(this.#settings(), this)).then((s) => session = s)];
    const runTurn = async () => {
      const [readBefore, sentBefore] = [program.read.length, program.sent.length];
      const events: ProviderEvent[] = [];
      for await (const event of orFailure(session.turn({ text: `message${turns.length + 1}` }))) {
        events.push(event);
        if (checkEvent(event)?.type === "approval") {
          shown.push({ id: event.id, text: requests().at(-1)?.text });
        }
        if (event.type !== "approval_withdrawn") continue;
        const index = shown.findLastIndex(({ id }) => id === event.id);
        if (index >= 0) shown.splice(index, 1);
      }
      const [lines, sent] = [program.read.slice(readBefore), program.sent.slice(sentBefore)];
      turns.push({ events, lines, sent, endedByItself: !program.ended });
      shown.length = 0;
      running = undefined;
    };
    const act = (action: Action) => {
      const n = turns.length + 1;
      if (action === "turn" && !running && session?.usable) work.push(running = runTurn());
      // What a turn throws is reported below, and must not pass for an unhandled error meanwhile.
      running?.catch(() => {});
      if (!running) return;
      if (action === "steer") session.steer?.(`steering${n}`, `steering${n}`);
      if (action === "interrupt") session.interrupt();
      if (action === "allow unknown") session.answer?.("nobody asked", { allow: true });
      const ask = (action === "allow" || action === "deny") && shown.shift();
      if (!ask) return;
      if (action === "allow") approved.push(ask.text);
      session.answer(ask.id, { allow: action === "allow", reason: `reason${n}` });
    };

    await setImmediate();
    for (const step of steps) {
      if (typeof step === "string") {
        if (hurried) await setImmediate();
        act(step);
      } else {
        // An id can only be filled in once the reader has sent it.
        if (hurried && step.text.includes('"$')) await setImmediate();
        const line = program.print(step);
        if (hurried && !protocol.asks(line)) continue;
      }
      await setImmediate();
    }
    program.exit();
    assert.ok(await settlesWithin(Promise.allSettled(work), 30_000), "the reader hangs");
    await Promise.all(work);
    await setImmediate();
    // The ACP client may need a moment more to notice the end of the output.
    if (session?.usable && turns.length > 0) await sleep(20);
    return { turns, granted, usable: session?.usable };
  }

  #settings() {
    const mcp = { name: "lmctl", command: "/x", args: [], envNames: [], tools: [], timeoutMs: 1 };
    const grant = { access: "edit", allow: ["make"], writable: [], teamCommands: [] };
    return { ...grant, dir: this.env.HOME, systemPrompt: "role", mcp, askPerson: true };
  }
}

/** Like a real one, it keeps its lines until they are read, and drops them when it is stopped. */
class Program {
  readonly read: OutputLine[] = [];
  readonly sent: OutputLine[] = [];
  ended = false;
  readonly #unread: OutputLine[] = [];
  #arrived = () => {};

  constructor(readonly code: number, readonly heard: (message: OutputLine) => void) {}

  print({ text, stream }: { text: string; stream?: "stderr" }) {
    const filled = text.replace(/"\$([\w/]+)"/g, (whole, word) => {
      const message = this.sent.find(({ text }) => text.includes(word));
      return JSON.stringify(message?.string("uuid") ?? message?.at("id").value) ?? whole;
    });
    const line = new OutputLine(stream ?? "stdout", filled);
    if (!this.ended) this.#unread.push(line);
    this.#arrived();
    return line;
  }

  exit() {
    this.ended = true;
    this.#arrived();
  }

  write(text: string) {
    assert.ok(parseJson(text).value && text.endsWith("\n"), `it sent ${text}`);
    const message = new OutputLine("stdout", text.trimEnd());
    this.sent.push(message);
    this.heard(message);
  }

  stop() {
    this.#unread.length = 0;
    return Promise.resolve(this.exit());
  }

  async finish() {
    await this.stop();
    return { code: this.code, stderr: "" };
  }

  async *[Symbol.asyncIterator]() {
    while (!this.ended || this.#unread.length > 0) {
      const line = this.#unread.shift();
      if (line) yield this.read[this.read.push(line) - 1];
      else await new Promise<void>((resolve) => this.#arrived = resolve);
    }
  }
}

/** The ACP client refuses an unfit agent with a plain `Error`, which fails the turn in its words. */
async function* orFailure(events: AsyncIterable<ProviderEvent>): AsyncGenerator<ProviderEvent> {
  try {
    yield* events;
  } catch (thrown) {
    if (thrown.constructor !== Error || !thrown.message.startsWith("it ")) throw thrown;
    yield { type: "failure", kind: "provider_error", message: thrown.message };
  }
}
