import assert from "node:assert/strict";
import { join } from "node:path";
import { Sandbox, TEAM, until } from "../support/sandbox.ts";
import { StandIn } from "../support/stand_in.ts";
import { openStore } from "../support/store.ts";

const ALL = ["prune", "--older-than", "0s"];
const QUEUE = { LMCTL_MAILBOX_QUEUE_ENABLED: "true" };
const DAY_MS = 86_400_000;

Deno.test("prune removes only what is old enough, and a dry run counts the same", async () => {
  await using box = await Sandbox.seeded();
  await box.ok(["chat", "Coder", "!write old.txt x", "--max-turns", "5"]);
  await box.ok(["refresh", "Coder"]);
  backdate(box);
  await box.ok(["chat", "Coder", "!say new"]);
  assert.match(await box.ok(["prune", "--older-than", "11d"]), /^Nothing to remove from before /);

  const dry = await box.json(["prune", "--older-than", "7d", "--dry-run"]);
  assert.equal(rows(box, "turns"), 6);
  const real = await box.json(["prune", "--older-than", "7d"]);
  const counts = { turns: 3, messages: 5, inboxMessages: 0, flows: 0, leftovers: 2 };
  assert.partialDeepStrictEqual(dry, { ...counts, dryRun: true, freedBytes: null });
  assert.partialDeepStrictEqual(real, { ...counts, dryRun: false });
  const tables = ["turns", "events", "messages", "deliveries", "budgets", "sessions"];
  assert.deepEqual(tables.map((table) => rows(box, table)), [3, 0, 1, 1, 0, 3]);
  assert.equal(await box.ok(["mail", "read", "msg_6"]), "new");
  assert.match(await box.fails(["mail", "read", "msg_4"]), /no message msg_4/);
});

Deno.test("after a prune, the commands tell the truth and ids aren't used again", async () => {
  await using box = await Sandbox.seeded();
  await box.git(["init"]);
  await box.git(["commit", "--allow-empty", "-m", "start"]);
  await box.ok(["chat", "Coder", "!spend 2"]);
  await box.fails(["chat", "Coder", "!fail auth_required"]);
  assert.match(await box.ok(ALL), /^Removed 2 turns, 5 messages, /);

  const [, coder] = (await box.json(["health"])).members;
  assert.partialDeepStrictEqual(coder, { state: "failed", messages: 2, messagesSinceCommit: null });
  assert.match(await box.ok(["health"]), /^Coder .* \?\/1$/m);
  assert.match((await box.run(["cost"])).stderr, /were pruned, and are not counted/);
  for (const args of [["status"], ["tail", "Coder"], ["mail", "sent"], ["diagnose"]]) {
    await box.ok(args);
  }
  const next = await box.json(["chat", "Coder", "!turns"]);
  assert.partialDeepStrictEqual(next, { message_id: "msg_6", replyText: "4" });
});

Deno.test("queued and parked mail stays, with its deliveries and its budget", async () => {
  await using box = await Sandbox.seeded(TEAM, QUEUE);
  await box.ok(["chat", "Lead", "!ask Coder !ask Lead !say capped", "--max-turns", "3"]);
  await box.ok(["chat", "Lead", "!ask Reviewer !ask Lead !fail provider_error"]);
  const [capped, parked] = (await box.json(["mail", "pending"])).messages;
  for (let i = 0; i < 3; i++) await box.fails(["mail", "deliver", parked.message_id]);
  backdate(box);
  const look = () =>
    Promise.all([box.json(["mail", "pending"]), box.json(["mail", "history", parked.message_id])]);
  const before = await look();
  assert.deepEqual(before[0].messages.map(({ state }) => state), ["queued", "failed"]);

  await box.ok(ALL);
  assert.deepEqual(await look(), before);
  assert.equal(rows(box, "budgets"), 1);
  assert.equal(await box.ok(["mail", "deliver", capped.message_id]), "capped");
});

