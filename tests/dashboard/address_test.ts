import assert from "node:assert/strict";
import { addScriptedProvider, play } from "../browser/scripted.ts";
import { Repository } from "../support/repository.ts";
import { TEAM, until } from "../support/sandbox.ts";
import { serve, stateOf } from "./served.ts";

const DAY = 24 * 60 * 60 * 1000;

async function statusOf(address: string) {
  const response = await fetch(address);
  await response.body?.cancel();
  return response.status;
}

Deno.test("an address lasts for 30 days across restarts, or until it is revoked", async () => {
  await using box = new Repository();
  assert.match(await box.fails(["serve", "open"]), /isn't running\nhint: .*serve start/);
  const first = await serve(box);
  const { address: opened, expiresAt } = await box.json(["serve", "open"]);
  assert.equal(Math.round((Date.parse(expiresAt) - Date.now()) / DAY), 30);
  await first.relay.end();
  const second = await serve(box);
  const earlier = [first.address, opened, second.address];
  assert.deepEqual(await Promise.all(earlier.map(statusOf)), [200, 200, 200]);

  await using page = await second.follow({ show: "teams" });
  const { address, revoked } = await box.json(["serve", "open", "--revoke"]);
  assert.equal(revoked, 3);
  await page.ended;
  assert.deepEqual(await Promise.all([...earlier, address].map(statusOf)), [401, 401, 401, 200]);
  box.query("UPDATE dashboard_tokens SET expires_at = expires_at - ?", 30 * DAY);
  assert.equal(await statusOf(address), 401);
});

Deno.test("a member can neither get an address nor revoke one", async () => {
  await using box = new Repository();
  await addScriptedProvider(box);
  await box.seed("team.lmctl", "_MEMBER_ alias=Lead provider=scripted access=full\n");
  const { address } = await serve(box);
  box.start(["chat", "Lead", play(box, { share: box.path("turn") }, { until: box.path("end") })]);
  const LMCTL_TURN = await until("its turn runs", () => box.exists("turn") && box.read("turn"));
  for (const env of [{ LMCTL_TURN }, { LMCTL_SELF_SESSIONID: box.sessionOf("Lead")! }]) {
    for (const flags of [[], ["--revoke"]]) {
      assert.match(await box.fails(["serve", "open", ...flags], { env }), /Only a person/);
    }
  }
  assert.equal(await statusOf(address), 200);
});

Deno.test("requests with one key are acted on once, and serve stop ends a frozen relay", async () => {
  await using box = await Repository.seeded(TEAM);
  const { url, relay } = await serve(box);
  const send = async (key: string, member = "Lead") =>
    (await fetch(url("/api/chat", { member, key }), { method: "POST", body: "!sleep 600" })).json();
  const [one, two] = await Promise.all([send("a"), send("a")]);
  assert.equal(one.status, "accepted");
  assert.deepEqual([two, await send("a")], [one, one]);
  assert.equal((await send("b")).status, "busy");
  assert.equal((await send("b", "Coder")).status, "accepted", "a refusal doesn't use up its key");

  Deno.kill(relay.pid, "SIGSTOP");
  assert.match(await box.ok(["serve", "stop"]), /Stopped the relay/);
  await relay.done;
  assert.equal(await stateOf(box, "Lead"), "failed");
});
