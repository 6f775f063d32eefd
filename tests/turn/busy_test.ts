import assert from "node:assert/strict";
import { type Sandbox, until } from "../support/sandbox.ts";
import { byShell, STAND_IN_TEAM, StandIn } from "../support/stand_in.ts";

function waiting(box: Sandbox, count: number) {
  return until(`${count} wait`, async () => (await box.json(["status"])).waits.length === count);
}

Deno.test("a busy member is an error that names the holder, and queues nothing", async () => {
  await using box = await StandIn.seeded();
  const holder = await box.cli.occupy("Coder");
  const env = { LMCTL_SELF_SESSIONID: box.sessionOf("Lead")! };
  assert.match(
    await box.fails(["chat", "Coder", "hi"], { env }),
    new RegExp(
      `busy: held by a chat from the operator since .*\\d\\d:\\d\\d:\\d\\d.*pid ${holder.pid}`,
    ),
  );
  const { code, stdout } = await box.run(["chat", "Coder", "hi", "--json"]);
  const line = JSON.parse(stdout);
  assert.deepEqual([code, line.status, line.holder.pid], [1, "busy", holder.pid]);
  assert.deepEqual((await box.json(["mail", "pending"])).messages, []);
});

Deno.test("a renamed alias and a copied line are as busy as the original", async () => {
  await using box = await StandIn.seeded();
  const holder = await box.cli.occupy("Coder");
  box.edit("team.lmctl", "alias=Coder", "alias=Builder");
  box.write("copy.lmctl", box.read("team.lmctl"));
  for (const address of ["team.lmctl:Builder", "copy.lmctl:Builder"]) {
    assert.equal((await box.json(["chat", address, "hi"])).holder.pid, holder.pid);
  }
});

Deno.test("--wait serves callers in the order of their arrival, and skips one that died", async () => {
  await using box = await StandIn.seeded();
  await box.cli.occupy("Coder");
  const waiters = [];
  for (const name of ["one", "dead", "two", "three"]) {
    waiters.push(box.start(["chat", "Coder", "--wait", name]));
    await waiting(box, waiters.length);
  }
  await waiters[1].end("SIGKILL");
  box.cli.open("Coder");
  assert.deepEqual((await Promise.all(waiters.map(({ done }) => done))).map(({ code }) => code), [
    0,
    137,
    0,
    0,
  ]);
  assert.deepEqual(box.cli.calls().slice(1).map(({ prompt }) => prompt), ["one", "two", "three"]);
  assert.deepEqual(box.cli.calls().flatMap(({ overlaps }) => overlaps), []);
});

Deno.test("--wait with a duration gives up as busy", async () => {
  await using box = await StandIn.seeded();
  await box.cli.occupy("Coder");
  assert.match(
    await box.fails(["chat", "Coder", "hi", "--wait", "200ms"]),
    /Waited 0\.2s, but Coder is busy/,
  );
  assert.deepEqual((await box.json(["status"])).waits, []);
});

Deno.test("a waiter takes over from a holder that was killed", async () => {
  await using box = await StandIn.seeded();
  const holder = await box.cli.occupy("Coder");
  const waiter = box.start(["chat", "Coder", "%say mine", "--wait"]);
  await waiting(box, 1);
  await holder.end("SIGKILL");
  assert.equal((await waiter.done).stdout, "mine\n");
  assert.deepEqual(box.cli.calls()[1].overlaps, []);
});

Deno.test("a wait that would close a loop across processes fails at once, and the other goes on", async () => {
  await using box = await StandIn.seeded(`${STAND_IN_TEAM}_MEMBER_ alias=Tester provider=claude\n`);
  const coder = box.start([
    "chat",
    "Coder",
    `%hold coder\n${byShell("chat", "Lead", "--wait", "--json", "hi")}`,
  ]);
  await box.cli.reached("coder");
  const lead = box.start([
    "chat",
    "Lead",
    byShell("chat", "Tester", byShell("chat", "Coder", "--wait", "%say at last")),
  ]);
  await waiting(box, 1);
  box.cli.open("coder");
  const { errorKind, message } = JSON.parse(JSON.parse((await coder.done).stdout).stdout);
  assert.equal(errorKind, "deadlock");
  assert.match(
    message,
    /team\.lmctl:Coder → team\.lmctl:Lead → team\.lmctl:Tester → team\.lmctl:Coder/,
  );
  assert.match((await lead.done).stdout, /at last/);
});

Deno.test("a detached call holds nobody up, so waiting for its caller is no deadlock", async () => {
  await using box = await StandIn.seeded(`${STAND_IN_TEAM}_MEMBER_ alias=Tester provider=claude\n`);
  const coder = box.start([
    "chat",
    "Coder",
    `%hold coder\n${byShell("chat", "Lead", "--wait", "%say free now")}`,
  ]);
  await box.cli.reached("coder");
  const lead = box.start([
    "chat",
    "Lead",
    `${byShell("chat", "Coder", "--wait", "--detach", "hi")}\n%hold lead`,
  ]);
  await box.cli.reached("lead");
  box.cli.open("coder");
  await waiting(box, 2);
  box.cli.open("lead");
  assert.equal(JSON.parse((await coder.done).stdout).stdout, "free now\n");
  assert.equal((await lead.done).code, 0);
});

Deno.test("a message that waits can be cancelled, and the running turn goes on", async () => {
  await using box = await StandIn.seeded();
  const holder = await box.cli.occupy("Coder");
  const waiter = box.start(["chat", "Coder", "unwanted", "--wait"]);
  await until("it waits", () => /waiting/.test(waiter.stderr));
  assert.match(await box.fails(["mail", "cancel", "4"]), /being delivered/);
  await box.ok(["mail", "cancel", "5"]);
  assert.match((await waiter.done).stderr, /msg_5 was cancelled while it waited/);
  box.cli.open("Coder");
  assert.equal((await holder.done).code, 0);
  assert.equal(box.cli.calls().length, 1);
});
