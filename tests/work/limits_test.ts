import assert from "node:assert/strict";
import { DatabaseSync } from "node:sqlite";
import { Repository } from "../support/repository.ts";
import { until } from "../support/sandbox.ts";
import { usageIsRecorded } from "../support/store.ts";

/**
 * Two providers, `one` and `two`, that fail as the file `$HOME/<name>.fail` says, and log each turn
 * that they are given. Every session keeps its messages, as claude's and codex's do.
 */
const plugin = (name: string) => `
const home = Deno.env.get("HOME");
const failure = () => { try { return JSON.parse(Deno.readTextFileSync(home + "/${name}.fail")); } catch {} };
async function* run(turn, host, id) {
  Deno.writeTextFileSync(home + "/log", JSON.stringify({ by: "${name}", id, text: turn.text, at: Date.now() }) + "\\n", { append: true });
  yield { type: "session", id };
  const fails = failure();
  for (const event of fails?.events ?? []) yield event;
  if (fails?.said) yield { type: "text", text: fails.said };
  if (fails?.once) Deno.removeSync(home + "/${name}.fail");
  if (fails) return yield { type: "failure", kind: "upstream_throttled", message: "no more", messageKept: true, ...fails };
  const callee = turn.text.match(/^Call (\\w+) silently$/)?.[1];
  if (callee) await host.chat(callee, "Help");
  Deno.writeTextFileSync(turn.dir + "/by-${name}.txt", "x");
  yield { type: "result", text: "${name} did it", model: "m" };
}
export default {
  apiVersion: 1, name: "${name}", access: ["read", "edit", "full"], observeModel: () => "m",
  launch: (turn, host) => run(turn, host, crypto.randomUUID()),
  resume: (turn, host) => run(turn, host, turn.session.id),
};`;

async function team(teamfile: string) {
  const repository = await Repository.with(teamfile);
  const { home } = repository;
  for (const name of ["one", "two"]) {
    await repository.ok([
      "plugin",
      "add",
      repository.write(`${home}/${name}.ts`, plugin(name)),
      "--yes",
    ]);
  }
  await repository.ok(["seed"]);
  repository.write(`${home}/log`, "");
  return Object.assign(repository, {
    fail: (name: string, failure: object) =>
      repository.write(`${home}/${name}.fail`, JSON.stringify(failure)),
    mend: (name: string) => Deno.removeSync(`${home}/${name}.fail`),
    log: () =>
      repository.read(`${home}/log`).split("\n").slice(0, -1).map((line) => JSON.parse(line)),
  });
}

const LIMIT = { cause: "usage_limit" };
const inAnHour = () => ({ ...LIMIT, resetAt: Date.now() + 3_600_000 });

Deno.test("ten members that wait on one account probe one at a time, and each hears its message once", async () => {
  const aliases = Array.from({ length: 10 }, (_, i) => `M${i}`);
  await using box = await team(
    aliases.map((alias) => `_MEMBER_ alias=${alias} provider=one\n`).join(""),
  );
  box.fail("one", LIMIT);
  assert.equal((await box.json(["chat", "M0", "first"])).cause, "usage_limit");
  const ops = aliases.map((id) => ({ id, agent: id, task: `secret ${id}.` }));
  const plan = box.write(
    `${box.home}/plan.json`,
    JSON.stringify({ agents: aliases.map((id) => ({ id })), ops }),
  );
  const flow = box.start(["flow", "team.lmctl", "--plan", plan]);
  await until(
    "it has probed twice",
    () => box.query("SELECT probes FROM limits")[0].probes as number >= 3,
  );
  assert.equal(box.log().length, 3, "the chat, and two probes for all ten");
  box.mend("one");
  assert.equal((await flow.done).code, 0);
  for (const alias of aliases) {
    assert.equal(
      box.log().filter(({ text }) => text.includes(`secret ${alias}.`)).length,
      1,
      alias,
    );
  }
  assert.deepEqual(box.query("SELECT * FROM limits"), []);
});

Deno.test("waiting work starts nothing before the reset, and a plain chat that succeeds lifts the limit", async () => {
  await using box = await team(
    "_MEMBER_ alias=Lead provider=mock\n_MEMBER_ alias=A provider=one\n_MEMBER_ alias=B provider=one\n",
  );
  box.fail("one", inAnHour());
  await box.fails(["chat", "A", "first"]);
  assert.match(
    await box.fails(["chat", "B", "soon", "--wait", "1m"]),
    /one is at a usage limit until/,
  );
  const lead = box.start(["chat", "Lead", "!ask B later", "--wait"]);
  await until(
    "the teammate's call waits",
    () => box.query("SELECT 1 FROM messages WHERE text = 'later'").length,
  );
  assert.equal(box.log().length, 1);
  box.mend("one");
  await box.ok(["chat", "A", "again"]);
  assert.equal((await lead.done).stdout, "one did it\n");
});

