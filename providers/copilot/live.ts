/** Holds a copilot session open over the Agent Client Protocol. */
import { LogTail } from "../adapter/log_tail.ts";
import { type SessionLog, sessionWithLog } from "../adapter/session_log.ts";
import type { Host, LiveSession, LiveSettings, ProviderEvent } from "../contract.ts";
import { acpInvocation } from "./invocation.ts";
import { fromSubagent, logPath } from "./store.ts";
import { TurnReader } from "./turn_reader.ts";

export async function openCopilot(
  settings: LiveSettings,
  host: Host,
): Promise<LiveSession | undefined> {
  // In this mode copilot 1.0.102 refuses an effort for a model of the user's own endpoint.
  if (settings.effort && host.env.COPILOT_PROVIDER_BASE_URL) return undefined;
  const session = await host.acpSession(settings, {
    ...acpInvocation(settings, host),
    // It ignores `--add-dir` in this mode.
    commands: [...settings.writable, ...settings.readable ?? []].map((dir) => `/add-dir ${dir}`),
    configured: true,
    stopsAtDenial: true,
  });
  return session && sessionWithLog(session, (id) => turnLog(id, settings, host));
}

/**
 * Over the protocol, copilot's notices and errors come as the model's words, and its usage is that
 * of the whole process. So the turn is read from the log.
 */
function turnLog(id: string, settings: LiveSettings, host: Host): SessionLog {
  const tail = new LogTail(() => [logPath(id, host)], host);
  const reader = new TurnReader(settings.access, host);
  let replied = false;
  let requestSize: number | undefined;
  return {
    *newEvents() {
      for (const { row } of tail.news()) {
        yield* reader.readUsage(row);
        yield* reader.read(row);
        if (fromSubagent(row) || !row.string("type")?.endsWith(".message")) continue;
        replied = row.string("type") === "assistant.message" &&
          row.list("data.toolRequests").length === 0;
      }
    },
    replace(event) {
      if (event.type !== "usage") return isDropped(event) ? undefined : event;
      // It gives the context's size before each request. A repeated size is its only sign of a retry.
      const size = event.usage.contextTokens;
      const repeated = size !== undefined && size === requestSize;
      requestSize = size;
      return repeated ? { type: "retry", message: "a request to the model failed" } : undefined;
    },
    isComplete: (said) => said.type === "failure" || replied || reader.error !== undefined,
    ending(said) {
      if (said.type === "failure") return said;
      if (reader.error) return reader.error;
      if (!replied) return host.failure("its log doesn't show that the turn finished");
      return { type: "result", text: reader.text, model: reader.model };
    },
  };
}

/** Whether to drop an event of the protocol: the log gives it better, or it is one of the notices. */
function isDropped(event: ProviderEvent): boolean {
  if (event.type === "delta") return /^(Info|Warning|Error): /.test(event.text);
  return ["text", "tool", "tool_result"].includes(event.type);
}
