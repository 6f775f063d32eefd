import assert from "node:assert/strict";
import { until } from "../support/sandbox.ts";
import { STAND_IN_TEAM, StandIn } from "../support/stand_in.ts";
import { openStore } from "../support/store.ts";
import { from, listed, queue, QUEUE_ON, startRelay } from "./support.ts";

const namesIn = ({ prompt }) => prompt.match(/(?<=Queued message )msg_\d+/g) ?? [];

Deno.test("a lane goes in order in batches that fit, and a chat takes along only what is small", async () => {
  await using box = await StandIn.seeded(STAND_IN_TEAM, QUEUE_ON);
  const sizes = [10, 200_000, 200_000, 40_000, 40_000, 40_000];
  const names = queue(box, ["Mock", "Coder"], sizes.map((size) => "x".repeat(size)));
  const { stdout, stderr } = await box.run(["chat", "Coder", "%say small"], from(box, "Mock"));
  assert.equal(stdout, "small\n");
  assert.match(stderr, /ahead of 5 queued messages.*lmctl mail deliver msg_5/);

  const capped = await box.run(["mail", "deliver", names[1], "--max-turns", "1"]);
  assert.deepEqual([capped.stdout, /max-turns/.test(capped.stderr)], ["ok\n", true]);
  assert.equal(await box.ok(["mail", "deliver", names[2]]), "ok\nok\nok");
  assert.deepEqual(
    box.cli.calls().map(namesIn),
    [[0], [1], [2], [3, 4], [5]].map((batch) => batch.map((i) => names[i])),
  );
  assert.deepEqual(await listed(box, ["pending"]), []);
});

Deno.test("a long reply that a member never collected doesn't fill its next prompt", async () => {
  await using box = await StandIn.seeded(STAND_IN_TEAM, QUEUE_ON);
  const [name] = queue(box, ["Coder", "Mock"], [`!say ${"y".repeat(900_000)}`]);
  await box.ok(["mail", "deliver", name]);
  await box.ok(["chat", "Coder", "next"]);
  const [{ prompt }] = box.cli.calls();
  assert.ok(prompt.length < 101_000, `${prompt.length}`);
  assert.match(prompt, /`lmctl mail read msg_4` prints the whole reply/);
});

Deno.test("of 10,000 messages the relay names a few, notes a hold on one, and delivers each once", async () => {
  await using box = await StandIn.seeded(STAND_IN_TEAM, QUEUE_ON);
  const names = queue(box, ["Mock", "Coder"], Array.from({ length: 10_000 }, (_, i) => `n${i}`));
  const teamfile = box.read("team.lmctl");
  box.edit("team.lmctl", "alias=Coder", "alias=Coder budget=0");
  const relay = await startRelay(box);
  await until("the lane is held", () => relay.stderr.includes("held"));
  assert.match(relay.stderr, /held msg_4, msg_5, msg_6, and 9997 more: /);
  using db = openStore(box);
  const count = (where: string) =>
    db.prepare(`SELECT count(*) AS n FROM messages WHERE ${where}`).get()!.n;
  assert.equal(count("error_message IS NOT NULL"), 1);
  assert.match((await box.json(["status"])).lanes[0].reason, /budget/);

  // The relay reads the file at each try, and mustn't find it half saved.
  Deno.renameSync(box.write("draft", teamfile), box.path("team.lmctl"));
  await box.ok(["seed"]);
  await until("all are delivered", () => count("in_lane AND state != 'delivered'") === 0);
  assert.deepEqual(box.cli.calls().flatMap(namesIn), names);
  assert.ok(relay.stderr.split("\n").every((line) => line.length < 400));
});
