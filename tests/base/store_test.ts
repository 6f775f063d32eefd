import assert from "node:assert/strict";
import { DatabaseSync } from "node:sqlite";
import { withRoom } from "../support/limited_room.ts";
import { Sandbox, TEAM, until } from "../support/sandbox.ts";
import { byShell, StandIn } from "../support/stand_in.ts";
import { openStore } from "../support/store.ts";

Deno.test("a store from a newer lmctl is refused untouched, and another program's is never opened", async () => {
  await using box = await Sandbox.seeded();
  box.write(`${box.lmctlHome}/state.db`, "another program's");
  const path = `${box.lmctlHome}/teams.db`;
  const db = new DatabaseSync(path);
  db.exec("PRAGMA user_version = 999");
  db.close();
  const before = Deno.readFileSync(path);
  assert.match(await box.fails(["chat", "Lead", "hi"]), /teams\.db has format 999, newer than/);
  assert.deepEqual(Deno.readFileSync(path), before);
  assert.equal(box.read(`${box.lmctlHome}/state.db`), "another program's");
});

Deno.test("a NUL in a title comes back from a list of all tasks", async () => {
  await using box = new Sandbox();
  box.write("team.lmctl", TEAM);
  await box.ok(["task", "add", "Ship it"]);
  using db = openStore(box);
  db.prepare("UPDATE tasks SET title = ?").run("a\uffff0b");
  const [{ title, rounds, member }] = (await box.json(["task", "list"])).tasks;
  assert.deepEqual([title, rounds, member], ["a\0b", 0, null]);
});

Deno.test("a store that can't be made or read is named", async () => {
  await using box = new Sandbox();
  box.write("team.lmctl", TEAM);
  assert.match(
    await box.fails(["seed"], { env: { LMCTL_HOME: box.path("team.lmctl/home") } }),
    /team\.lmctl\/home/,
  );
  box.write(`${box.lmctlHome}/teams.db`, "not a database, but somebody's file".repeat(100));
  assert.match(await box.fails(["seed"]), /\.lmctl\/teams\.db: file is not a database/);
  assert.equal(box.read("team.lmctl"), TEAM);
});

Deno.test("a full disk under the store refuses a message by the store's path, and damages nothing", async () => {
  await using box = await StandIn.seeded();
  const { code, stderr } = await withRoom(box, 1000, [
    "chat",
    "Lead",
    "--prompt-file",
    box.write("big", "x".repeat(4_000_000)),
  ]);
  assert.equal(code, 1);
  assert.match(stderr, /Cannot use the store .*teams\.db/);
  assert.deepEqual(box.cli.calls(), []);
  assert.equal(await box.ok(["chat", "Lead", "%say fine"]), "fine");
  assert.equal((await box.json(["diagnose"])).store.integrity, "ok");
});

Deno.test("a reply that the store has no room for is still printed", async () => {
  await using box = await StandIn.seeded();
  box.cli.script(`%say ${"y".repeat(4_000_000)}`);
  const { stdout, stderr } = await withRoom(box, 1000, ["chat", "Lead", "hi"]);
  assert.equal(stdout.length, 4_000_001);
  assert.match(stderr, /warning: Cannot use the store .*teams\.db/);
});

Deno.test("a full disk under the teamfile is found before a session is paid for, and truncates nothing", async () => {
  await using box = await StandIn.seeded();
  const text = `_MEMBER_ alias=New provider=claude\n${"A long note.\n".repeat(80_000)}`;
  box.write("big.lmctl", text);
  const { code, stderr } = await withRoom(box, 1000, ["seed", "big.lmctl"]);
  assert.equal(code, 1);
  assert.match(stderr, /Cannot write .*big\.lmctl/);
  assert.deepEqual(box.cli.calls(), []);
  assert.ok(box.read("big.lmctl") === text);
  assert.deepEqual([...Deno.readDirSync(box.dir)].map(({ name }) => name).sort(), [
    "big.lmctl",
    "durable-memory",
    "team.lmctl",
  ]);
});

Deno.test("many processes can create the store at once", async () => {
  await using box = new Sandbox();
  await Promise.all(Array.from({ length: 12 }, () => box.ok(["status"])));
  assert.equal((await box.json(["diagnose"])).store.format, 3);
});

Deno.test("config.toml reads the same as people save it, and a mistake in it is named", async () => {
  await using box = await Sandbox.seeded();
  const chat = (config: string) => {
    box.write(`${box.lmctlHome}/config.toml`, config);
    return box.run(["chat", "Lead", "hi"]);
  };
  for (
    const config of [
      "daily_budget_usd = 0",
      '\uFEFF# cap\r\ndaily_budget_usd="$0.00"\r\nanother_programs_key = 1',
    ]
  ) {
    assert.match((await chat(config)).stderr, /daily_budget_usd of \$0\.00 is reached/);
  }
  assert.match(
    (await chat("daily_budget_ud = 5")).stderr,
    /Unknown setting "daily_budget_ud".*\nhint: did you mean "daily_budget_usd"/,
  );
  assert.match((await chat("[limits]\ndaily_budget_usd = 5")).stderr, /above any \[table\] line/);
  assert.match(
    (await chat("max_call_depth = -1")).stderr,
    /max_call_depth in .*config\.toml:1 is "-1", but must be a whole number/,
  );
  assert.match(
    (await chat("mailbox_queue_enabled = yes")).stderr,
    /Cannot read .*config\.toml[^]*mailbox_queue_enabled = yes/,
  );
});

Deno.test("a turn whose end the store refused is recorded once the store takes it", async () => {
  await using box = await StandIn.seeded();
  const chat = box.start([
    "chat",
    "Lead",
    `%hold first\n${byShell("chat", "Mock", "!say kept")}\n%hold later`,
  ]);
  await box.cli.reached("first");
  using db = openStore(box);
  db.exec(
    "CREATE TRIGGER refuse BEFORE UPDATE OF reply ON turns BEGIN SELECT RAISE(FAIL, 'no room'); END",
  );
  box.cli.open("first");
  await box.cli.reached("later");
  await until("it warns", () => /teams\.db: no room/.test(chat.stderr));
  db.exec("DROP TRIGGER refuse");
  assert.equal(await box.ok(["mail", "read", "5", "--wait"]), "kept");
});
