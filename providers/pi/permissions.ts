import { FILE_TOOLS, refusalOfCall } from "../adapter/file_calls.ts";
import { goOnPrompt } from "../adapter/go_on_prompt.ts";
import { mayChange, mayRun } from "../adapter/permit.ts";
import { type ToolEvent, toolEvent } from "../adapter/tool_event.ts";
import type { Grant, Host, Json, LiveSettings, ProviderEvent } from "../contract.ts";
import { PERMISSION_TITLE } from "./invocation.ts";

/** Answers the questions that lmctl's extension asks before a tool that can change something. */
export class Permissions {
  readonly #settings: LiveSettings;
  readonly #host: Host;
  readonly #send: (command: object) => void;
  /** The calls that wait for a person, by the id of pi's question. */
  readonly #waiting = new Map<string, ToolEvent>();
  /** Events that go out with pi's next line, which every answer brings about. */
  readonly #events: ProviderEvent[] = [];

  constructor(settings: LiveSettings, host: Host, send: (command: object) => void) {
    this.#settings = settings;
    this.#host = host;
    this.#send = send;
  }

  *read(line: Json): Generator<ProviderEvent> {
    yield* this.#events.splice(0);
    if (line.string("type") !== "extension_ui_request") return;
    const id = line.string("id");
    if (id === undefined) return;
    // If an id comes again, the answer to the first question would be taken for the second's.
    if (this.#waiting.delete(id)) yield { type: "approval_withdrawn", id };
    // Nobody is there for the questions of the user's own extensions.
    if (line.string("title") !== PERMISSION_TITLE) return this.#reply(id, { cancelled: true });
    const call = this.#host.parseJson(line.string("message") ?? "");
    if (isGranted(this.#settings, call)) return this.#reply(id, { confirmed: true });
    const event = toolEvent(call.string("tool"), call);
    this.#waiting.set(id, event);
    if (!this.#settings.askPerson) return this.answer(id, { allow: false });
    const [command, path] = [call.string("command"), call.string("path")];
    yield { type: "approval", id, tool: event.name, command, path };
  }

  answer(id: string, { allow, reason }: { allow: boolean; reason?: string }): void {
    const call = this.#waiting.get(id);
    if (!call) return;
    this.#waiting.delete(id);
    if (!allow) this.#events.push({ ...call, denied: true });
    // The answer is only a yes or a no, so the reason follows the call's result as a message.
    if (!allow && reason) this.#send({ type: "steer", message: goOnPrompt([reason]) });
    this.#reply(id, { confirmed: allow });
  }

  /** pi can't abort a turn while one of its questions is open. */
  withdraw(): void {
    for (const id of this.#waiting.keys()) {
      this.#events.push({ type: "approval_withdrawn", id });
      this.#reply(id, { cancelled: true });
    }
    this.#waiting.clear();
  }

  #reply(id: string, answer: object): void {
    this.#send({ type: "extension_ui_response", id, ...answer });
  }
}

function isGranted(grant: Grant, call: Json): boolean {
  const [tool = "", path] = [call.string("tool"), call.string("path")];
  if (grant.sandbox) return FILE_TOOLS.includes(tool) && !refusalOfCall(grant, tool, call);
  if (path === undefined) return mayRun(grant, call.string("command") ?? "");
  // pi drops a leading `@`, and takes a URL for a path.
  return !/^(@|file:)/.test(path) && mayChange(grant, path);
}
