/** What a script can ask for. To add an operation, give it a line in `Signatures` and one below. */
import { readDollars } from "../../grammar/values.ts";
import type { Json } from "../../providers/contract.ts";
import { LmctlError } from "../error.ts";
import { chatForReply, collectReply, readMessage } from "../mail/mod.ts";
import { seedTeam } from "../member/mod.ts";
import type { Caller } from "../runtime/mod.ts";
import { findTeamfile, splitTeamWords } from "../teamfile/mod.ts";
import { type Failure, failureOf, type Reply } from "./results.ts";

/** Each operation's request and result. Both are plain data, since they may travel as JSON. */
export interface Signatures {
  seed: {
    request: { path: string; timeoutMs?: number };
    result: { status: "ok"; seeded: string[] } | Failure;
  };
  chat: {
    request: {
      member: string;
      text: string;
      timeoutMs?: number;
      waitMs?: number;
      budgetUsd?: number;
    };
    result: Reply | { status: "enqueued"; messageId: string };
  };
}

export interface Operation<Result> {
  /** Checks the request, which may come from a member. `gone` aborts when the script hangs up. */
  run(caller: Caller, request: Json, gone: AbortSignal): Promise<Result>;
  /** Called once the script has the result. */
  arrived?(caller: Caller, result: Result): void;
}

export const OPERATIONS: { [Name in keyof Signatures]: Operation<Signatures[Name]["result"]> } = {
  seed: {
    async run(caller, request) {
      const timeoutMs = timeoutIn(request);
      const { file, aliases } = splitTeamWords(caller, [request.string("path") ?? ""]);
      const path = findTeamfile(caller, file);
      const { seeded } = await seedTeam(caller, { path, aliases, timeoutMs });
      const failures = seeded.flatMap(({ error }) => error ? failureOf(error) : []);
      if (failures.length === 0) {
        return {
          status: "ok",
          seeded: seeded.map(({ member }) => member.alias),
        };
      }
      return { ...failures[0], message: failures.map(({ message }) => message).join("\n") };
    },
  },
  chat: {
    async run(caller, request, gone) {
      const result = await chatForReply(caller, {
        address: request.string("member") ?? "",
        text: request.string("text") ?? "",
        waitMs: durationIn(request, "wait"),
        timeoutMs: timeoutIn(request),
        maxUsd: budgetIn(request),
        gone,
      });
      if (result.status === "enqueued") return { status: "enqueued", messageId: result.name };
      const { name: messageId, replyText, model, denied } = result;
      const { inputTokens, outputTokens, costUsd, costEstimated = false } = result.usage;
      const usage = { inputTokens, outputTokens, costUsd, costEstimated };
      return { status: "ok", messageId, replyText, model, usage, denied };
    },
    arrived(caller, { status, messageId }) {
      if (status === "ok") collectReply(caller, readMessage(caller, messageId).id);
    },
  },
};

/** As with `--timeout`, 0 is no limit. */
function timeoutIn(request: Json): number | undefined {
  const ms = durationIn(request, "timeout");
  return ms === 0 ? Infinity : ms;
}

function durationIn(request: Json, name: string): number | undefined {
  const { value } = request.at(`${name}Ms`);
  if (value === undefined) return undefined;
  const ms = Math.min(Math.ceil(Number(value)), Number.MAX_SAFE_INTEGER);
  if (ms >= 0) return ms;
  throw new LmctlError("usage", `--${name} is "${ms}ms", but must be a duration of 0ms or more`);
}

function budgetIn(request: Json): number | undefined {
  const { value } = request.at("budgetUsd");
  const usd = value === undefined ? undefined : readDollars(String(value));
  if (value === undefined || usd !== undefined) return usd;
  throw new LmctlError("usage", `--budget is "${value}", but must be an amount such as 2.50`);
}
