import { exitFailure, failure, withMessageKept } from "../adapter/failure.ts";
import { imageBlocks } from "../adapter/image_blocks.ts";
import { withoutSlashCommand } from "../adapter/invocation.ts";
import { LiveProgram } from "../adapter/live_program.ts";
import { contentText } from "../adapter/native_store.ts";
import type {
  Host,
  Json,
  LiveMessage,
  LiveSession,
  LiveSettings,
  ProviderEvent,
} from "../contract.ts";
import { rpcInvocation } from "./invocation.ts";
import { Permissions } from "./permissions.ts";
import { TurnReader } from "./turn_reader.ts";

/** A running pi, driven over its RPC protocol. */
export class PiSession implements LiveSession {
  readonly #settings: LiveSettings;
  readonly #program: LiveProgram;
  readonly #permissions: Permissions;
  /** The steering texts that the model hasn't been given yet. */
  #steering: { id: string; text: string }[] = [];
  /** pi keeps what it is sent while idle for the next prompt, so commands wait for this. */
  #started = false;
  #interrupted = false;
  /** Whether the last turn ended with nothing left running or queued. */
  #clean = true;

  /** `file` is that of the session to resume. */
  constructor(settings: LiveSettings, host: Host, file?: string) {
    const pi = host.spawn(rpcInvocation(settings, host, file));
    this.#settings = settings;
    this.#program = new LiveProgram(pi, (line) => WORK.includes(line.string("type") ?? ""));
    this.#permissions = new Permissions(settings, host, (reply) => this.#program.send(reply));
  }

  get usable(): boolean {
    return this.#clean && this.#program.alive;
  }

  turn(message: LiveMessage): AsyncIterable<ProviderEvent> {
    this.#steering = [];
    this.#interrupted = this.#clean = false;
    return this.#run(message);
  }

  steer(id: string, text: string): void {
    const message = withoutSlashCommand(text);
    this.#steering.push({ id, text: message });
    if (this.#started && !this.#interrupted) this.#program.send({ type: "steer", message });
  }

  interrupt(): void {
    this.#interrupted = true;
    if (!this.#started) return;
    // Otherwise a waiting text goes into the history unanswered.
    this.#program.send({ type: "clear_queue" });
    this.#program.send({ type: "abort" });
    this.#permissions.withdraw();
  }

  answer(id: string, decision: { allow: boolean; reason?: string }): void {
    this.#permissions.answer(id, decision);
  }

  async *#run(message: LiveMessage): AsyncGenerator<ProviderEvent> {
    const ending = yield* this.#follow(message);
    this.#started = false;
    this.#program.watch();
    yield ending;
  }

  /** Yields the turn's events, but for the one that ends it, which it returns. */
  async *#follow(message: LiveMessage): AsyncGenerator<ProviderEvent, ProviderEvent> {
    const reader = new TurnReader(this.#settings.access);
    let [sent, prompted] = [false, false];
    this.#program.send({ type: "get_state" });
    for await (const line of this.#program.read()) {
      yield* this.#permissions.read(line);
      yield* reader.read(line);
      if (reader.failure) return reader.failure;
      switch (line.string("command") ?? line.string("type")) {
        case "get_state": {
          if (sent) break;
          sent = true;
          const inputs = line.list("data.model.input").map((kind) => kind.string());
          // pi would send a note in the image's place.
          if (message.images?.length && !inputs.includes("image")) {
            return failure(`its model ${line.string("data.model.id")} isn't set up to take images`);
          }
          const images = await imageBlocks(message.images);
          this.#program.send({
            type: "prompt",
            message: withoutSlashCommand(message.text),
            images,
          });
          break;
        }
        case "agent_start":
          if (!this.#started) this.#sendWaiting();
          break;
        case "message_end":
          if (line.string("message.role") !== "user") break;
          if (prompted) yield* this.#steered(line);
          prompted = true;
          break;
        case "agent_settled":
          this.#clean = !reader.leftJobRunning &&
            (this.#interrupted || this.#steering.length === 0);
          return prompted
            ? withMessageKept(reader.ending(this.#interrupted))
            : reader.ending(this.#interrupted);
      }
    }
    const ended = exitFailure("pi", await this.#program.process.finish());
    return /Model ".*" not found/.test(ended.message)
      ? { ...ended, kind: "model_unavailable" }
      : ended;
  }

  #sendWaiting(): void {
    this.#started = true;
    if (this.#interrupted) return this.interrupt();
    for (const { text } of this.#steering) this.#program.send({ type: "steer", message: text });
  }

  *#steered(line: Json): Generator<ProviderEvent> {
    const said = contentText(line.at("message.content"));
    const index = this.#steering.findIndex(({ text }) => said.includes(text.trim()));
    if (index >= 0) yield { type: "steered", id: this.#steering.splice(index, 1)[0].id };
  }
}

/** What pi prints when an extension of the user's sets it going between turns. */
const WORK = ["agent_start", "turn_start", "message_start", "compaction_start"];
