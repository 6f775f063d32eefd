import assert from "node:assert/strict";
import { withRoom } from "../support/limited_room.ts";
import { StandIn } from "../support/stand_in.ts";
import { openStore } from "../support/store.ts";

const TEAM = "_MEMBER_ alias=Lead provider=claude budget=2\n";

Deno.test("a turn that ends while the store takes nothing is recorded and charged once, by a later process", async () => {
  await using box = await StandIn.seeded(TEAM);
  const chat = box.start(["chat", "Lead", "%hold work\n%cost 3\n%say paid for"]);
  await box.cli.reached("work");
  using db = openStore(box);
  db.exec(
    "CREATE TRIGGER full BEFORE UPDATE ON turns BEGIN SELECT RAISE(FAIL, 'disk is full'); END",
  );
  box.cli.open("work");
  const { stdout, stderr } = await chat.done;
  assert.equal(stdout, "paid for\n");
  assert.match(
    stderr,
    /disk is full\. The outcome and the cost of Lead's turn are not recorded yet/,
  );
  assert.match(await box.fails(["chat", "Lead", "still no room"]), /disk is full/);

  db.exec("DROP TRIGGER full");
  const replies = await Promise.all([1, 2, 3].map(() => box.ok(["mail", "read", "2"])));
  assert.deepEqual(replies, ["paid for", "paid for", "paid for"]);
  assert.equal((await box.json(["chat", "Lead", "again"])).errorKind, "budget_exceeded");
  assert.equal(box.cli.calls().length, 1);
  assert.equal(db.prepare("SELECT total(usd) AS usd FROM daily_spend").get()!.usd, 3);
  assert.deepEqual([...Deno.readDirSync(`${box.lmctlHome}/unrecorded`)], []);
});

Deno.test("of a reply too long for the room that was set aside, the start is kept, and both say so", async () => {
  await using box = await StandIn.seeded(TEAM);
  box.cli.script(`%say ${"y".repeat(2_000_000)}`);
  const { stderr } = await withRoom(box, 1000, ["chat", "Lead", "hi"]);
  assert.match(stderr, /only the start of the reply fitted/);
  assert.match(await box.ok(["mail", "read", "2"]), /^y{15000,}…\n\[lmctl\] The rest .* was lost/);
});

Deno.test("a failure that the store refused is recorded as that failure, and not as a crash", async () => {
  await using box = await StandIn.seeded(TEAM);
  using db = openStore(box);
  db.exec(
    "CREATE TRIGGER full BEFORE UPDATE OF reply ON turns BEGIN SELECT RAISE(FAIL, 'full'); END",
  );
  await box.fails(["chat", "Lead", "%crash out of cheese"]);
  db.exec("DROP TRIGGER full");
  const { history } = await box.json(["mail", "history", "2"]);
  assert.match(history.find(({ event }) => event === "delivery_failed").detail, /out of cheese/);
});

Deno.test("a flow's op that ends while the store takes nothing isn't run again", async () => {
  await using box = await StandIn.seeded(TEAM);
  using db = openStore(box);
  db.exec(
    "CREATE TRIGGER full BEFORE UPDATE OF reply ON turns BEGIN SELECT RAISE(FAIL, 'full'); END",
  );
  const ops = [{ id: "o1", agent: "Lead", task: "%say paid for" }];
  box.write("plan.json", JSON.stringify({ task: "Work", agents: [{ id: "Lead" }], ops }));
  await box.run(["flow", "team.lmctl", "--plan", "plan.json", "--save", "run"]);

  db.exec("DROP TRIGGER full");
  await box.ok(["flow", "--resume", "run"]);
  assert.equal(box.read("run/Lead/o1.md").trim(), "paid for");
  assert.equal(box.cli.calls().length, 1);
});

Deno.test("inbox mail that was printed but couldn't be marked fails the command, and comes again", async () => {
  await using box = await StandIn.seeded(TEAM);
  await box.ok(["team", "send", "hello", "-t", "team.lmctl", "--to", "Lead"]);
  using db = openStore(box);
  db.exec(
    "CREATE TRIGGER full BEFORE DELETE ON inbox_unread BEGIN SELECT RAISE(FAIL, 'disk is full'); END",
  );
  const receive = ["team", "receive", "-t", "team.lmctl", "--as", "Lead"];
  const { code, stdout } = await box.run([...receive, "--json"]);
  assert.equal(code, 1);
  assert.match(stdout, /"hello".*\n.*disk is full/);

  db.exec("DROP TRIGGER full");
  assert.match(await box.ok(receive), /hello/);
  assert.equal(await box.ok(receive), "No new messages.");
});
