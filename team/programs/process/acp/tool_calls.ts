import { mayLeaveProcess } from "../../../../providers/adapter/live_program.ts";
import type { ToolEvent } from "../../../../providers/adapter/tool_event.ts";
import type { Json, ProviderEvent } from "../../../../providers/contract.ts";
import { JsonReader, parseJson } from "../../../json.ts";
import { commandOf, pathsOf } from "./permission.ts";

interface OpenCall {
  call: Json;
  reported?: boolean;
  denied?: boolean;
}

/** Follows a turn's tool calls. An update carries only the fields that changed. */
export class ToolCalls {
  readonly #open = new Map<string | undefined, OpenCall>();
  readonly #deniedOutput?: RegExp;
  #leftRunning = false;

  constructor(deniedOutput?: RegExp) {
    this.#deniedOutput = deniedOutput;
  }

  /** Whether a call never ended, or left a command running in the background. */
  get mayStillRun(): boolean {
    return this.#leftRunning || [...this.#open.values()].some(({ denied }) => !denied);
  }

  /** A call may be announced before its arguments are known, so it is reported once they are. */
  *read(update: Json): Generator<ProviderEvent> {
    const id = update.string("toolCallId");
    if (update.string("sessionUpdate") !== "tool_call" && !this.#open.has(id)) return;
    const known = this.#merge(withStreamedInput(update));
    if (!known.reported && (hasEnded(update) || hasInput(known.call))) {
      known.reported = true;
      yield describe(known.call);
    }
    if (!hasEnded(update)) return;
    this.#open.delete(id);
    if (!known.denied) yield* this.#ending(known.call);
  }

  /** All that is known of the call that a permission request is about. */
  asked(toolCall: Json): Json {
    return this.#merge(toolCall).call;
  }

  deny(call: Json): ProviderEvent {
    this.#merge(call).denied = true;
    return { ...describe(call), denied: true };
  }

  *#ending(call: Json): Generator<ProviderEvent> {
    const said = call.list("content").flatMap((part) => part.string("content.text") ?? []).join(
      "\n",
    );
    const output = call.string("rawOutput.output") ?? said;
    // The protocol has no field for an exit code, so these are the agents' own.
    const exitCode = call.number("rawOutput.exitCode") ?? call.number("rawOutput.metadata.exit") ??
      call.number("rawOutput.contents.0.exitCode");
    const [command, failed] = [commandOf(call), call.string("status") === "failed"];
    if (failed && exitCode === undefined && this.#deniedOutput?.test(said)) {
      return yield { ...describe(call), denied: true };
    }
    if (command === undefined) return;
    const movedAside = exitCode === undefined && /background|still running|task_id/i.test(said);
    this.#leftRunning ||= movedAside || mayLeaveProcess(command);
    yield { type: "tool_result", exitCode, output };
  }

  #merge(update: Json): OpenCall {
    const id = update.string("toolCallId");
    const known = this.#open.get(id) ?? { call: update };
    const fields = [...known.call.entries(), ...update.entries()]
      .flatMap(([key, { value }]) => value === null ? [] : [[key, value]]);
    known.call = new JsonReader(Object.fromEntries(fields));
    this.#open.set(id, known);
    return known;
  }
}

export function describe(call: Json): ToolEvent {
  const name = call.string("name") ?? call.string("_meta.toolName") ?? call.string("title") ??
    call.string("kind") ?? "tool";
  const detail = commandOf(call) ?? call.string("rawInput.member") ?? pathsOf(call)[0];
  return { type: "tool", name, detail: detail && !name.includes(detail) ? detail : undefined };
}

/** Some agents first announce a call with no arguments, or with only its folder. */
function hasInput(call: Json): boolean {
  return call.entries("rawInput").some(([key]) => key !== "cwd") ||
    call.string("status") === "in_progress" && Boolean(call.at("rawInput").value);
}

/** Some agents stream a call's arguments as its text, and ask before they send `rawInput`. */
function withStreamedInput(update: Json): Json {
  const streamed = parseJson(update.string("content.0.content.text") ?? "");
  if (hasEnded(update) || streamed.entries().length === 0) return update;
  const fields = Object.fromEntries(update.entries().map(([key, { value }]) => [key, value]));
  return new JsonReader({ rawInput: streamed.value, ...fields });
}

function hasEnded(update: Json): boolean {
  return ["completed", "failed"].includes(update.string("status") ?? "");
}
