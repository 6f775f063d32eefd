import assert from "node:assert/strict";
import { Sandbox, TEAM, until } from "../support/sandbox.ts";
import { serve, stateOf } from "./served.ts";

Deno.test("serve start announces the real port, and stops while a page is open", async () => {
  await using box = new Sandbox();
  const { port, relay, follow } = await serve(box);
  assert.equal((await box.json(["serve", "status"])).port, port);
  await using page = await follow({ show: "teams" });
  assert.deepEqual((await until("there is a view", () => page.views.teams)).teams, []);
  await box.ok(["serve", "stop"]);
  assert.equal((await relay.done).code, 0);
  assert.doesNotMatch(relay.stderr, /error|warning/i);
  await page.ended;
});

Deno.test("a port in use is a clear error, and leaves no relay", async () => {
  await using box = new Sandbox();
  using taken = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  const error = await box.fails(["serve", "start", "--port", String(taken.addr.port)]);
  assert.match(error, new RegExp(`port ${taken.addr.port}: it is in use\nhint: .*--port`));
  assert.equal((await box.json(["serve", "status"])).running, false);
});

Deno.test("a message arrives unchanged, and a busy member refuses the next", async () => {
  await using box = await Sandbox.seeded();
  const { post, follow } = await serve(box);
  await using page = await follow({ show: "transcript", member: "Lead" });
  const text = "-x /clear\r\n\n  data: naïve 🙂\u2028";
  const { code, turnId } = await post("chat", "Lead", text);
  assert.equal(code, 202);
  const reply = () => page.views.transcript?.turns.find(({ id }) => id === turnId)?.replyText;
  assert.equal(await until("the reply is there", reply), text);

  await post("chat", "Coder", "!sleep 600");
  for (const action of ["chat", "refresh"]) {
    const { code, status } = await post(action, "Coder", "hello");
    assert.deepEqual([code, status], [409, "busy"]);
  }
  assert.deepEqual(await post("stop", "Coder"), { code: 200, alias: "Coder", stopped: true });
  assert.equal(await stateOf(box, "Coder"), "failed");
});

Deno.test("a bad request gets its reason, and starts nothing", async () => {
  await using box = await Sandbox.seeded();
  const { post, url } = await serve(box);
  const cases: [string, string, RegExp][] = [
    ["Lead", " ", /empty/],
    ["", "hello", /"member" is missing/],
    ["Led", "hello", /no member "Led"/],
    ["Lead", "x".repeat(8 * 1024 * 1024 + 1), /8 MiB/],
  ];
  for (const [member, text, reason] of cases) {
    const { code, message } = await post("chat", member, text);
    assert.equal(code, 400);
    assert.match(message, reason);
  }
  const queries: Record<string, string>[] = [{}, { show: "all" }, { show: "timeline" }, {
    show: "cost",
    team: "t",
    days: "0",
  }];
  for (const query of queries) {
    const response = await fetch(url("/api/events", query));
    assert.deepEqual([response.status, (await response.json()).status], [400, "error"]);
  }
  assert.equal((await box.json(["tail", "Lead"])).turns.length, 1);
});

Deno.test("a turn whose process was killed stops showing as running", async () => {
  await using box = await Sandbox.seeded();
  const { follow } = await serve(box);
  const team = box.path("team.lmctl");
  await using page = await follow({ show: "teams,timeline,transcript", team, member: "Lead" });
  const states = () => {
    const { teams, timeline, transcript } = page.views;
    return [teams?.teams[0].members[0], timeline?.turns.at(-1), transcript?.turns.at(-1)]
      .map((thing) => thing?.state).join();
  };
  const chat = box.start(["chat", "Lead", "!sleep 600"]);
  await until("it runs", () => states() === "working,running,running");
  await chat.end("SIGKILL");
  await until("it has failed", () => states() === "failed,error,error");
});

Deno.test("a feed that can't be read says why, and recovers", async () => {
  await using box = await Sandbox.seeded();
  const { follow } = await serve(box);
  const teamfile = box.read("team.lmctl");
  Deno.removeSync(box.path("team.lmctl"));
  await using page = await follow({ show: "teams,transcript", member: "team.lmctl:Lead" });
  assert.match(await until("it fails", () => page.views.transcript?.error), /no teamfile/);
  assert.match(page.views.teams.teams[0].problem, /Cannot read/);
  box.write("team.lmctl", teamfile);
  await until("it recovers", () => page.views.transcript.turns?.length === 1);
});

Deno.test("the timeline has a team's calls to another, and cost only its own turns", async () => {
  await using box = await Sandbox.seeded();
  await box.seed("other.lmctl", TEAM);
  await box.ok(["chat", "team.lmctl:Lead", "!spend 0.5\n!ask other.lmctl:Coder !spend 2"]);
  const { follow } = await serve(box);
  await using page = await follow({
    show: "timeline,cost",
    team: box.path("team.lmctl"),
    days: "7",
  });
  const { periods } = await until("the cost is there", () => page.views.cost);
  assert.equal(periods.length, 7);
  assert.equal(periods[0].costUsd, null);
  assert.equal(periods.reduce((sum, { costUsd }) => sum + costUsd, 0), 0.5);
  const { turns } = page.views.timeline;
  assert.equal(turns.length, 5);
  assert.deepEqual([turns[4].member, turns[4].parentId], [
    box.path("other.lmctl:Coder"),
    turns[3].id,
  ]);
});

Deno.test("the relays of two homes both start, though only one can have the default port", async () => {
  await using one = new Sandbox();
  await using two = new Sandbox();
  const ports = await Promise.all([one, two].map((box) => {
    box.start(["serve", "start"]);
    return until("it runs", async () => (await box.json(["serve", "status"])).port);
  }));
  assert.notEqual(ports[0], ports[1]);
});
