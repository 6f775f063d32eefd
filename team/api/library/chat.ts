import {
  callOperation,
  type ChatOptions,
  type ChatResult,
  type Failure,
  failureOf,
  shareRuntime,
  type TurnEvent,
} from "../operations/mod.ts";
import { PROGRAM } from "./program.ts";

/**
 * Sends a member (`FILE:ALIAS`) a message and runs its turn, as `lmctl chat` does. It resolves once
 * every call that the turn set off has ended. Only a member's own call can be `enqueued`.
 *
 * ```ts
 * import assert from "node:assert/strict";
 * import { chat, seed } from "lmctl";
 *
 * const team = "_MEMBER_ alias=Lead provider=mock\n_MEMBER_ alias=Coder provider=mock";
 * await Deno.writeTextFile("pair.lmctl", team);
 * await seed("pair.lmctl");
 * const result = await chat("pair.lmctl:Lead", "!ask Coder !say hello", { timeoutMs: 60_000 });
 * assert.equal(result.status === "ok" && result.replyText, "hello");
 *
 * const schema = { type: "array", items: { type: "integer" } };
 * const numbers = await chat("pair.lmctl:Lead", "!say [1, 2]", { schema });
 * assert.deepEqual(numbers.status === "ok" && numbers.replyJson, [1, 2]);
 * ```
 */
export function chat(member: string, text: string, options: ChatOptions = {}): Promise<ChatResult> {
  return send({ member, text }, options);
}

/**
 * Does what {@linkcode chat} does, and yields what the member and its teammates do as it happens.
 * The last event has the result. Leaving the loop early has the effect of the `signal`.
 *
 * ```ts
 * import assert from "node:assert/strict";
 * import { seed, streamChat } from "lmctl";
 *
 * await Deno.writeTextFile("stream.lmctl", "_MEMBER_ alias=Lead provider=mock");
 * await seed("stream.lmctl");
 * let said = "";
 * for await (const event of streamChat("stream.lmctl:Lead", "!say one\n!say two")) {
 *   if (event.type === "delta") said += event.text;
 *   if (event.type === "result") assert.equal(event.result.status, "ok");
 * }
 * assert.equal(said, "one\ntwo");
 * ```
 */
export async function* streamChat(
  member: string,
  text: string,
  options: ChatOptions = {},
): AsyncGenerator<TurnEvent | { type: "result"; result: ChatResult }, void, void> {
  const left = new AbortController();
  const signal = options.signal ? AbortSignal.any([options.signal, left.signal]) : left.signal;
  const events: TurnEvent[] = [];
  let more = Promise.withResolvers<void>();
  let result: ChatResult | undefined;
  const hear = (event: TurnEvent): void => {
    events.push(event);
    more.resolve();
  };
  const sending = send({ member, text, hear }, { ...options, signal }).then((ended) => {
    result = ended;
    more.resolve();
  });
  try {
    while (!result || events.length > 0) {
      if (events.length === 0) await (more = Promise.withResolvers()).promise;
      yield* events.splice(0);
    }
    yield { type: "result", result };
  } finally {
    if (!result) left.abort();
    await sending;
  }
}

/**
 * Adds a text to a member's running turn, as `lmctl steer` does. `delivered` means that the model
 * has it, and `queued` that it will. After a failure it never gets the text. `now` interrupts the
 * member's step, and `waitMs` is how long to wait for `delivered`.
 *
 * ```ts
 * import assert from "node:assert/strict";
 * import { seed, steer, streamChat } from "lmctl";
 *
 * await Deno.writeTextFile("steer.lmctl", "_MEMBER_ alias=Lead provider=mock");
 * await seed("steer.lmctl");
 * for await (const event of streamChat("steer.lmctl:Lead", "!sleep 600")) {
 *   if (event.type === "start") await steer("steer.lmctl:Lead", "!say turned");
 *   if (event.type !== "result") continue;
 *   assert.equal(event.result.status === "ok" && event.result.replyText, "turned");
 * }
 * ```
 */
export function steer(
  member: string,
  text: string,
  { now, waitMs }: { now?: boolean; waitMs?: number } = {},
): Promise<{ status: "delivered" | "queued" } | Failure> {
  return callOperation("steer", { member, text, now, waitMs }, { program: PROGRAM });
}

/**
 * Keeps members' CLIs running between this script's calls, which makes repeated turns faster.
 * Disposing of the result ends them, and the script can't end by itself before that. Meanwhile a
 * `chat` resolves with its reply, and it is the disposal that waits for the calls it left running.
 *
 * ```ts
 * import assert from "node:assert/strict";
 * import { chat, keepWarm, seed } from "lmctl";
 *
 * await Deno.writeTextFile("warm.lmctl", "_MEMBER_ alias=Lead provider=mock");
 * await seed("warm.lmctl");
 * await using _warm = keepWarm();
 * for (const text of ["one", "two"]) {
 *   assert.equal((await chat("warm.lmctl:Lead", text)).status, "ok");
 * }
 * ```
 */
export function keepWarm(): AsyncDisposable {
  return shareRuntime();
}

async function send(
  { member, text, hear }: { member: string; text: string; hear?(event: TurnEvent): void },
  { signal, attach = [], schema, ...options }: ChatOptions,
): Promise<ChatResult> {
  try {
    const files = [];
    for (const name of attach) {
      const { readAttachment } = await import("../../talk/mail/mod.ts");
      files.push({ name, base64: (await readAttachment(name)).toBase64() });
    }
    const request = { ...options, member, text, files, schema: JSON.stringify(schema) };
    return await callOperation("chat", request, { program: PROGRAM, signal, hear });
  } catch (thrown) {
    return failureOf(thrown);
  }
}
