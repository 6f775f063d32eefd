import assert from "node:assert/strict";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { PLACEHOLDER, relocate } from "../fixtures/relocate.ts";
import { Repository } from "../support/repository.ts";
import { ROOT, Sandbox, TEAM, until } from "../support/sandbox.ts";
import { openStore } from "../support/store.ts";

const storeOf = (box: Sandbox) => join(box.lmctlHome, "teams.db");

Deno.test("a migration keeps a copy of the earlier format, and every value that it had", async () => {
  await using box = new Sandbox();
  relocate(join(ROOT, "tests/fixtures/format-1"), box.root, { from: PLACEHOLDER, to: box.root });
  await box.ok(["diagnose"]);
  const copy = `${storeOf(box)}.format-1`;
  assert.equal(Deno.statSync(copy).mode! & 0o777, 0o600);
  using before = new DatabaseSync(copy);
  using after = new DatabaseSync(storeOf(box));
  assert.equal(before.prepare("PRAGMA user_version").get()!.user_version, 1);
  assert.equal(before.prepare("SELECT * FROM turns").all().length, 8);
  for (
    const { name } of before.prepare("SELECT name FROM sqlite_schema WHERE type = 'table'").all()
  ) {
    // A briefing is JSON, which gains keys as a table gains columns.
    const rows = (db: DatabaseSync) =>
      db.prepare(`SELECT * FROM ${name}`).all().map((row) => ({
        ...row,
        briefing: JSON.parse(row.briefing ?? "null"),
      }));
    assert.partialDeepStrictEqual(rows(after), rows(before), String(name));
  }
});

Deno.test("a migration tells an earlier format's stops from its other interruptions", async () => {
  await using box = new Sandbox();
  relocate(join(ROOT, "tests/fixtures/format-2"), box.root, { from: PLACEHOLDER, to: box.root });
  using db = new DatabaseSync(storeOf(box));
  const endAs = db.prepare(
    "UPDATE turns SET state = 'error', error_kind = ?, error_message = ? WHERE id = ?",
  );
  endAs.run("interrupted", "Coder was interrupted by `lmctl stop`", 1);
  endAs.run("interrupted", "Interrupted by Ctrl-C", 2);
  endAs.run("interrupted", "Interrupted by the script's signal", 3);
  endAs.run("interrupted", "Interrupted by SIGTERM", 4);
  endAs.run("provider_error", "it printed `lmctl stop`", 5);
  await box.ok(["diagnose"]);
  const stopped = db.prepare("SELECT id FROM turns WHERE stopped ORDER BY id").all();
  assert.deepEqual(stopped.map(({ id }) => id), [1, 2, 3]);
});

Deno.test("a truncated or garbled store names --repair, which saves what can be read", async () => {
  await using box = await Sandbox.seeded();
  await box.ok(["chat", "Lead", "!say kept"]);
  assert.match(await box.ok(["diagnose", "--repair"]), /is sound/);
  await box.ok(["chat", "Coder", "--prompt-file", box.write("big", "long ".repeat(20_000))]);
  const text = new TextDecoder("latin1").decode(Deno.readFileSync(storeOf(box)));
  Deno.truncateSync(storeOf(box), text.lastIndexOf("long long") - 40_000);
  assert.match(await box.fails(["health"]), /hint: `lmctl diagnose --repair`/);
  const { repair, store } = await box.json(["diagnose", "--repair"]);
  assert.ok(box.exists(repair.setAside) && repair.lost.length > 0);
  assert.deepEqual([store.integrity, repair.saved.members], ["ok", 3]);
  assert.match(await box.ok(["tail", "Lead"]), /kept/);

  box.write(storeOf(box), "garbled ".repeat(1000));
  assert.match(await box.ok(["diagnose", "--repair"]), /Saved: nothing.*\nLost, .*turns/);
  assert.equal(await box.ok(["chat", "Lead", "!say again"]), "again");
});

for (const isOn of [true, false]) {
  Deno.test(`a relay (queue on: ${isOn}) whose store is deleted ends with the cause, and a new store works`, async () => {
    await using box = await Sandbox.seeded();
    box.write(`${box.lmctlHome}/config.toml`, `mailbox_queue_enabled = ${isOn}\n`);
    const serve = box.start(["serve", "start", "--port", "0"]);
    await until("it runs", async () => (await box.json(["status"])).relay.running);
    Deno.removeSync(storeOf(box));
    assert.equal(await box.ok(["chat", "Lead", "!say new"]), "new");
    await until("it has ended", () => serve.exited);
    assert.match((await serve.done).stderr, /teams.db: it was deleted or replaced/);
    assert.equal((await box.json(["diagnose"])).store.integrity, "ok");
  });
}

Deno.test("prune keeps an unfinished task's turns, and a landed task's story", async () => {
  await using box = await Repository.with(TEAM);
  await box.add("done", "!write a.txt x\n!spend 1");
  await box.add("open", "!spend 2", "--check", "cat b.txt");
  await box.fails(["task", "run", "--rounds", "1"]);
  await box.ok(["prune", "--older-than", "0s"]);
  assert.deepEqual([box.prompts("Coder/done").length, box.prompts("Coder/open").length], [0, 1]);
  await box.ok(["task", "retry", "open", "!write b.txt x"]);
  await box.ok(["task", "run"]);
  const { done, open } = await box.tasks();
  assert.ok(done.costUsd === 1 && open.costUsd >= 2 && open.state === "landed");
  assert.match(await box.ok(["task", "show", "done"]), /Round 1 +passed/);
  assert.equal(await box.ok(["internal-complete", "--", "task", "show", "o"]), "open");
});

Deno.test("while another program locks the store, a wait says why, and limits and signals work", async () => {
  await using box = await Repository.with(TEAM);
  await box.ok(["seed"]);
  const working = async (alias: string, ...flags: string[]) => {
    const chat = box.start(["chat", alias, "!sleep 2\n!say late\n!sleep 600", ...flags]);
    await until(`${alias} works`, () => box.prompts(alias).some((text) => text.includes("late")));
    return chat;
  };
  const signalled = await working("Coder");
  // This one starts last, since the store must be locked before its time is up.
  const timed = await working("Lead", "--timeout", "4s");
  using db = openStore(box);
  db.exec("BEGIN IMMEDIATE");
  const fresh = box.start(["chat", "Reviewer", "!say through"]);
  const waits = ({ stderr }) => /notice: waiting for another program to unlock/.test(stderr);
  // A turn only waits for the store once it has ended.
  await until("the new chat and the one that timed out say so", () => [fresh, timed].every(waits));
  Deno.kill(signalled.pid, "SIGTERM");
  assert.equal((await signalled.done).code, 143);
  db.exec("ROLLBACK");
  assert.match((await timed.done).stderr, /timed out/);
  assert.equal((await fresh.done).stdout, "through\n");
});
