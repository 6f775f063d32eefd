import { failure } from "../../../../providers/adapter/failure.ts";
import { withoutSlashCommand } from "../../../../providers/adapter/invocation.ts";
import { imageBlocks } from "../../../../providers/adapter/image_blocks.ts";
import type {
  Json,
  LiveMessage,
  LiveSession,
  ProviderEvent,
  ProviderProcess,
} from "../../../../providers/contract.ts";
import { connect, type Connection, TurnFailed } from "./connection.ts";
import { fileRequests } from "./file_requests.ts";
import { PromptReader } from "./prompt_reader.ts";
import { AcpTurn, CANCELLED } from "./running_turn.ts";
import { type AcpSetup, configure, initialize, type OpenSession, openSession } from "./session.ts";

/** A running agent with one session, which takes any number of turns. */
export class AcpSession implements LiveSession {
  readonly #setup: AcpSetup;
  readonly #program: ProviderProcess;
  readonly #connection: Connection;
  readonly #servesFiles: boolean;
  #hello?: Promise<Json>;
  #session?: OpenSession;
  /** The reader of the latest turn. It knows the model, and what the session has cost. */
  #reader?: PromptReader;
  #running?: AcpTurn;
  #interrupted = false;
  #keptOpen = false;
  #broken = false;

  constructor(setup: AcpSetup) {
    const { args, env, requests } = setup.agent;
    this.#setup = setup;
    const files = fileRequests(setup, (path) => this.#running?.approvedPaths.has(path) ?? false);
    this.#servesFiles = files !== undefined;
    this.#program = setup.host.spawn({ args, env, keepStdinOpen: true });
    this.#connection = connect(this.#program, {
      update: (params) => {
        if (this.#running) this.#running.update(params);
        else if (isWork(params.at("update"))) this.#stopUnaskedWork();
      },
      requests: {
        ...requests,
        ...files,
        "session/request_permission": async (params) => {
          if (!this.#running) this.#stopUnaskedWork();
          return { outcome: await this.#running?.permit(params) ?? CANCELLED };
        },
      },
    });
  }

  get usable(): boolean {
    return !this.#broken && !this.#connection.closed.aborted && !this.#reader?.calls.mayStillRun;
  }

  /** Readies it for many turns. If it doesn't speak the protocol, this ends it and gives false. */
  async keepOpen(): Promise<boolean> {
    this.#hello = initialize(this.#connection.request, this.#servesFiles);
    this.#keptOpen = await this.#hello.then(() => true, () => false);
    if (!this.#keptOpen) await this.#program.finish();
    return this.#keptOpen;
  }

  turn(message: LiveMessage): AsyncIterable<ProviderEvent> {
    this.#interrupted = false;
    return this.#run(message);
  }

  interrupt(): void {
    this.#interrupted = true;
    this.#running?.interrupt();
  }

  answer(id: string, decision: { allow: boolean; reason?: string }): void {
    this.#running?.answer(id, decision);
  }

  async *#run(message: LiveMessage): AsyncGenerator<ProviderEvent> {
    const { host, settings } = this.#setup;
    const { request } = this.#connection;
    try {
      const hello = await (this.#hello ??= initialize(request, this.#servesFiles));
      if (message.images?.length && !hello.boolean("agentCapabilities.promptCapabilities.image")) {
        return yield failure("it takes no images");
      }
      const session = this.#session ??= await openSession(request, hello, this.#setup);
      yield { type: "session", id: session.id };
      const memo = settings.session?.memo;
      const { model, spentUsd } = this.#reader ?? {
        model: await configure(request, session, this.#setup),
        spentUsd: settings.session ? host.parseJson(memo ?? "").number("spentUsd") : 0,
      };
      // A session without a memo is new, or wasn't started by lmctl.
      const briefed = session.tookSystemPrompt || memo !== undefined || this.#reader !== undefined;
      const prompt = await promptOf(message, briefed ? "" : settings.systemPrompt);
      if (this.#interrupted) return yield failure("it was interrupted", { kind: "interrupted" });
      yield {
        type: "session",
        id: session.id,
        memo: !this.#reader && memo || JSON.stringify({ spentUsd }),
      };

      this.#reader = new PromptReader(session.id, { model, spentUsd }, this.#setup.agent);
      this.#running = new AcpTurn(this.#connection, this.#reader, this.#setup);
      if (this.#interrupted) this.#running.interrupt();
      yield* this.#running.start(prompt, () => this.#running = undefined);
    } catch (thrown) {
      this.#broken = true;
      if (!(thrown instanceof TurnFailed)) throw thrown;
      yield thrown.event;
    }
  }

  /** Before the first prompt, an agent may replay the history of the session that it loads. */
  #stopUnaskedWork(): void {
    if (!this.#keptOpen || !this.#reader) return;
    this.#broken = true;
    // If this fails, lmctl tries again when it finds the session unusable, and reports it.
    this.#program.stop().catch(() => {});
  }
}

function isWork(update: Json): boolean {
  const kind = update.string("sessionUpdate") ?? "";
  return kind === "tool_call" || kind.endsWith("_chunk") && Boolean(update.string("content.text"));
}

/** `briefing` is the system prompt, if the agent can get it in no other way. */
async function promptOf({ text, images = [] }: LiveMessage, briefing: string): Promise<object[]> {
  const whole = text.includes(briefing) ? withoutSlashCommand(text) : `${briefing}\n\n${text}`;
  return [{ type: "text", text: whole }, ...await imageBlocks(images)];
}
