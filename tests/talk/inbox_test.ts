import assert from "node:assert/strict";
import { Sandbox, until } from "../support/sandbox.ts";

const T = ["-t", "docs-pass"];

async function withTeam() {
  const box = new Sandbox();
  await box.ok(["team", "create", "docs-pass", "-m", "writer, editor,orchestrator"]);
  return box;
}

const send = (box, text, to, ...more) => box.ok(["team", "send", text, ...T, "--to", to, ...more]);
const receive = async (box, as, ...more) =>
  (await box.json(["team", "receive", ...T, "--as", as, ...more])).messages.map((m) => m.content);

Deno.test("create, send, receive and show print their documented lines", async () => {
  await using box = new Sandbox();
  const lines = [
    await box.ok(["team", "create", "docs-pass", "-m", "writer,editor,orchestrator"]),
    await send(box, "Outline is up", "editor", "--from", "writer", "--from-op", "o1"),
    await box.ok(["team", "receive", ...T, "--as", "editor"]),
    await box.ok(["team", "show", "docs-pass"]),
  ].join("\n\n").replace(/\b[0-9a-f]{12}\b/g, "3f9c01ab77de")
    .replace(/\[\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\]/g, "[2026-04-19T09:00:01]")
    .replace(/\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}\+/, "2026-04-19T08:59:00.000+");
  assert.equal(
    lines,
    `Created team 'docs-pass' (3f9c01ab77de)
  Members: writer, editor, orchestrator
  File: ~/.lmctl/teams.db

Sent to editor in 'docs-pass'

[2026-04-19T09:00:01] writer op=o1 → editor
  Outline is up

(1 message)

Team: docs-pass (3f9c01ab77de)
Created: 2026-04-19T08:59:00.000+00:00
Members: writer, editor, orchestrator

────────────────────────────────────────────────────────────
  [2026-04-19T09:00:01] writer op=o1 → editor  (read by: editor)
    Outline is up`,
  );
  assert.equal(await box.ok(["team", "recv", ...T, "--as", "editor"]), "No new messages.");
});

Deno.test("an unknown team, sender or recipient lists the known ones and sends nothing", async () => {
  await using box = await withTeam();
  const fails = (...args) => box.fails(["team", "send", "hi", ...args]);
  assert.match(await fails("-t", "docs-pas", "--to", "all"), /the teams are docs-pass/);
  assert.match(await fails(...T, "--to", "writer,edtor"), /writer, editor, orch.*\n.*"editor"/);
  assert.match(await fails(...T, "--to", "all,nobody"), /no member "nobody"/);
  assert.match(await fails(...T, "--to", "all", "--from", "x"), /no member "x"/);
  assert.match(await box.fails(["team", "receive", ...T, "--as", "x"]), /no member "x"/);
  assert.deepEqual((await box.json(["team", "show", "docs-pass"])).messages, []);
});

