import assert from "node:assert/strict";
import { type Sandbox, until } from "../support/sandbox.ts";
import { byShell, STAND_IN_TEAM, StandIn } from "../support/stand_in.ts";

const QUEUE_ON = { LMCTL_MAILBOX_QUEUE_ENABLED: "true" };

function from(box: Sandbox, alias: string) {
  return { env: { LMCTL_SELF_SESSIONID: box.sessionOf(alias)! } };
}

/** A team where Mock has queued these texts for Coder, who is free again. The first is msg_5. */
async function queued(...texts: string[]) {
  const box = await StandIn.seeded(STAND_IN_TEAM, QUEUE_ON);
  const holder = await box.cli.occupy("Coder");
  for (const [i, text] of texts.entries()) {
    assert.equal(
      await box.ok(["chat", "Coder", text], from(box, "Mock")),
      `enqueued mailbox message ${5 + i}`,
    );
  }
  box.cli.open("Coder");
  await holder.done;
  return box;
}

async function stateOf(box: Sandbox, id: string) {
  return (await box.json(["mail", "history", id])).state;
}

async function relay(box: Sandbox) {
  const running = box.start(["serve", "start", "--port", "0"]);
  await until("the relay runs", async () => (await box.json(["serve", "status"])).running);
  return running;
}

Deno.test("config.toml turns the queue on, and only a known sender is queued", async () => {
  await using box = await StandIn.seeded();
  box.write(`${box.lmctlHome}/config.toml`, "mailbox_queue_enabled = true\n");
  await box.cli.occupy("Coder");
  assert.match(await box.fails(["chat", "Coder", "hi"]), /busy/);
  assert.deepEqual(await box.json(["chat", "Coder", "hi"], from(box, "Lead")), {
    status: "enqueued",
    path: "enqueued",
    id: 5,
    message_id: "msg_5",
  });
  const off = { env: { ...from(box, "Lead").env, LMCTL_MAILBOX_QUEUE_ENABLED: "false" } };
  assert.match(await box.fails(["chat", "Coder", "hi"], off), /busy/);
});

Deno.test("the same sender's next chat delivers its lane in order as one turn, and another's doesn't", async () => {
  await using box = await queued("one\n  indented", "two");
  await box.ok(["chat", "Coder", "from the operator"]);
  await box.ok(["chat", "Coder", "from the Lead"], from(box, "Lead"));
  assert.equal(await stateOf(box, "5"), "queued");
  assert.equal(await box.ok(["chat", "Coder", "%say three"], from(box, "Mock")), "three");
  assert.deepEqual(box.cli.calls().slice(1).map(({ prompt }) => prompt), [
    "from the operator",
    "[lmctl] Message from Lead:\nfrom the Lead",
    "[lmctl] Queued message msg_5 from Mock:\none\n  indented\n\n[lmctl] Queued message msg_6 from Mock:\ntwo\n\n[lmctl] Message from Mock:\n%say three",
  ]);
  assert.equal(await box.ok(["mail", "read", "5"]), "three");
  assert.equal(await box.ok(["mail", "pending"]), "No pending mail.");
});

Deno.test("a lane stays queued when the provider fails to start, and the next delivery has it", async () => {
  await using box = await queued("%say survived");
  Deno.renameSync(`${box.bin}/claude`, box.path("claude"));
  assert.equal(
    (await box.json(["chat", "Coder", "lost with its error"], from(box, "Mock"))).errorKind,
    "not_installed",
  );
  assert.equal(await stateOf(box, "5"), "queued");
  Deno.renameSync(box.path("claude"), `${box.bin}/claude`);
  assert.equal(await box.ok(["mail", "deliver", "5"]), "survived");
});

Deno.test("four deliveries at once show the provider a message once", async () => {
  await using box = await queued("only once");
  const results = await Promise.all(
    [1, 2, 3, 4].map(() => box.run(["mail", "deliver", "msg_5", "--wait"])),
  );
  assert.deepEqual(results.map(({ code }) => code).sort(), [0, 1, 1, 1]);
  assert.equal(box.cli.calls().filter(({ prompt }) => prompt.includes("only once")).length, 1);
});

