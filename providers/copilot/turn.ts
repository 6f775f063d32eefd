/** Follows a running copilot to the end of its turn. */
import { exitFailure } from "../adapter/failure.ts";
import { LogTail } from "../adapter/log_tail.ts";
import type { FailureKind, Host, ProviderEvent, Session, Turn } from "../contract.ts";
import { turnInvocation } from "./invocation.ts";
import { logPath } from "./store.ts";
import { TurnReader } from "./turn_reader.ts";

export async function* runCopilot(
  turn: Turn,
  host: Host,
  session?: Session,
): AsyncGenerator<ProviderEvent> {
  const id = session?.id ?? crypto.randomUUID();
  const log = new LogTail(() => [logPath(id, host)], host);
  const reader = new TurnReader(turn.access, host);
  // `--session-id` would also resume, but start an empty session for an unknown id.
  const copilot = host.spawn(
    turnInvocation(turn, host, `--${session ? "resume" : "session-id"}=${id}`),
  );
  for await (const line of copilot) {
    const type = line.string("type");
    if (type === "result") await copilot.finish();
    if (!type?.endsWith("_delta")) {
      for (const { row } of log.news()) yield* reader.readUsage(row);
    }
    if (type === "user.message") yield { type: "session", id };
    yield* reader.read(line);
    if (type !== "result") continue;
    const { text, model, error } = reader;
    yield { type: "session", id: line.string("sessionId") ?? id };
    if (error) return yield error;
    if (line.number("exitCode") === 0 && model) return yield { type: "result", text, model };
  }
  const ended = reader.error ?? exitFailure("copilot", await copilot.finish());
  yield {
    ...ended,
    kind: BY_WORDS.find(([words]) => words.test(ended.message))?.[1] ?? ended.kind,
  };
}

const BY_WORDS: [RegExp, FailureKind][] = [
  [/No session, task, or name matched/, "session_not_found"],
  [/No authentication information found/, "auth_required"],
];
