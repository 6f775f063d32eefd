/** Holds a qwen session open over the Agent Client Protocol. */
import { withMessageKept } from "../adapter/failure.ts";
import { LogTail } from "../adapter/log_tail.ts";
import { type Ending, type SessionLog, withLog } from "../adapter/session_log.ts";
import type { Host, LiveSession, LiveSettings, ProviderEvent } from "../contract.ts";
import { acpInvocation } from "./invocation.ts";
import { chatPath, isReply, StoredUsage } from "./store.ts";
import { NO_LOGIN } from "./turn.ts";

export async function openQwen(
  settings: LiveSettings,
  host: Host,
): Promise<LiveSession | undefined> {
  const invocation = acpInvocation(settings, host);
  if (!invocation) return undefined;
  let steering: { id: string; text: string }[] = [];
  let interrupted = false;
  const steered: ProviderEvent[] = [];
  const session = await host.acpSession(settings, {
    ...invocation,
    configured: true,
    stopsAtDenial: true,
    deniedOutput: /not found in registry|denied|is disabled|permission was declined/i,
    requests: {
      // qwen asks for steering texts after each round of tool calls.
      "craft/drainMidTurnQueue": () => {
        const taken = interrupted ? [] : steering.splice(0);
        for (const { id } of taken) steered.push({ type: "steered", id });
        return { messages: taken.map(({ text }) => text), hasQueuedPrompt: false };
      },
    },
  });
  return session && {
    turn(message) {
      [steering, interrupted] = [[], false];
      const pathOf = (id: string): string => chatPath({ id, dir: settings.dir }, host);
      return withLog(session.turn(message), (id) => turnLog(pathOf(id), host, steered));
    },
    steer: (id, text) => void steering.push({ id, text }),
    interrupt() {
      interrupted = true;
      session.interrupt();
    },
    answer: (id, decision) => session.answer?.(id, decision),
    get usable(): boolean {
      return session.usable;
    },
  };
}

/** Reads the turn's usage from the session's file, and passes on what is added to `steered`. */
function turnLog(path: string, host: Host, steered: ProviderEvent[]): SessionLog {
  const tail = new LogTail(() => [path], host);
  const stored = new StoredUsage();
  let replied = false;
  return {
    *newEvents() {
      yield* steered.splice(0);
      const before = stored.usage;
      for (const { row } of tail.news()) {
        stored.add(row);
        if (row.string("type") !== "system") replied = isReply(row);
      }
      if (stored.usage !== before) {
        yield { type: "usage", usage: stored.usage, model: stored.model };
      }
    },
    isComplete: (said) => said.type === "failure" || replied,
    ending(said: Ending) {
      if (said.type === "failure") {
        return NO_LOGIN.test(said.message)
          ? { ...said, kind: "auth_required" }
          : withMessageKept(said);
      }
      // qwen also answers `end_turn` when it breaks off a loop of tool calls.
      if (!replied) return host.failure("it stopped before the model had replied");
      return { ...said, model: stored.model };
    },
  };
}