Deno.test("forty senders at once lose nothing", async () => {
  await using box = await StandIn.seeded(STAND_IN_TEAM, QUEUE_ON);
  await box.cli.occupy("Coder");
  const texts = Array.from({ length: 40 }, (_, i) => `note ${i}`);
  await Promise.all(texts.map((text) => box.ok(["chat", "Coder", text], from(box, "Mock"))));
  const { messages } = await box.json(["mail", "pending"]);
  assert.deepEqual(
    messages.map(({ preview }: { preview: string }) => preview).sort(),
    texts.sort(),
  );
});

Deno.test("after SIGKILL during a delivery, the message comes again, marked as a possible repeat", async () => {
  await using box = await queued("%hold work");
  const first = await relay(box);
  await box.cli.reached("work");
  await first.end("SIGKILL");
  assert.equal(await stateOf(box, "5"), "queued");
  await relay(box);
  await until("it comes again", () => box.cli.calls().length === 3);
  box.cli.open("work");
  assert.equal(await box.ok(["mail", "read", "5", "--wait"]), "ok");
  const [, once, again] = box.cli.calls();
  assert.doesNotMatch(once.prompt, /possible repeat/);
  assert.match(again.prompt, /possible repeat.*\n%hold work$/);
  assert.deepEqual(again.overlaps, []);
  const { history } = await box.json(["mail", "history", "5"]);
  assert.deepEqual(history.map(({ event }: { event: string }) => event), [
    "queued",
    "in_flight",
    "delivery_failed",
    "in_flight",
    "delivered",
  ]);
});

Deno.test("after three failed deliveries a message is parked in plain view, and its sender is told", async () => {
  await using box = await queued("work");
  box.cli.script("%crash");
  await relay(box);
  assert.equal((await box.json(["mail", "read", "5", "--wait"])).errorKind, "provider_error");
  assert.equal(box.cli.calls().length, 4);
  assert.match(
    await box.ok(["status"]),
    /Mock → team\.lmctl:Coder {2}1 message, failed[^]*crashed[^]*`lmctl mail deliver msg_5`/,
  );
  assert.match(
    await box.ok(["mail", "read", "6", "--wait"]),
    /Reply from Coder to your message msg_5:\n.*could not be delivered/,
  );
  await box.ok(["serve", "stop"]);
  box.cli.script();
  assert.equal(await box.ok(["mail", "deliver", "5"]), "ok");
});

Deno.test("status names a stalled lane and its command, and mail for a deleted member as undeliverable", async () => {
  await using box = await queued("work");
  assert.match(
    await box.ok(["status"]),
    /team\.lmctl:Mock → team\.lmctl:Coder {2}1 message, stalled[^]*`lmctl mail deliver msg_5`/,
  );
  box.edit("team.lmctl", "alias=Coder", "alias=Builder");
  assert.match(await box.ok(["status"]), /→ team\.lmctl:Builder {2}1 message, stalled/);
  box.edit("team.lmctl", /.*alias=Builder.*\n/, "");
  const [lane] = (await box.json(["status"])).lanes;
  assert.equal(lane.state, "undeliverable");
  assert.match(lane.reason, /Builder is no longer a member/);
});

Deno.test("ack and cancel take a message out of its lane, and keep its history", async () => {
  await using box = await queued("one", "two", "three");
  assert.equal(await box.ok(["mail", "ack", "5"]), "msg_5 is acked");
  assert.equal(await box.ok(["mail", "cancel", "6"]), "msg_6 is cancelled");
  assert.match(await box.fails(["mail", "cancel", "6"]), /it is cancelled/);
  await box.ok(["mail", "deliver", "7"]);
  assert.equal(box.cli.calls()[1].prompt, "[lmctl] Queued message msg_7 from Mock:\nthree");
  assert.match(await box.ok(["mail", "history", "6"]), /cancelled[^]*Text\ntwo/);
  assert.match(
    await box.ok(["mail", "sent"], from(box, "Mock")),
    /^ID.*\nmsg_5 +acked.*\nmsg_6 +cancelled.*\nmsg_7 +delivered.*$/,
  );
  assert.match(
    await box.ok(["chat", "Mock", "next"]),
    /Your message msg_7 to Coder was answered.*\nok/,
  );
});