Deno.test("a reply that its sender is still owed stays, and comes with its next turn", async () => {
  await using box = await Sandbox.seeded();
  const asLead = { env: { LMCTL_SELF_SESSIONID: box.sessionOf("Lead")! } };
  const id = await box.ok(["chat", "Coder", "!say the answer", "--detach"], asLead);
  await box.ok(["mail", "read", id, "--wait"]);
  await box.ok(["chat", "Coder", "later"]);
  await box.ok(ALL);
  assert.match(await box.ok(["chat", "Lead", "well?"]), /you stopped waiting:\nthe answer/);
});

Deno.test("inbox mail goes only once all of its recipients have read it", async () => {
  await using box = new Sandbox();
  await box.ok(["team", "create", "docs", "-m", "a,b"]);
  await box.ok(["team", "send", "for a", "-t", "docs", "--to", "a"]);
  await box.ok(["team", "send", "for both", "-t", "docs", "--to", "all"]);
  await box.ok(["team", "receive", "-t", "docs", "--as", "a"]);
  assert.equal((await box.json(["prune", "--older-than", "1h"])).inboxMessages, 0);
  assert.match(await box.ok(ALL), /^Removed 1 inbox message /);
  assert.deepEqual(sql(box, "SELECT messages FROM inboxes").map((row) => row.messages), [1]);
  assert.equal(rows(box, "inbox_reads"), 1);
  assert.match(await box.ok(["team", "receive", "-t", "docs", "--as", "b"]), /both\n\n\(1 message/);
});

Deno.test("an unfinished flow resumes under its budget, and a record lasts as its folder does", async () => {
  await using box = new Sandbox();
  const ops = ["!say one", "!turns", "!say three"].map((task, i) => ({
    id: `o${i}`,
    agent: "a",
    task,
  }));
  box.write("plan.json", JSON.stringify({ task: "Count", agents: [{ id: "a" }], ops }));
  const flow = ["flow", "mock", "--plan", "plan.json", "--save"];
  await box.fails([...flow, "cut", "--max-turns", "1"]);
  for (const folder of ["kept", "deleted"]) await box.ok([...flow, folder]);
  Deno.removeSync(box.path("deleted"), { recursive: true });
  backdate(box);
  assert.partialDeepStrictEqual(await box.json(ALL), { flows: 1, turns: 5 });

  await box.fails(["flow", "--resume", "cut"]);
  await box.ok(["flow", "--resume", "kept"]);
  assert.equal(rows(box, "messages"), 0, "no op may run: one flow is capped, and one finished");
  await box.ok(["flow", "--resume", "cut", "--max-turns", "2"]);
  assert.deepEqual(["cut/a/o0.md", "cut/a/o1.md"].map((name) => box.read(name)), ["one\n", "2\n"]);
});

Deno.test("today's spending still counts against a daily cap", async () => {
  await using box = await Sandbox.seeded("_MEMBER_ alias=Lead provider=mock budget=1\n");
  await box.ok(["chat", "Lead", "!spend 0.6"]);
  await box.ok(["chat", "Lead", "!spend 0.6"]);
  sql(box, "INSERT INTO daily_spend VALUES ('2020-01-01', 1, 5)");
  await box.ok(ALL);
  assert.equal(rows(box, "daily_spend"), 1);
  assert.match(await box.fails(["chat", "Lead", "hi"]), /\$1\.20 spent/);
});

Deno.test("a running turn keeps its locks and files, and a dead wait's are removed", async () => {
  await using box = await StandIn.seeded();
  const holder = await box.cli.occupy("Coder");
  const waiter = box.start(["chat", "Coder", "hi", "--wait"]);
  await until("it waits", () => waiter.stderr.includes("waiting"));
  await waiter.end("SIGKILL");
  box.write(join(box.lmctlHome, "locks", "git.lock"), "");
  await box.ok(ALL);
  assert.equal(names(box, "live").length, 2, "a new folder may be about to be locked");
  for (const name of names(box, "live")) Deno.utimeSync(join(box.lmctlHome, "live", name), 1, 1);

  await box.ok(ALL);
  assert.equal(names(box, "live").length, 1);
  assert.equal(rows(box, "waits"), 0);
  const { messages } = await box.json(["mail", "sent"]);
  assert.deepEqual(messages.map(({ preview }) => preview), ["%hold Coder"]);
  const held = [`claude-${box.sessionOf("Coder")}.lock`, "git.lock", "member-2.lock"];
  assert.deepEqual(names(box, "locks"), held);
  assert.match(await box.fails(["chat", "Coder", "hi"]), /busy/);
  box.cli.open("Coder");
  assert.equal((await holder.done).code, 0);
});

Deno.test("prune is refused inside a turn, and without a duration that has a unit", async () => {
  await using box = await StandIn.seeded();
  const inside = await box.ok(["chat", "Lead", `%shell ${JSON.stringify(["lmctl", ...ALL])}`]);
  assert.match(inside, /pruned by a person/);
  assert.match(await box.fails(["prune"], { code: 2 }), /--older-than is missing/);
  assert.match(await box.fails(["prune", "--older-than", "30"], { code: 2 }), /as in 30d/);
  assert.equal(rows(box, "messages"), 4);
});

Deno.test("others write while 100,000 turns are pruned, and the file shrinks", async () => {
  await using box = await Sandbox.seeded();
  using db = openStore(box);
  db.exec(`
    WITH RECURSIVE n (i) AS (SELECT 10 UNION ALL SELECT i + 1 FROM n WHERE i < 100009)
    INSERT INTO turns (id, member_id, kind, state, provider, owner, pid, started_at, ended_at, reply)
    SELECT i, 1, 'chat', 'ok', 'mock', '', 1, i, i, hex(zeroblob(50)) FROM n;
    INSERT INTO messages (id, receiver_id, in_lane, state, hops, budgets, turn_id, created_at,
      settled_at, text) SELECT id, 1, 0, 'delivered', 0, '[]', id, id, id, '' FROM turns WHERE id > 9;
    INSERT INTO deliveries SELECT id, id FROM turns WHERE id > 9;
    PRAGMA wal_checkpoint(TRUNCATE)`);
  const size = () => Deno.statSync(join(box.lmctlHome, "teams.db")).size;
  const full = size();

  const prune = box.start(["prune", "--older-than", "1d", "--json"]);
  const seen = new Set();
  await until("the prune ends", () => {
    db.exec("BEGIN IMMEDIATE");
    seen.add(db.prepare("SELECT count(*) AS n FROM turns").get()!.n);
    db.exec("COMMIT");
    return prune.exited;
  });
  const { turns, messages, freedBytes } = JSON.parse((await prune.done).stdout);
  assert.deepEqual([turns, messages], [100_000, 100_000]);
  assert.ok(seen.size > 2, "no write got in while the turns were being removed");
  assert.ok(freedBytes > full * 0.9 && size() < full * 0.1, `${full} bytes became ${size()}`);
  assert.equal(db.prepare("PRAGMA integrity_check").get()!.integrity_check, "ok");
});

function sql(box: Sandbox, statement: string) {
  using db = openStore(box);
  return db.prepare(statement).all();
}

function rows(box: Sandbox, table: string) {
  return sql(box, `SELECT count(*) AS n FROM ${table}`)[0].n;
}

function names(box: Sandbox, folder: string) {
  return [...Deno.readDirSync(join(box.lmctlHome, folder))].map(({ name }) => name).sort();
}

/** Makes the history ten days older. */
function backdate(box: Sandbox) {
  const times = {
    turns: ["started_at", "ended_at"],
    messages: ["created_at", "settled_at"],
    budgets: ["created_at"],
  };
  for (const [table, columns] of Object.entries(times)) {
    sql(box, `UPDATE ${table} SET ${columns.map((name) => `${name} = ${name} - ${10 * DAY_MS}`)}`);
  }
}
