/** Runs one turn of `opencode run` and follows it to the end. No line says that it is over. */
import { ContextFolder } from "../adapter/context_folder.ts";
import { classify, exitFailure, failure, withMessageKept } from "../adapter/failure.ts";
import { RequestTally, sumUsage } from "../adapter/usage.ts";
import { toolEvent } from "../adapter/tool_event.ts";
import type { Failure, Json, Line, ProviderEvent, Session, Turn, Usage } from "../contract.ts";
import type { Cli } from "./dialect.ts";
import { ensureDatabase } from "./first_run.ts";
import { turnInvocation } from "./invocation.ts";
import { checkedEffortMemo, preflight } from "./preflight.ts";
import { messagesSince, textOf } from "./store.ts";

export async function* runOpencode(
  turn: Turn,
  cli: Cli,
  session?: Session,
): AsyncGenerator<ProviderEvent> {
  if (!session) await ensureDatabase(cli);
  const refusal = await preflight(turn, cli, session);
  if (refusal) return yield refusal;
  using folder = new ContextFolder(cli.host, session?.id ?? crypto.randomUUID());
  const invocation = await turnInvocation(turn, cli, folder);
  // Without a title, a new session pays for a request to make one up.
  const named = session ? `--session=${session.id}` : `--title=${titleOf(turn)}`;
  const startedAt = Date.now();
  const program = cli.host.spawn({ ...invocation, args: [...invocation.args, named] });

  const tally = new RequestTally();
  let id, error, logged, finish;
  let reply: string[] = [];
  for await (const line of program) {
    if (!id && (id = line.string("sessionID"))) {
      yield { type: "session", id, memo: checkedEffortMemo(turn) };
    }
    logged = loggedError(line) ?? logged;
    const retried = retryOf(line);
    if (retried) yield { type: "retry", message: retried };
    const part = line.at("part");
    switch (line.string("type")) {
      case "step_start":
        // It goes on after some errors, such as a full context that it then compacts.
        [reply, finish, error] = [[], undefined, undefined];
        break;
      case "text":
        if (part.boolean("synthetic")) break;
        reply.push(part.string("text") ?? "");
        yield { type: "text", text: part.string("text") ?? "" };
        break;
      case "tool_use":
        yield callEvent(part);
        if (part.string("tool") === "bash" && part.string("state.status") === "completed") {
          const output = part.string("state.output") ?? "";
          yield { type: "tool_result", exitCode: part.number("state.metadata.exit"), output };
        }
        break;
      case "step_finish":
        finish = part.string("reason");
        yield tally.add(stepUsage(part), { model: turn.model });
        break;
      case "error":
        error ??= line.at("error");
    }
  }
  const exit = await program.finish();
  // Only the store has the subagents' requests, and the end of a reply too long for the pipe.
  const stored = id ? messagesSince(startedAt, id, cli) : [];
  const last = stored.findLast(({ own }) => own);
  const requests = stored.map(({ info }) => stepUsage(info));
  if (last) yield { type: "usage", usage: sumUsage(requests) };
  if (exit.code === 0 && finish !== "stop" && last?.info.string("finish") === "stop") {
    [reply, finish] = [[textOf(last.id, cli)], "stop"];
  }
  if (error) return yield failed(error, logged);
  if (!finish) return yield exitFailure(cli.dialect.command, exit);
  if (finish !== "stop") return yield failure(`It broke the turn off (reason: ${finish})`);
  yield { type: "result", text: reply.join("\n\n"), model: turn.model };
}

function titleOf(turn: Turn): string {
  return turn.systemPrompt.split("\n", 1)[0].slice(0, 100) || "lmctl";
}

function loggedError({ stream, text }: Line): string | undefined {
  if (stream !== "stderr") return undefined;
  return /\blevel=ERROR\b.*?\berror="((?:[^"\\]|\\.)*)"/.exec(text)?.[1].replace(
    /\\(["\\])/g,
    "$1",
  );
}

/** lmplayer reports retries. opencode's log has each failed request, whether or not one follows. */
function retryOf(line: Line): string | undefined {
  if (line.string("type") === "retry") return line.string("retry.message");
  const message = line.text.includes('message="stream error"') ? loggedError(line) : undefined;
  return message && classify(message) !== "auth_required" ? message : undefined;
}

const DENIED =
  /^The user (rejected|has specified a rule)|tried to call unavailable tool|^lmctl's sandbox/;

/** A call is printed once it has ended. One of a tool that was taken away may become `invalid`. */
function callEvent(part: Json): ProviderEvent {
  const input = part.at("state.input");
  if (part.string("tool") === "invalid") {
    const denied = DENIED.test(input.string("error") ?? "");
    return { type: "tool", name: input.string("tool") ?? "tool", denied };
  }
  const denied = DENIED.test(part.string("state.error") ?? "");
  return { ...toolEvent(part.string("tool"), input), denied };
}

/** Its input leaves out cached tokens, and its output reasoning. It costs an unpriced model at 0. */
function stepUsage(part: Json): Usage {
  const count = (path: string): number => part.number(`tokens.${path}`) ?? 0;
  const inputTokens = count("input") + count("cache.read") + count("cache.write");
  if (inputTokens === 0) return {};
  return {
    inputTokens,
    outputTokens: count("output") + count("reasoning"),
    cacheReadTokens: count("cache.read"),
    cacheWriteTokens: count("cache.write"),
    costUsd: part.number("cost") || undefined,
  };
}

function failed(error: Json, logged?: string): Failure {
  const name = error.string("name") ?? "It failed";
  const said = error.string("data.message") ?? error.string("message") ?? name;
  const message = name === "UnknownError" && logged || said;
  // With no login for a vendor, its models count as unknown, and are then offered as the cure.
  const [, missing, offered] = /Model not found: [^/]+\/(\S+)\. Did you mean: (.*)/.exec(message) ??
    [];
  if (offered?.split(/, |\?/).includes(missing)) {
    return failure(`It has no login for the vendor of ${missing}`, { kind: "auth_required" });
  }
  if (name === "ProviderAuthError") return failure(message, { kind: "auth_required" });
  const status = error.number("data.statusCode");
  return status ? withMessageKept(failure(message, { status })) : failure(message);
}
