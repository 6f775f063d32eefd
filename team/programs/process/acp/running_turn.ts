import { goOnPrompt } from "../../../../providers/adapter/go_on_prompt.ts";
import type { Json, ProviderEvent } from "../../../../providers/contract.ts";
import { JsonReader } from "../../../json.ts";
import { type Connection, TurnFailed } from "./connection.ts";
import { commandOf, isGranted, outcomeFor, pathsOf } from "./permission.ts";
import type { PromptReader } from "./prompt_reader.ts";
import type { AcpSetup } from "./session.ts";
import { describe } from "./tool_calls.ts";

/** The outcome of a permission request that nobody will answer. */
export const CANCELLED = { outcome: "cancelled" };

interface Decision {
  allow: boolean;
  reason?: string;
}

/** How often in one turn an agent that stops at a denial is prompted to go on. */
const MAX_DENIAL_STOPS = 25;

/** One turn, from its prompt to its ending, with the permission requests that come in between. */
export class AcpTurn {
  /** The files of the calls that a person has approved. */
  readonly approvedPaths: Set<string> = new Set();
  readonly #connection: Connection;
  readonly #reader: PromptReader;
  readonly #setup: AcpSetup;
  /** The calls that wait for a person, by approval id. No decision means that it is withdrawn. */
  readonly #approvals = new Map<string, (decision?: Decision) => void>();
  /** The calls that were denied during the current prompt. */
  #denials: Decision[] = [];
  #queue?: ReadableStreamDefaultController<ProviderEvent>;
  #interrupted = false;

  constructor(connection: Connection, reader: PromptReader, setup: AcpSetup) {
    this.#connection = connection;
    this.#reader = reader;
    this.#setup = setup;
  }

  /** Sends the prompt. `ended` is called when the agent is done, maybe before all events are read. */
  start(prompt: object[], ended: () => void): AsyncIterable<ProviderEvent> {
    return new ReadableStream({
      start: async (queue) => {
        this.#queue = queue;
        const ending = await this.#prompt(prompt).finally(ended);
        this.#withdrawApprovals();
        this.#emit([...this.#reader.endMessage(), ending]);
        this.#queue?.close();
        this.#queue = undefined;
      },
      cancel: () => this.#queue = undefined,
    });
  }

  update(params: Json): void {
    this.#emit(this.#reader.update(params));
  }

  /** Gives the `outcome` of a permission request. */
  async permit(params: Json): Promise<object> {
    if (this.#interrupted) return CANCELLED;
    const call = this.#reader.calls.asked(params.at("toolCall"));
    const decision = await this.#decide(call);
    if (!decision) return CANCELLED;
    const outcome = outcomeFor(decision.allow, params.list("options"));
    if (decision.allow && outcome.optionId) return outcome;
    this.#denials.push(decision);
    this.#emit([this.#reader.calls.deny(call)]);
    return outcome;
  }

  answer(id: string, decision: Decision): void {
    this.#approvals.get(id)?.(decision);
    this.#approvals.delete(id);
  }

  interrupt(): void {
    this.#interrupted = true;
    if (this.#queue) {
      this.#connection.notify("session/cancel", { sessionId: this.#reader.sessionId });
    }
    this.#withdrawApprovals();
  }

  /** Gives the event that ends the turn. */
  async #prompt(first: object[]): Promise<ProviderEvent> {
    const { sessionId } = this.#reader;
    let answer: Json = new JsonReader(undefined);
    try {
      for (let prompt = first, stops = 0; !this.#interrupted; stops++) {
        answer = await this.#connection.request("session/prompt", { sessionId, prompt });
        this.#emit(this.#reader.endPrompt(answer));
        const denials = this.#denials.splice(0);
        const stopped = denials.length > 0 && answer.string("stopReason") === "end_turn";
        if (!stopped || !this.#setup.agent.stopsAtDenial) break;
        if (stops === MAX_DENIAL_STOPS) return this.#reader.ending("too many denied calls");
        prompt = [{
          type: "text",
          text: goOnPrompt(denials.flatMap(({ reason }) => reason ?? [])),
        }];
      }
    } catch (thrown) {
      if (!(thrown instanceof TurnFailed)) throw thrown;
      if (!this.#interrupted) return thrown.event;
    }
    // An agent may report a turn that was cut short as one that ended well.
    return this.#reader.ending(this.#interrupted ? "cancelled" : answer.string("stopReason"));
  }

  #decide(call: Json): Decision | Promise<Decision | undefined> {
    const { settings, agent } = this.#setup;
    const allow = agent.configured ? settings.access === "full" : isGranted(settings, call);
    if (allow || !settings.askPerson) return { allow };
    const id = crypto.randomUUID();
    const { name: tool, detail } = describe(call);
    const [command, paths] = [commandOf(call), [...new Set(pathsOf(call))]];
    const target = command !== undefined
      ? { command }
      : { path: paths[0], detail: paths.length > 1 ? paths.join(", ") : detail };
    this.#emit([{ type: "approval", id, tool, ...target }]);
    return new Promise((resolve) =>
      this.#approvals.set(id, (decision) => {
        if (decision?.allow) paths.forEach((path) => this.approvedPaths.add(path));
        resolve(decision);
      })
    );
  }

  #withdrawApprovals(): void {
    for (const [id, resolve] of this.#approvals) {
      this.#emit([{ type: "approval_withdrawn", id }]);
      resolve();
    }
    this.#approvals.clear();
  }

  #emit(events: Iterable<ProviderEvent>): void {
    for (const event of events) this.#queue?.enqueue(event);
  }
}
