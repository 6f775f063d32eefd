import assert from "node:assert/strict";
import { Sandbox, until } from "../support/sandbox.ts";
import { openStore } from "../support/store.ts";

const FILE = {
  id: "3f9c01ab77de",
  name: "docs-pass",
  members: ["writer", "editor"],
  created_at: "2026-04-19T08:59:00.000123+00:00",
  origin: { kept: true },
  messages: [{
    id: "0f1e2d3c4b5a",
    from: "editor",
    to: ["*"],
    content: "Edits finished",
    timestamp: "2026-08-01T10:15:00.500000+00:00",
    from_op: "o2",
    kind: "done",
    artifacts: ["editor/notes.md"],
    read_by: { writer: "2026-08-01T10:16:30.125000+00:00" },
  }, {
    id: "aaaaaaaaaaaa",
    from: "stranger",
    to: ["writer", "mistyped"],
    content: "Still unread",
    timestamp: "2026-08-01T12:17:00+02:00",
    read_by: {},
  }],
};

const unread = async (box, as) =>
  (await box.json(["team", "receive", "-t", FILE.id, "--as", as])).messages.map((m) => m.content);

Deno.test("a lionagi file comes out as it went in, and a second import adds nothing", async () => {
  await using box = new Sandbox();
  box.write("a.json", `\uFEFF${JSON.stringify(FILE, null, 2).replaceAll("\n", "\r\n")}`);
  assert.match(await box.ok(["team", "import", "a.json"]), /2 new messages/);
  assert.deepEqual(await box.json(["team", "show", "docs-pass"]), FILE);
  assert.match(await box.ok(["team", "show", "docs-pass"]), /T10:17:00\] stranger/);
  assert.deepEqual(await unread(box, "writer"), ["Still unread"]);
  assert.match(await box.ok(["team", "import", "a.json"]), /0 new messages/);
  assert.deepEqual([await unread(box, "writer"), await unread(box, "editor")], [[], []]);
});

Deno.test("an older file keeps its readers and recipients, in today's shape", async () => {
  await using box = new Sandbox();
  const [first, second] = FILE.messages;
  const old = [{ ...first, to: "*", read_by: ["writer"] }, {
    ...second,
    to: "editor",
    read_by: [],
  }];
  await box.ok(["team", "import", box.write("a.json", JSON.stringify({ ...FILE, messages: old }))]);
  const exported = await box.json(["team", "show", "docs-pass"]);
  const messages = [{ ...first, read_by: { writer: "" } }, { ...second, to: ["editor"] }];
  assert.deepEqual(exported, { ...FILE, messages });
  assert.deepEqual([await unread(box, "writer"), await unread(box, "editor")], [[], [
    "Still unread",
  ]]);

  await using other = new Sandbox();
  await other.ok(["team", "import", "-"], { stdin: JSON.stringify(exported) });
  assert.deepEqual(await other.json(["team", "show", "docs-pass"]), exported);
});

Deno.test("one bad file names its fault, and nothing is imported", async () => {
  await using box = new Sandbox();
  box.write("good.json", JSON.stringify(FILE));
  const [first] = FILE.messages;
  for (
    const [bad, fault] of [
      ["", /it is empty/],
      [JSON.stringify(FILE).slice(0, 99), /isn't valid JSON/],
      [{ ...FILE, members: 3 }, /"members" must be a list of names/],
      [{ ...FILE, messages: [{ ...first, content: undefined }] }, /message 1: "content" is miss/],
      [{ ...FILE, members: Array.from(Array(1001).keys(), String) }, /at most 1000 members/],
      [{ ...FILE, messages: [first, first] }, /message 2 repeats an earlier id/],
    ]
  ) {
    box.write("bad.json", typeof bad === "string" ? bad : JSON.stringify(bad));
    assert.match(await box.fails(["team", "import", "good.json", "bad.json"]), fault);
  }
  assert.equal(await box.ok(["team", "list"]), "No teams.");
});

Deno.test("two teams of one name are told apart by id", async () => {
  await using box = new Sandbox();
  await box.ok(["team", "create", "docs-pass", "-m", "a"]);
  await box.ok(["team", "import", box.write("a.json", JSON.stringify(FILE))]);
  assert.match(await box.fails(["team", "show", "docs-pass"]), /fits 2 teams.*3f9c01ab77de/);
  assert.match(await box.ok(["team", "show", FILE.id]), /Edits finished/);
});

Deno.test("a send gets in during a long import, and a rerun after a kill adds the rest", async () => {
  await using box = new Sandbox();
  const messages = Array.from({ length: 60_000 }, (_, i) => ({ ...FILE.messages[1], id: `m${i}` }));
  box.write("a.json", JSON.stringify({ ...FILE, messages }));
  const size = async () => (await box.json(["team", "list"])).teams[0]?.messageCount ?? 0;
  await box.ok(["status"]);
  using db = openStore(box);
  // This makes the import last far longer than any delay in starting the send or the kill.
  db.exec(
    "CREATE TRIGGER slow AFTER INSERT ON inbox_messages BEGIN SELECT hex(zeroblob(250000)); END",
  );
  const first = box.start(["team", "import", "a.json"]);
  await until("some are in", async () => await size() > 0);
  await box.ok(["team", "send", "meanwhile", "-t", FILE.id, "--to", "all"]);
  await first.end("SIGKILL");
  db.exec("DROP TRIGGER slow");
  const missing = messages.length + 1 - await size();
  assert.ok(missing > 0, "the send had to wait for the whole import");
  const reruns = await Promise.all([1, 2].map(() => box.json(["team", "import", "a.json"])));
  assert.equal(reruns[0].teams[0].added + reruns[1].teams[0].added, missing);
  assert.equal(await size(), messages.length + 1);
});

Deno.test("a short word that only begins an id deletes nothing", async () => {
  await using box = new Sandbox();
  await box.ok(["team", "import", box.write("a.json", JSON.stringify(FILE))]);
  assert.match(await box.fails(["team", "delete", "3f"]), /none was deleted/);
  assert.match(await box.ok(["team", "delete", "3f9c"]), /its 2 messages/);
});
