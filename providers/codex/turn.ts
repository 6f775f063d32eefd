/** Runs one turn of `codex exec` and follows it to the end. */
import { exitFailure } from "../adapter/failure.ts";
import { LiveCheck } from "../adapter/live_check.ts";
import { withVersions } from "../adapter/old_version.ts";
import type { Host, Json, ProviderEvent, Session, Turn } from "../contract.ts";
import { badSessionId, retryOrFailure, turnFailure } from "./failures.ts";
import { CODEX_CLI, headlessInvocation } from "./invocation.ts";
import { itemCompleted, itemStarted } from "./items.ts";
import { RolloutWatch } from "./rollout_watch.ts";

export async function* execTurn(
  turn: Turn,
  host: Host,
  session?: Session,
): AsyncGenerator<ProviderEvent> {
  const refusal = session && badSessionId(session);
  if (refusal) return yield refusal;
  let rollout = session && new RolloutWatch(session.id, host, true);
  const codex = host.spawn(await headlessInvocation(turn, host, session));
  let reply = "";
  let ending: ProviderEvent | undefined;
  let total: Json | undefined;
  for await (const line of codex) {
    const type = line.string("type");
    const id = line.string("thread_id");
    if (type === "thread.started" && id) {
      rollout ??= new RolloutWatch(id, host);
      yield { type: "session", id };
    }
    if (rollout) yield* rollout.news();
    const event = progress(line, host);
    if (event?.type === "text") reply = event.text;
    if (event?.type === "failure") return yield event;
    if (event) yield event;
    if (type === "turn.completed") {
      ending = { type: "result", text: reply };
      total = line.at("usage");
    }
    if (type === "turn.failed") ending = turnFailure(line.string("error.message"));
    if (ending) break;
  }
  // The rollout is sure to be complete only once codex has exited.
  const exit = await codex.finish();
  if (rollout) yield* rollout.news();
  if (rollout && total) yield* rollout.settle(total, session);
  if (rollout?.model) new LiveCheck(host, CODEX_CLI).noteRealCli();
  if (ending?.type === "result") ending.model = rollout?.model;
  if (ending?.type === "failure") ending = turnFailure(ending.message, rollout?.errorInfo);
  ending ??= exitFailure("codex", exit);
  if (ending.type === "failure") ending = await withVersions(ending, host, CODEX_CLI.testedVersion);
  yield rollout?.withMessageKept(ending) ?? ending;
}

function progress(line: Json, host: Host): ProviderEvent | undefined {
  const message = line.string("message") ?? "";
  switch (line.string("type")) {
    // Any other error is a warning, or comes again in `turn.failed`.
    case "error":
      return message.startsWith("Reconnecting") ? retryOrFailure(message) : undefined;
    case "item.started":
      return itemStarted(line.at("item"), host);
    case "item.completed":
      return itemCompleted(line.at("item"));
  }
}
