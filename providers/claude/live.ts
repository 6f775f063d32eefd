/** Holds a session open on one claude, which reads messages and control requests on its input. */
import { exitFailure, INTERRUPTED } from "../adapter/failure.ts";
import { LiveCheck } from "../adapter/live_check.ts";
import { failedSession, LiveProgram, mayLeaveProcess } from "../adapter/live_program.ts";
import type {
  Host,
  Json,
  Line,
  LiveMessage,
  LiveSession,
  LiveSettings,
  ProviderEvent,
  Turn,
} from "../contract.ts";
import { CLAUDE_CLI, liveInvocation } from "./invocation.ts";
import { userLine } from "./message.ts";
import { outcomeOf } from "./result.ts";
import { TurnReader } from "./turn.ts";

export async function open(settings: LiveSettings, host: Host): Promise<LiveSession | undefined> {
  const check = new LiveCheck(host, CLAUDE_CLI);
  if (!check.isWorthTrying) return undefined;
  const claude = new LiveProgram(host.spawn(liveInvocation(settings, host)), isWork);
  // An idle claude answers this at once, and the answer shows whether it can take messages back.
  claude.send(interruptRequest());
  const answer = await check.firstAnswer(
    claude,
    claude.find((line) => /^(control_response|result)$/.test(line.string("type") ?? "")),
  );
  if (Array.isArray(answer?.at("response.response.cancelled").value)) {
    return new ClaudeSession(claude, settings);
  }
  const outcome = answer?.string("type") === "result" ? outcomeOf(answer) : undefined;
  if (outcome?.type === "failure") return failedSession(outcome);
  if (answer) check.noteTooOld();
  await claude.process.finish();
}

class ClaudeSession implements LiveSession {
  readonly #claude: LiveProgram;
  readonly #settings: LiveSettings;
  /** The messages that claude hasn't started on, by uuid, each with its id if it is steering. */
  readonly #queued = new Map<string, string | undefined>();
  /** The open permission requests, by their id. */
  readonly #requests = new Map<string, Json>();
  /** Set only while a turn can take more text. */
  #reader?: TurnReader;
  #interrupted = false;
  #mayHaveProcesses = false;

  constructor(claude: LiveProgram, settings: LiveSettings) {
    this.#claude = claude;
    this.#settings = settings;
  }

  get usable(): boolean {
    return this.#claude.alive && !this.#mayHaveProcesses;
  }

  turn(message: LiveMessage): AsyncIterable<ProviderEvent> {
    this.#send({ ...message, schema: this.#settings.schema });
    this.#interrupted = false;
    this.#reader = new TurnReader(this.#settings);
    return this.#events(this.#reader, this.#claude.read());
  }

  steer(id: string, text: string): void {
    if (this.#reader && !this.#interrupted) this.#send({ text }, id);
  }

  interrupt(): void {
    if (!this.#reader || this.#interrupted) return;
    this.#interrupted = true;
    this.#claude.send(interruptRequest());
  }

  answer(id: string, { allow, reason }: { allow: boolean; reason?: string }): void {
    const request = this.#requests.get(id);
    if (!request) return;
    this.#requests.delete(id);
    if (!allow) this.#reader?.deniedByPerson.add(request.string("tool_use_id"));
    const response = allow
      ? { behavior: "allow" }
      : { behavior: "deny", message: reason || "The person denied this call." };
    this.#respond(id, { subtype: "success", response });
  }

  #send(message: Pick<Turn, "text" | "images" | "schema">, steeringId?: string): void {
    const uuid = crypto.randomUUID();
    this.#claude.send(userLine(message, uuid));
    this.#queued.set(uuid, steeringId);
  }

  #respond(id: string, response: object): void {
    this.#claude.send({ type: "control_response", response: { ...response, request_id: id } });
  }

  /**
   * Steering that comes too late for the last request gets a `result` of its own, so the turn lasts
   * until claude has answered or dropped every message.
   */
  async *#events(reader: TurnReader, lines: AsyncIterable<Line>): AsyncGenerator<ProviderEvent> {
    let [working, idle] = [false, false];
    try {
      for await (const line of lines) {
        for (const event of [...reader.read(line), ...this.#readControl(line)]) {
          if (event.type === "tool" && event.name === "Workflow") this.#mayHaveProcesses = true;
          if (event.type === "tool" && event.name === "Bash") {
            this.#mayHaveProcesses ||= mayLeaveProcess(event.detail ?? "");
          }
          yield event;
        }
        if (isStart(line)) working = true;
        if (line.string("type") === "result") working = false;
        const isAnswered = !working && this.#queued.size === 0;
        idle = isAnswered && !reader.isResultComing;
        // An interrupt doesn't end a workflow, so the process has to go.
        if (isAnswered && !idle && this.#interrupted) return yield INTERRUPTED;
        if (idle || reader.gaveUp) break;
        // Steering that still waits would start by itself after a failure.
        if (reader.outcome?.type === "failure") this.interrupt();
      }
    } finally {
      this.#reader = undefined;
      this.#requests.clear();
      if (idle) this.#claude.watch();
      else if (this.#claude.alive) await this.#claude.stop();
    }
    if (idle) return yield reader.outcome ?? INTERRUPTED;
    if (reader.outcome?.type === "failure") return yield reader.outcome;
    yield exitFailure("claude", await this.#claude.process.finish());
  }

  *#readControl(line: Json): Generator<ProviderEvent> {
    const [type, id = ""] = [line.string("type"), line.string("request_id")];
    const asksToUseTool = line.string("request.subtype") === "can_use_tool";
    // If an id comes again, the answer to the first request would be taken for the second's.
    const replaces = asksToUseTool || type === "control_cancel_request";
    if (replaces && this.#requests.delete(id)) yield { type: "approval_withdrawn", id };
    if (type === "command_lifecycle" && line.string("state") !== "queued") {
      const uuid = line.string("command_uuid") ?? "";
      const steeringId = this.#queued.get(uuid);
      this.#queued.delete(uuid);
      if (steeringId !== undefined && isStart(line)) yield { type: "steered", id: steeringId };
    } else if (asksToUseTool) {
      this.#requests.set(id, line.at("request"));
      yield approval(id, line.at("request"));
    } else if (type === "control_request") {
      this.#respond(id, { subtype: "error", error: "lmctl doesn't handle this request" });
    }
  }
}

function approval(id: string, request: Json): ProviderEvent {
  const tool = request.string("tool_name") ?? "tool";
  const command = tool === "Bash" ? request.string("input.command") : undefined;
  const path = request.string("input.file_path") ?? request.string("input.notebook_path");
  const detail = command ?? path ? undefined : JSON.stringify(request.at("input").value);
  return { type: "approval", id, tool, command, path, detail };
}

function interruptRequest(): object {
  const request = { subtype: "interrupt", cancel_queued: true };
  return { type: "control_request", request_id: crypto.randomUUID(), request };
}

function isStart(line: Json): boolean {
  return line.string("type") === "command_lifecycle" && line.string("state") === "started";
}

/** A schedule or a message from another claude starts a turn that nobody asked for. */
function isWork(line: Json): boolean {
  return isStart(line) || line.string("subtype") === "init" || line.string("type") === "assistant";
}