Deno.test("a report up the chain is queued, and the relay carries it and its reply, which gets none", async () => {
  await using box = await StandIn.seeded(STAND_IN_TEAM, QUEUE_ON);
  const running = await relay(box);
  assert.equal(
    JSON.parse(await box.ok(["chat", "Lead", byShell("chat", "Mock", "!ask Lead %say thanks")]))
      .stdout,
    "enqueued mailbox message 6\n",
  );
  await until("the reply is delivered", () => /delivered msg_7/.test(running.stderr));
  assert.equal(
    await box.ok(["mail", "read", "7"]),
    "[lmctl] Reply from Lead to your message msg_6:\nthanks",
  );
  assert.equal((await box.json(["mail", "sent"])).messages.length, 7);
});

Deno.test("waiting for the reply to a report up the chain is a deadlock, not a hang", async () => {
  await using box = await StandIn.seeded(STAND_IN_TEAM, QUEUE_ON);
  const lines = [byShell("chat", "Lead", "report"), byShell("mail", "read", "--wait")].join("\n");
  assert.match(await box.ok(["chat", "Lead", byShell("chat", "Coder", lines)]), /deadlock/);
});

Deno.test("a terminal keeps chats busy and mail waiting, and its release lets the relay deliver", async () => {
  await using box = await StandIn.seeded(STAND_IN_TEAM, QUEUE_ON);
  await relay(box);
  const terminal = box.start(["terminal", "Coder"]);
  await box.cli.reached("terminal");
  assert.equal(box.cli.calls()[0].session, box.sessionOf("Coder"));
  assert.equal((await box.json(["health", "Coder"])).members[0].state, "terminal");
  assert.match(await box.fails(["chat", "Coder", "hi"]), /busy: held by a terminal/);
  const { message_id } = await box.json(["chat", "Coder", "%say after you"], from(box, "Mock"));
  assert.match(await box.fails(["mail", "read", message_id, "--wait", "1s"]), /it is queued/);
  assert.equal((await box.json(["status"])).lanes[0].state, "waiting");
  box.cli.open("terminal");
  assert.equal((await terminal.done).code, 0);
  assert.equal(await box.ok(["mail", "read", message_id, "--wait"]), "after you");
  const { rows } = await box.json(["cost"]);
  assert.equal(rows.find(({ member }) => member === "Coder").turns, 2, "the seed and the mail");
  assert.match(
    await box.fails(["terminal", "Mock", "--wait"]),
    /mock has no interactive interface/,
  );
});

Deno.test("the hop limit stops two members that answer each other for ever, and says so", async () => {
  await using box = await StandIn.seeded(STAND_IN_TEAM, { ...QUEUE_ON, LMCTL_MAX_MAIL_HOPS: "2" });
  await relay(box);
  // Whoever runs calls both: one call is to itself, and the other goes on or is queued.
  box.cli.script(byShell("chat", "Lead", "again"), byShell("chat", "Coder", "again"));
  await box.ok(["chat", "Lead", "go"]);
  const lanes = await until("only parked mail is left", async () => {
    const { lanes, turns } = await box.json(["status"]);
    const states = lanes.flatMap((lane: { messages: { state: string }[] }) =>
      lane.messages.map(({ state }) => state)
    );
    return turns.length === 0 && states.every((state: string) => state === "failed") && lanes;
  });
  assert.match(lanes[0].reason, /hop limit reached.*max_mail_hops/);
});

Deno.test("there is one relay; stopping it queues its delivery again, but stopping the member parks it", async () => {
  await using box = await queued("%hold work");
  const running = await relay(box);
  assert.match(
    await box.fails(["serve", "start", "--port", "0"]),
    new RegExp(`already running \\(pid ${running.pid}\\)`),
  );
  await box.cli.reached("work");
  assert.match(await box.ok(["serve", "stop"]), /Stopped the relay/);
  assert.equal((await running.done).code, 0);
  assert.equal(await box.ok(["serve", "status"]), "The relay is not running.");
  const { state, attempts } = await box.json(["mail", "history", "5"]);
  assert.deepEqual([state, attempts], ["queued", 0]);

  await relay(box);
  await until("it comes again", () => box.cli.calls().length === 3);
  await box.ok(["stop", "Coder"]);
  assert.equal(await stateOf(box, "5"), "failed");
});

Deno.test("with the queue off, the relay says that it has nothing to drain, and keeps running", async () => {
  await using box = await StandIn.seeded();
  const running = await relay(box);
  await until("it says so", () => /nothing to drain/.test(running.stderr));
  assert.match(await box.ok(["serve", "status"]), /is running.*queue is off/);
  assert.equal((await running.end("SIGINT")).code, 130);
});
