/** One turn over the Agent Client Protocol: `kimi -p` has no permissions, MCP flag or stdin. */
import { failure } from "../adapter/failure.ts";
import { wrongFolder } from "../adapter/session_folder.ts";
import type { Host, Invocation, ProviderEvent, ResumedTurn, Session, Turn } from "../contract.ts";
import { TurnLog } from "./turn_log.ts";
import { ENV_MODEL, folderOf } from "./store.ts";

const POLL_MS = 500;
/** How long kimi may take to write down a turn that it has answered. */
const LOG_DELAY_MS = 5000;

export async function* runKimi(
  turn: Turn,
  host: Host,
  session?: Session,
): AsyncGenerator<ProviderEvent> {
  const refusal = session && wrongFolder(session, await folderOf(session.id, host));
  if (refusal) return yield refusal;
  const events = host.acp({ ...turn, model: aliasFor(turn.model, host) }, {
    args: ["acp"],
    env: { KIMI_MCP_TOOL_TIMEOUT_MS: String(turn.mcp.timeoutMs), KIMI_SESSION_ID: undefined },
    options: { mode: turn.access === "full" ? "auto" : "default" },
  });
  let log: TurnLog | undefined;
  for await (const event of withIdleTicks(events)) {
    if (event?.type === "session") log ??= new TurnLog(event.id, host);
    if (log) yield* log.newEvents();
    const unexplained = event?.type === "failure" && event.kind === "provider_error";
    if (log && (event?.type === "result" || unexplained)) return yield* checkAgainstLog(event, log);
    if (event) yield event;
  }
}

/** Its interface takes no MCP server for one run, so there teammates are called by shell. */
export function interactive(turn: Omit<ResumedTurn, "text">, host: Host): Invocation {
  const model = aliasFor(turn.model, host);
  return {
    args: [
      `--session=${turn.session.id}`,
      ...model ? [`--model=${model}`] : [],
      ...turn.access === "full" ? ["--auto"] : [],
    ],
  };
}

function aliasFor(model: string | undefined, { env }: Host): string | undefined {
  return model && model === env.KIMI_MODEL_NAME ? ENV_MODEL : model;
}

/** kimi 2.1.0 answers `end_turn` for a failed turn too. Only its log tells them apart. */
async function* checkAgainstLog(said: ProviderEvent, log: TurnLog): AsyncGenerator<ProviderEvent> {
  for (const limit = Date.now() + LOG_DELAY_MS; !log.ending && Date.now() < limit;) {
    await new Promise((resolve) => setTimeout(resolve, 20));
    yield* log.newEvents();
  }
  const { ending, model } = log;
  const error = ending?.string("error.message");
  if (error) yield failure(error, { status: ending?.number("error.details.statusCode") });
  else if (said.type !== "result") yield said;
  else if (ending?.string("reason") === "completed") yield { ...said, model };
  else yield failure("its log doesn't show that the turn finished");
}

/** The events, and an undefined whenever there has been none for a while. */
async function* withIdleTicks<T>(events: AsyncIterable<T>): AsyncGenerator<T | undefined> {
  const iterator = events[Symbol.asyncIterator]();
  for (let pending = iterator.next();;) {
    const pause = Promise.withResolvers<undefined>();
    const timer = setTimeout(() => pause.resolve(undefined), POLL_MS);
    const next = await Promise.race([pending, pause.promise]).finally(() => clearTimeout(timer));
    if (next?.done) return;
    yield next?.value;
    if (next) pending = iterator.next();
  }
}
