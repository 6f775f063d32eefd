/** Drives a provider's live session on the real host, without the rest of lmctl. */
import assert from "node:assert/strict";
import { join } from "node:path";
import type {
  Invocation,
  Line,
  LiveMessage,
  LiveSession,
  LiveSettings,
  Provider,
  ProviderEvent,
  ProviderProcess,
  Session,
} from "../../../providers/contract.ts";
import { checkEvent, ProviderHost } from "../../../team/programs/process/mod.ts";
import { type Sandbox, until } from "../../support/sandbox.ts";

const TEAM_SERVER = join(import.meta.dirname!, "team_server.cjs");

/** How a CLI says that it has a steering text, if the text can come too late for its turn. */
const STEERING_RECEIPTS: Record<string, ((line: Line) => boolean) | undefined> = {
  codex: (line) => line.string("result.turnId") !== undefined,
  pi: (line) => line.string("command") === "steer",
};

/** A function for each type of event to act on. */
type Listeners = Partial<Record<ProviderEvent["type"], (event: ProviderEvent) => unknown>>;

export class LiveDriver implements AsyncDisposable {
  session?: LiveSession;
  /** The session as lmctl would store it, for the next `open` or `resume`. */
  stored?: Session;
  pid?: number;
  /** The arguments of each program that was started. */
  readonly arguments: (readonly string[])[] = [];
  readonly host: ProviderHost;
  readonly settings: LiveSettings;
  readonly provider: Provider;
  #steeringReceipts = 0;

  /** `changes` are to the settings of a member at `edit`. */
  constructor(box: Sandbox, provider: Provider, changes: Partial<LiveSettings> = {}) {
    const folder = box.env.PATH.split(":").find((dir) =>
      box.exists(join(dir, provider.command ?? ""))
    );
    assert.ok(folder, `${provider.command} is not on the sandbox's PATH`);
    const program = provider.command ? [join(folder, provider.command)] : [];
    // The host adds to this process's environment, none of which the program may get.
    const cleared = Object.keys(Deno.env.toObject()).map((name) => [name, undefined]);
    this.provider = provider;
    this.host = new ProviderHost({ provider, program }, {
      dir: box.dir,
      mark: crypto.randomUUID(),
      scratch: join(box.root, crypto.randomUUID()),
      env: { ...Object.fromEntries(cleared), ...box.env },
      signal: new AbortController().signal,
      spawned: (pid) => this.pid = pid,
    });
    const { spawn } = this.host;
    Object.assign(this.host, {
      stateDir: () => box.home,
      spawn: (invocation: Invocation) => {
        this.arguments.push(invocation.args);
        return overhear(spawn(invocation), (line) => {
          if (STEERING_RECEIPTS[provider.name]?.(line)) this.#steeringReceipts++;
        });
      },
    });
    const server = { name: "lmctl", command: "node", args: [TEAM_SERVER] };
    this.settings = {
      dir: box.dir,
      systemPrompt: "the standing role",
      access: "edit",
      allow: [],
      writable: [],
      mcp: { ...server, envNames: [], tools: ["chat"], timeoutMs: 60_000 },
      teamCommands: ["lmctl chat"],
      askPerson: false,
      ...changes,
    };
  }

  async open(): Promise<this> {
    this.session = await this.provider.live?.open(this.settings, this.host);
    return this;
  }

  /** Ends the program, and goes on with its session in a new one. */
  async reopen() {
    await this.host.endProcesses();
    this.session = await this.provider.live?.open(
      { ...this.settings, session: this.stored },
      this.host,
    );
  }

  /** Runs a live turn. */
  turn(message: string | LiveMessage, on: Listeners = {}) {
    assert.ok(this.session, "the provider didn't go live");
    return this.#collect(
      this.session.turn(typeof message === "string" ? { text: message } : message),
      on,
    );
  }

  /** Steers the turn at once. A model's answer that waits for the result can't overtake the text. */
  async steer(id: string, text: string) {
    const before = this.#steeringReceipts;
    assert.ok(this.session?.steer, "the session can't be steered");
    this.session.steer(id, text);
    if (!STEERING_RECEIPTS[this.provider.name]) return;
    await until("the CLI has the steering text", () => this.#steeringReceipts > before);
  }

  /** Runs a turn by `launch` or `resume`. */
  oneShot(message: LiveMessage, on: Listeners = {}) {
    const turn = { ...this.settings, ...message };
    const { session } = this.settings;
    const events = session
      ? this.provider.resume({ ...turn, session }, this.host)
      : this.provider.launch(turn, this.host);
    return this.#collect(events, on);
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.host.close(false);
  }

  async #collect(yielded: AsyncIterable<ProviderEvent>, on: Listeners) {
    const events: ProviderEvent[] = [];
    // A turn that hangs must fail its test.
    const timer = setTimeout(() => this.host.endProcesses(), 180_000);
    using _ = { [Symbol.dispose]: () => clearTimeout(timer) };
    for await (const event of yielded) {
      const checked = checkEvent(event);
      if (!checked) continue;
      events.push(checked);
      if (checked.type === "session") {
        this.stored = { id: checked.id, dir: this.settings.dir, memo: checked.memo };
      }
      await on[checked.type]?.(checked);
    }
    const of = <Type extends ProviderEvent["type"]>(type: Type) =>
      events.filter((event): event is ProviderEvent & { type: Type } => event.type === type);
    const usage = Object.assign({}, ...of("usage").map(({ usage }) => usage));
    return { end: events.at(-1), of, usage, denied: of("tool").filter(({ denied }) => denied) };
  }
}

/** Shows a listener each line that the provider reads from its program. */
function overhear(program: ProviderProcess, hear: (line: Line) => void) {
  const lines = { [Symbol.asyncIterator]: program[Symbol.asyncIterator].bind(program) };
  program[Symbol.asyncIterator] = async function* () {
    for await (const line of lines) {
      hear(line);
      yield line;
    }
  };
  return program;
}
