import assert from "node:assert/strict";
import { getEventListeners } from "node:events";
import mock from "../../providers/mock.ts";
import { LiveDriver } from "../real/support/live.ts";
import { Sandbox } from "../support/sandbox.ts";

Deno.test("steering ends mock's sleep, and its lines count in the reply", async () => {
  await using box = new Sandbox();
  await using live = await new LiveDriver(box, mock).open();
  const running = live.turn("!say one\n!sleep 600\n!turns", {
    delta: ({ text }) => text === "one" && setTimeout(() => live.session.steer("a", "!say two")),
  });
  const turn = await running;
  assert.equal(turn.end.text, "one\ntwo\n1");
  assert.equal(turn.of("delta").map(({ text }) => text).join(""), turn.end.text);
  assert.deepEqual(turn.of("steered"), [{ type: "steered", id: "a" }]);

  live.session.steer("late", "!say never");
  const stopped = await live.turn("!spend 1\n!sleep 600", {
    usage: ({ usage }) => usage.costUsd && setTimeout(() => live.session.interrupt()),
  });
  assert.deepEqual([stopped.end.kind, stopped.usage.costUsd], ["interrupted", 1]);
  await using once = new LiveDriver(box, mock, { session: live.stored });
  assert.equal((await once.oneShot({ text: "!turns" })).end.text, "3");
});

Deno.test("mock fails with a cause, and then says that it kept the message", async () => {
  await using box = new Sandbox();
  await using live = await new LiveDriver(box, mock).open();
  const fail = async (words: string) => (await live.turn(`!fail ${words}`)).end;
  for (const cause of ["usage_limit", "overloaded", "billing", "context_full"]) {
    const end = await fail(cause);
    assert.deepEqual([end.cause, end.messageKept, end.resetAt], [cause, true, undefined]);
  }
  const earliest = Date.now() + 90_000;
  const { resetAt, modelOnly } = await fail("usage_limit 90 model");
  assert.ok(resetAt >= earliest && modelOnly);
  assert.equal((await fail("upstream_throttled")).cause, undefined);
});

Deno.test("mock asks about a call beyond the grant only if a person is expected", async () => {
  await using box = new Sandbox();
  const text = "!run make all\n!run rm a\n!run rm b\n!write ../out x";
  await using alone = await new LiveDriver(box, mock, { allow: ["make"] }).open();
  const unasked = await alone.turn(text);
  assert.deepEqual(unasked.denied.map(({ detail }) => detail), ["rm a", "rm b", "../out"]);
  assert.deepEqual([unasked.of("approval"), box.exists("../out")], [[], false]);

  await using live = await new LiveDriver(box, mock, { allow: ["make"], askPerson: true }).open();
  const turn = await live.turn(text, {
    approval: ({ id, command }) =>
      live.session.answer(id, { allow: command !== "rm b", reason: "no" }),
  });
  assert.deepEqual(turn.end.text.split("\n"), [
    "ran make all",
    "ran rm a",
    "denied: access=edit can't run rm b (no)",
    "wrote ../out",
  ]);
  assert.equal(turn.of("approval").length, 3);
  const stopped = await live.turn("!run rm c", { approval: () => live.session.interrupt() });
  assert.deepEqual([stopped.of("approval_withdrawn").length, stopped.end.kind], [1, "interrupted"]);
});

Deno.test("a turn of mock that has slept leaves no listener for its warm session to keep", async () => {
  await using box = new Sandbox();
  await using live = await new LiveDriver(box, mock).open();
  const { any } = AbortSignal;
  using _restore = { [Symbol.dispose]: () => void (AbortSignal.any = any) };
  const made: AbortSignal[] = [];
  AbortSignal.any = (signals) => made[made.length] = any.call(AbortSignal, signals);
  await live.turn("!sleep 0");
  assert.deepEqual(made.map((signal) => getEventListeners(signal, "abort")), [[]]);
});
