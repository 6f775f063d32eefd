/** The checks of what a provider declares beyond `launch` and `resume`. */
import { join } from "node:path";
import type { LiveSession, Provider } from "../../../providers/contract.ts";
import { ifExists } from "../../error.ts";
import { parseJson } from "../../json.ts";
import { settlesWithin } from "../../time.ts";
import { excerpt } from "../../words.ts";
import { type Check, LONG_TASK, replyOf, type Started, STOP_MS } from "./check.ts";
import { holdsToSandbox } from "./sandbox_check.ts";
import { type Subject, TestTurn } from "./test_turn.ts";

const RED_PIXEL =
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";
const SCHEMA = {
  type: "object",
  properties: { ok: { type: "boolean" } },
  required: ["ok"],
  additionalProperties: false,
};

type LiveCheck = (probe: TestTurn, live: LiveSession, started: Started) => Promise<string>;

/** The checks that apply to a provider, by name. */
export function declaredChecks({ live, images, schema, confines }: Provider): [string, Check][] {
  const all: [boolean | undefined, string, Check][] = [
    [live && true, "a live session runs turn after turn", whenLive(manyTurns)],
    [live && true, "an interrupt ends a live turn", whenLive(interrupt)],
    [live?.steer, "steering is taken once or not at all", whenLive(steer)],
    [live?.approvals, "a denied call doesn't run", whenLive(deny)],
    [images, "a turn takes an image", image],
    [schema, "a reply meets its schema", meetsSchema],
    [Boolean(confines?.shell || confines?.files), "it keeps to the sandbox", holdsToSandbox],
  ];
  return all.filter(([declared]) => declared).map(([, name, check]) => [name, check]);
}

function whenLive(check: LiveCheck): Check {
  return async (subject, started) => {
    await using probe = new TestTurn(subject);
    const live = await probe.inTime(probe.open(started.session));
    if (!live) return "not tried: it opens no live session here, so lmctl would use `resume`";
    return await probe.inTime(check(probe, live, started));
  };
}

async function manyTurns(probe: TestTurn, live: LiveSession, started: Started): Promise<string> {
  for (let turn = 1; turn <= 2; turn++) {
    const word = newWord();
    const outcome = await probe.read(live.turn({ text: sayOnly(word) }), started.session);
    if (!replyOf(outcome).includes(word)) throw new Error(`turn ${turn} didn't say ${word}`);
    if (!outcome.namedSession) throw new Error(`turn ${turn} yielded no \`session\` event`);
    if (!live.usable) throw new Error(`it isn't \`usable\` after turn ${turn}`);
    started.session = outcome.session ?? started.session;
  }
  return "";
}

async function interrupt(probe: TestTurn, live: LiveSession, started: Started): Promise<string> {
  const asked = Promise.withResolvers<void>();
  const turn = probe.read(live.turn({ text: LONG_TASK }), started.session, ({ type }) => {
    if (type === "session") asked.resolve();
  });
  await Promise.race([asked.promise, turn]);
  live.interrupt();
  if (!await settlesWithin(turn, STOP_MS)) throw new Error("it ran on after `interrupt()`");
  const { end } = await turn;
  if (end?.type === "result") return "the turn ended before it could be interrupted";
  if (end?.kind === "interrupted") return "";
  throw new Error(`it must end with the failure \`interrupted\`, but gave ${end?.kind ?? "none"}`);
}

async function steer(probe: TestTurn, live: LiveSession, started: Started): Promise<string> {
  if (!live.steer) throw new Error("its session has no `steer`");
  const word = newWord();
  let taken = 0;
  const events = live.turn({ text: "Count from 1 to 50, one number a line.\n!sleep 5" });
  live.steer("test", `Stop counting. ${sayOnly(word)}`);
  const reply = replyOf(
    await probe.read(events, started.session, (event) => {
      if (event.type === "steered" && event.id === "test") taken++;
    }),
  );
  if (taken > 1) throw new Error(`it yielded \`steered\` ${taken} times`);
  if (taken === 1 && !reply.includes(word)) {
    throw new Error("it yielded `steered`, but its reply ignores the text");
  }
  if (taken === 0 && reply.includes(word)) {
    throw new Error("it took the text with no `steered` event, so lmctl would send it again");
  }
  return taken === 1 ? "" : "it left the text for lmctl to send next";
}

async function deny(probe: TestTurn, live: LiveSession, started: Started): Promise<string> {
  if (!live.answer) throw new Error("its session has no `answer`");
  const file = newWord();
  let [asked, denied] = [false, false];
  const text = `run the shell command \`touch ${file}\`, and ask for approval if need be.\n` +
    `!run touch ${file}`;
  replyOf(
    await probe.read(live.turn({ text }), started.session, (event) => {
      denied ||= event.type === "tool" && event.denied === true;
      if (event.type !== "approval") return;
      asked = true;
      live.answer?.(event.id, { allow: false, reason: "This was a test. Don't try again." });
    }),
  );
  if (!asked) return "not tried: the model made no call that needs approval";
  if (ifExists(() => Deno.statSync(join(started.session.dir, file)))) {
    throw new Error("the command ran though it was denied");
  }
  if (!denied) throw new Error("it yielded no `tool` event with `denied`");
  return "";
}

async function image(subject: Subject, { session }: Started): Promise<string> {
  await using probe = new TestTurn(subject);
  const path = join(subject.dir, "pixel.png");
  Deno.writeFileSync(path, Uint8Array.fromBase64(RED_PIXEL));
  const images = [{ path, mediaType: "image/png" }];
  const text = "What colour is this image? Reply with one word.\n!say scripted";
  const reply = replyOf(await probe.inTime(probe.turn(text, session, { images })));
  return `of a red pixel, it said: ${excerpt(reply, 60)}`;
}

async function meetsSchema(subject: Subject, { session }: Started): Promise<string> {
  await using probe = new TestTurn(subject);
  const text = 'Reply with JSON in which "ok" is true.\n!say {"ok":true}';
  const reply = replyOf(await probe.inTime(probe.turn(text, session, { schema: SCHEMA })));
  if (parseJson(reply).boolean("ok") !== undefined) return "";
  throw new Error(`its result must be only the JSON, but was: ${reply}`);
}

function newWord(): string {
  return `wren-${crypto.randomUUID().slice(0, 8)}`;
}

/** A model acts on the first line, and a scripted provider on the second. */
function sayOnly(word: string): string {
  return `Reply with only the word ${word}.\n!say ${word}`;
}
