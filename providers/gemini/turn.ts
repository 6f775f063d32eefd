/** Runs one turn of gemini and follows it to the end. */
import { ContextFolder } from "../adapter/context_folder.ts";
import { exitFailure, failure } from "../adapter/failure.ts";
import { type ToolEvent, toolEvent } from "../adapter/tool_event.ts";
import type { Host, Json, ProviderEvent, Session, Turn } from "../contract.ts";
import { turnInvocation } from "./invocation.ts";
import { TurnRecord } from "./turn_record.ts";

export async function* runGemini(
  turn: Turn,
  host: Host,
  session?: Session,
): AsyncGenerator<ProviderEvent> {
  // gemini takes these for a place in its list of sessions.
  if (session && /^(latest|\d*)$/.test(session.id.trim())) {
    return yield failure(`"${session.id}" is not a gemini session id`, UNKNOWN_SESSION);
  }
  const id = session?.id ?? crypto.randomUUID();
  using folder = new ContextFolder(host, id);
  const invocation = turnInvocation(turn, host, folder);
  const record = new TurnRecord({ id, dir: turn.dir }, host);
  const args = [`${session ? "--resume" : "--session-id"}=${id}`, ...invocation.args];
  const gemini = host.spawn({ ...invocation, args });

  const calls = new Map<string | undefined, ToolEvent>();
  let reply = "";
  let trouble: string | undefined;
  for await (const line of gemini) {
    const retry = line.stream === "stderr" && RETRY.exec(line.text);
    if (retry) yield { type: "retry", message: retry[0] };
    switch (line.string("type")) {
      case "init":
        yield { type: "session", id: line.string("session_id") ?? id };
        break;
      case "message":
        if (line.string("role") !== "assistant") break;
        reply += line.string("content") ?? "";
        yield { type: "delta", text: line.string("content") ?? "" };
        break;
      case "tool_use": {
        const call = toolEvent(line.string("tool_name"), line.at("parameters"));
        calls.set(line.string("tool_id"), call);
        if (reply) yield { type: "text", text: reply };
        reply = "";
        trouble = undefined;
        yield call;
        break;
      }
      case "tool_result": {
        const call = calls.get(line.string("tool_id"));
        if (call && isDenial(line.at("error"))) yield { ...call, denied: true };
        else if (call?.name === "run_shell_command") {
          yield { type: "tool_result", output: line.string("output") ?? "" };
        }
        yield* record.usageSoFar();
        break;
      }
      case "error":
        trouble = line.string("message");
        break;
      case "result": {
        const total = await record.totalUsage(line.at("stats"));
        yield total;
        if (reply) yield { type: "text", text: reply };
        return yield failed(line, reply, trouble) ??
          { type: "result", text: reply, model: total.model };
      }
    }
  }
  const exit = await gemini.finish();
  // It exits without waiting for a full pipe, so a long turn's last lines can be lost.
  const stored = exit.code === 0 && await record.ending();
  if (stored) return yield* stored;
  if (exit.code === NO_LOGIN) {
    // Warnings come before the reason.
    return yield failure(exit.stderr.replace(/^(YOLO mode|Warning:).*\n/gm, ""), {
      kind: "auth_required",
    });
  }
  const unknown = /Invalid session identifier.*/.exec(exit.stderr);
  yield unknown ? failure(unknown[0], UNKNOWN_SESSION) : exitFailure("gemini", exit);
}

const NO_LOGIN = 41;
const UNKNOWN_SESSION = { kind: "session_not_found" } as const;
const RETRY = /Attempt \d+ failed.*?Retrying (with backoff|after \d+ms)/;

function isDenial(error: Json): boolean {
  return /^(policy_violation|tool_not_registered)$/.test(error.string("type") ?? "") ||
    /^Path not in workspace/.test(error.string("message") ?? "");
}

/** `status` says "success" even when gemini broke the turn off, or never sent the message. */
function failed(result: Json, reply: string, trouble?: string): ProviderEvent | undefined {
  if (result.string("status") !== "success") {
    return failure(result.string("error.message") ?? trouble ?? "It failed");
  }
  if (trouble && (!reply || /^(Loop detected|Maximum session turns)/.test(trouble))) {
    return failure(trouble, { kind: "provider_error" });
  }
  if (!reply) return failure("It stopped without a reply, as it does when its context is full");
}
