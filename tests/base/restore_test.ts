import assert from "node:assert/strict";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { PLACEHOLDER, relocate } from "../fixtures/relocate.ts";
import { ROOT, Sandbox, until } from "../support/sandbox.ts";

Deno.test("diagnose --restore goes back to the earlier store, though a killed lmctl left its log", async () => {
  await using box = new Sandbox();
  relocate(join(ROOT, "tests/fixtures/format-1"), box.root, { from: PLACEHOLDER, to: box.root });
  const store = join(box.lmctlHome, "teams.db");
  await box.seed("../new/team.lmctl", "_MEMBER_ alias=New provider=mock\n");
  const before = Deno.readFileSync(`${store}.format-1`);
  const chat = box.start(["chat", "New", "!write began x\n!sleep 600"], { cwd: "../new" });
  await until("the turn runs", () => box.exists("../new/began"));
  assert.match(await box.fails(["diagnose", "--restore"]), /other lmctl processes are using it/);
  await chat.end("SIGKILL");
  assert.ok(Deno.statSync(`${store}-wal`).size > 0);

  const { restore } = await box.json(["diagnose", "--restore"]);
  assert.equal(restore.format, 1);
  assert.deepEqual(Deno.readFileSync(store), before);
  using earlier = new DatabaseSync(store);
  assert.equal(earlier.prepare("PRAGMA integrity_check").get()!.integrity_check, "ok");
  assert.equal(earlier.prepare("PRAGMA user_version").get()!.user_version, 1);
  using newer = new DatabaseSync(restore.setAside);
  assert.ok(newer.prepare("SELECT 1 FROM turns WHERE prompt LIKE '%!write began%'").get());
  assert.match(await box.fails(["diagnose", "--restore"]), /no earlier copy/);
});