Deno.test("a probe that calls a teammate on its own account lifts the limit, with no tool call reported", async () => {
  await using box = await team("_MEMBER_ alias=A provider=one\n_MEMBER_ alias=B provider=one\n");
  box.fail("one", { ...LIMIT, once: true });
  await box.fails(["chat", "B", "first"]);
  const chat = box.start(["chat", "A", "Call B silently", "--wait"]);
  await until("the teammate has its message", () => box.log().at(-1).text.endsWith("Help"));
  assert.equal((await chat.done).stdout, "one did it\n");
});

Deno.test("a billing failure is tried once, and an overload backs off without a record", async () => {
  await using box = await team("_MEMBER_ alias=A provider=one\n");
  box.fail("one", { cause: "billing" });
  const end = await box.json(["chat", "A", "hi", "--wait"]);
  assert.deepEqual([end.errorKind, end.cause, box.log().length], [
    "upstream_throttled",
    "billing",
    1,
  ]);
  assert.match(end.message, /waiting won't help/);
  box.fail("one", { ...inAnHour(), cause: "overloaded", once: true });
  assert.equal(await box.ok(["chat", "A", "busy day", "--wait", "1m"]), "one did it");
  assert.match(box.log().at(-1).text, /^\[lmctl\] Your last turn was cut off[^\n]*$/);
});

Deno.test("a stand-in finishes checked work knowing what was done, and the member is told afterwards", async () => {
  await using box = await team(
    '_MEMBER_ alias=A provider=one fallback=two check="cat by-two.txt"\n',
  );
  const teamfile = box.read("team.lmctl");
  Deno.removeSync(box.path("by-one.txt"));
  box.fail("one", { ...inAnHour(), said: "I have read pay.js" });
  const end = await box.json(["chat", "A", "Fix payments"]);
  assert.deepEqual([end.replyText, end.fallback, end.check.exitCode], ["two did it", "two", 0]);
  assert.match(box.log()[1].text, /You stand in for A[^]*Said: I have read pay.js[^]*Fix payments/);
  assert.equal((await box.json(["chat", "A", "More", "--wait"])).fallback, "two");
  assert.deepEqual(box.log().map(({ by }) => by), ["one", "two", "two"]);
  assert.equal(box.log()[1].id, box.log()[2].id);

  box.mend("one");
  assert.equal((await box.json(["chat", "A", "Back"])).fallback, undefined);
  assert.match(
    box.log()[3].text,
    /in your place[^]*Was asked: Fix payments[^]*Replied: two did it[^]*Back$/,
  );
  await box.ok(["chat", "A", "Next"]);
  assert.equal(box.log()[4].text, "Next");
  assert.equal(box.read("team.lmctl"), teamfile);

  box.fail("one", inAnHour());
  await box.add("t1", "Fix refunds");
  await box.ok(["task", "run", "--allow-failing"]);
  const report = await box.ok(["report"]);
  assert.match(report, /✓ t1 .*turns: one 1, two 1/);
  assert.match(report, /✓ A .*turns: one 3, two 2/);
});

Deno.test("with every one limited the earliest reset counts, and a stand-in that can't run is passed over", async () => {
  await using box = await team("_MEMBER_ alias=A provider=one fallback=claude,two\n");
  const soon = inAnHour();
  box.fail("one", soon);
  box.fail("two", { ...LIMIT, resetAt: soon.resetAt + 1000 });
  assert.equal((await box.json(["chat", "A", "hi"])).resetAt, new Date(soon.resetAt).toISOString());
  box.fail("one", { cause: "billing" });
  box.mend("two");
  assert.equal((await box.json(["chat", "A", "hi"])).fallback, "two");
});

Deno.test("a task whose context is full goes on in a fresh session, told what was done", async () => {
  await using box = await team("_MEMBER_ alias=A provider=one\n");
  const full = { kind: "provider_error", cause: "context_full", said: "Half is done", once: true };
  box.fail("one", full);
  assert.match(await box.fails(["chat", "A", "hi"]), /hint: its session is full: `lmctl refresh/);
  Deno.removeSync(box.path("by-one.txt"));
  box.fail("one", full);
  await box.add("big", "A big job");
  await box.ok(["task", "run"]);
  const [, first, second] = box.log();
  assert.notEqual(first.id, second.id);
  assert.match(second.text, /Said: Half is done[^]*A big job/);
  assert.deepEqual(await box.states(), { big: "landed" });
});

Deno.test("a stand-in gets the steering that the cut-off turn had", async () => {
  await using box = await team("_MEMBER_ alias=A provider=mock fallback=two\n");
  // A turn that is stopped leaves the steering that it hadn't read to the next.
  const asker = box.start(["chat", "A", "!run first\n!sleep 600"]);
  await until("it runs", async () => (await box.ok(["tail", "A"])).includes("denied"));
  await box.ok(["stop", "A"]);
  await asker.done;
  using db = new DatabaseSync(`${box.lmctlHome}/teams.db`, { timeout: 10_000 });
  db.exec(`INSERT INTO steering (member_id, turn_id, interrupts, created_at, text, state)
    SELECT member_id, id, 0, 0, 'Came too late', 'accepted' FROM turns ORDER BY id DESC LIMIT 1`);

  const chat = box.start(["chat", "A", "!run second\n!sleep 600\n!fail usage_limit 3600"]);
  // A text that came before the first line would be used up there, and not end the sleep.
  await usageIsRecorded(box);
  await box.ok(["steer", "A", "Use tabs"]);
  assert.equal((await chat.done).stdout, "two did it\n");
  assert.match(box.log()[0].text, /Was also told: Use tabs[^]*Came too late/);
  await box.ok(["chat", "A", "More", "--wait"]);
  assert.equal(box.log()[1].text, "More");
  assert.match(await box.ok(["cost"]), /two stood in for A in 2 turns/);
});

Deno.test("a session whose first message failed is kept only if it holds something", async () => {
  await using box = await team("_MEMBER_ alias=A provider=one fallback=two\n");
  box.fail("one", inAnHour());
  const crash = { kind: "provider_error", messageKept: false };
  for (const failure of [crash, { ...crash, said: "Begun" }, crash]) {
    box.fail("two", failure);
    await box.fails(["chat", "A", "Work"]);
  }
  const [empty, begun, again] = box.log().filter(({ by }) => by === "two").map(({ id }) => id);
  assert.notEqual(begun, empty);
  assert.equal(again, begun);
});

Deno.test("a window's use, a command's exit code and streamed text are stored", async () => {
  await using box = await team("_MEMBER_ alias=A provider=one\n_MEMBER_ alias=B provider=mock\n");
  const events = [
    { type: "limit_window", name: "five_hour", usedShare: 0.8, resetAt: inAnHour().resetAt },
    { type: "tool_result", exitCode: 3, output: "no such test" },
  ];
  box.fail("one", { kind: "provider_error", events });
  await box.fails(["chat", "A", "Work"]);
  const [{ name, usedShare }] = (await box.json(["status"])).windows;
  assert.deepEqual([name, usedShare], ["five_hour", 0.8]);
  assert.match(await box.ok(["tail", "A"]), /no such test\n.*exit code 3/);

  const chat = box.start(["chat", "B", "!say So far\n!say and more\n!sleep 600"]);
  using db = new DatabaseSync(`${box.lmctlHome}/teams.db`, { timeout: 10_000 });
  const draft = () => db.prepare("SELECT text FROM drafts").get()?.text;
  await until("the text is stored", () => draft() === "So far\nand more");
  await box.ok(["steer", "B", "Enough"]);
  assert.equal((await chat.done).code, 0);
});

Deno.test("a limit that lifts early sets the queued tasks going too, and not just those that waited", async () => {
  await using box = await team("_MEMBER_ alias=A provider=one\n");
  box.fail("one", inAnHour());
  for (const id of ["a", "b"]) await box.add(id, "Work");
  const run = box.start(["task", "run", "--parallel=1"]);
  await until("a waits", async () => (await box.tasks()).a.state === "waiting");
  box.mend("one");
  await box.ok(["chat", "A", "I have raised the limit"]);
  await until("b has ended", async () => (await box.tasks()).b.endedAt);
  await run.done;
  // Both write the same file, so the second has nothing left to change.
  assert.deepEqual(Object.values(await box.states()).sort(), ["landed", "unchanged"]);
});

Deno.test("a session hears of a stand-in's turn once, even if it was still limited when it was told", async () => {
  await using box = await team("_MEMBER_ alias=A provider=one fallback=two\n");
  const sendAll = async (...texts: string[]) => {
    for (const text of texts) await box.ok(["chat", "A", text]);
  };
  box.fail("one", LIMIT);
  await sendAll("First", "Second", "Third");
  // This try leaves nothing in the session, so what it was told must come again.
  box.fail("one", { ...LIMIT, messageKept: false });
  await sendAll("Fourth");
  box.mend("one");
  await sendAll("Back");
  const told = box.log().filter(({ by }) => by === "one")
    .map(({ text }) => [...text.matchAll(/Was asked: (\w+)/g)].map(([, asked]) => asked));
  assert.deepEqual(told, [[], ["First"], ["Second"], ["Third"], ["Third", "Fourth"]]);
});