Deno.test("a broadcast reaches everyone but its sender, and is read by each alone", async () => {
  await using box = await withTeam();
  await send(box, "one", "all", "--from", "Writer");
  await send(box, "two", "EDITOR");
  assert.deepEqual(await receive(box, "writer"), []);
  assert.deepEqual(await receive(box, "editor", "--peek"), ["one", "two"]);
  assert.match(await box.ok(["team", "receive", ...T]), /writer → \*\n.*_cli → editor.*\(2 m/s);
  assert.deepEqual(await receive(box, "editor"), ["one", "two"]);
  assert.deepEqual(await receive(box, "editor"), []);
  assert.deepEqual(await receive(box, "orchestrator"), ["one"]);
});

Deno.test("text from a file or stdin is kept as it is, and never reaches a terminal raw", async () => {
  await using box = await withTeam();
  const text = "--version\n\0 \x1b[2J '; DROP TABLE inboxes; --\r\n😀\n";
  await box.ok(["team", "send", "-", ...T, "--to", "editor"], { stdin: text });
  await box.ok(["team", "send", "--file", box.write("m.txt", text), ...T, "--to", "editor"]);
  assert.ok(!(await box.ok(["team", "show", "docs-pass"])).includes("\x1b"));
  assert.deepEqual(await receive(box, "editor"), [text, text]);
});

Deno.test("teams are listed latest first, found by id prefix, and deleted", async () => {
  await using box = await withTeam();
  assert.match(await box.fails(["team", "create", "docs-pass", "-m", "a"]), /already a team/);
  await box.fails(["team", "create", "x", "-m", "all"], { code: 2 });
  const { id } = await box.json(["team", "create", "other", "-m", "a"]);
  assert.match(await box.ok(["team", "ls"]), /^\w{12} +other +\[a\] +0 msgs\n.*docs-pass/);
  await send(box, "hi", "all");
  assert.match(await box.ok(["team", "list"]), /docs-pass .* 1 msgs\n.*other/);
  assert.match(await box.ok(["team", "delete", id.slice(0, 8)]), /Deleted team 'other'/);
  await box.ok(["team", "delete", "docs-pass"]);
  assert.equal(await box.ok(["team", "list"]), "No teams.");
});

Deno.test("a teamfile's inbox has its aliases, and mail follows a renamed one", async () => {
  await using box = await Sandbox.seeded();
  await box.ok(["team", "send", "hello", "-t", "team.lmctl", "--to", "coder", "--from", "Lead"]);
  box.edit("team.lmctl", "alias=Coder", "alias=Builder");
  const stderr = await box.fails(["team", "send", "x", "-t", "./team.lmctl", "--to", "Coder"]);
  assert.match(stderr, /Lead, Builder, Reviewer/);
  assert.match(await box.ok(["team", "receive", "-t", "team.lmctl", "--as", "Builder"]), /hello/);
});

Deno.test("forty senders at once lose nothing", async () => {
  await using box = await withTeam();
  const texts = Array.from({ length: 40 }, (_, i) => `message ${i}`);
  await Promise.all(texts.map((text) => send(box, text, "editor")));
  assert.deepEqual((await receive(box, "editor")).sort(), texts.sort());
});

Deno.test("receives at once for one member don't both get a message", async () => {
  await using box = await withTeam();
  const waiting = [1, 2, 3, 4].map(() =>
    box.start(["team", "receive", ...T, "--as", "editor", "--wait", "--json"])
  );
  const sent = [];
  while (waiting.some(({ exited }) => !exited)) {
    sent.push(`message ${sent.length}`);
    await send(box, sent.at(-1), "editor");
  }
  const got = (await Promise.all(waiting.map(({ done }) => done)))
    .flatMap(({ stdout }) => JSON.parse(stdout).messages.map((m) => m.content));
  assert.deepEqual([...got, ...await receive(box, "editor")].sort(), sent.sort());
  assert.deepEqual(await receive(box, "editor", "--wait", "100ms"), []);
});

Deno.test("a receive whose output is closed leaves the mail unread", async () => {
  await using box = await withTeam();
  await send(box, "keep me", "editor");
  await box.run(["team", "receive", ...T, "--as", "editor"], { closeStdout: true });
  assert.deepEqual(await receive(box, "editor"), ["keep me"]);
});

Deno.test("mail that a receive is writing out is its alone, until it is killed", async () => {
  await using box = await withTeam();
  const long = "x".repeat(2_000_000);
  await box.ok(["team", "send", "-", ...T, "--to", "editor"], { stdin: long });
  // Nobody reads this pipe, so the write can't finish.
  const stuck = new Deno.Command(`${box.bin}/lmctl`, {
    args: ["team", "receive", ...T, "--as", "editor"],
    clearEnv: true,
    env: box.env,
    stdout: "piped",
  }).spawn();
  try {
    await until("it has the mail", async () => !(await receive(box, "editor", "--peek")).length);
    assert.deepEqual(await receive(box, "editor"), []);
  } finally {
    stuck.kill("SIGKILL");
    await stuck.status;
    await stuck.stdout.cancel();
  }
  assert.deepEqual(await receive(box, "editor"), [long]);
});
