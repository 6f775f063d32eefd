/** hermes end to end, on a stand-in that follows its source. */
import assert from "node:assert/strict";
import { DatabaseSync } from "node:sqlite";
import hermes from "../../providers/hermes.ts";
import { Sandbox } from "../support/sandbox.ts";
import { standIn } from "../support/stand_ins.ts";
import { Replay } from "./support/replay.ts";

const HERMES = standIn("hermes_stand_in.ts");

async function seeded(pairs = "") {
  const box = new Sandbox();
  box.program("hermes", HERMES);
  Object.assign(box.env, { OPENROUTER_API_KEY: "dummy", HERMES_YOLO_MODE: "1" });
  await box.seed(
    "team.lmctl",
    `_MEMBER_ alias=Lead provider=hermes ${pairs}\n_MEMBER_ alias=Mate provider=mock\n`,
  );
  return box;
}

const chat = (box: Sandbox, stdin: string, env = {}) =>
  box.json(["chat", "Lead", "--prompt-file", "-"], { stdin, env });
const lastRun = (box: Sandbox) => JSON.parse(box.read(`${box.home}/.hermes/last_run.json`));

function change(box: Sandbox, sql: string) {
  const db = new DatabaseSync(`${box.home}/.hermes/state.db`);
  db.exec(sql);
  db.close();
}

Deno.test("hermes resumes with its settings, and takes a 2 MB message as text", async () => {
  await using box = await seeded('effort=high role="Mind the shop"');
  assert.match(box.read("team.lmctl"), /model=vendor\/fallback-1/);
  const text = `/clear @file\n--version\n${'é "x" \\ $y\n'.repeat(200_000)}end`;
  const { replyText, usage, model } = await chat(box, text);
  assert.deepEqual([replyText, model], ["2 earlier", "vendor/fallback-1"]);
  assert.deepEqual([usage.inputTokens, usage.cacheReadTokens, usage.outputTokens], [100, 20, 7]);
  const { flags, env, text: arrived } = lastRun(box);
  assert.ok(arrived === text);
  assert.deepEqual([flags.reasoning, flags.in, flags.yolo], ["high", box.dir, undefined]);
  assert.match(env.HERMES_EPHEMERAL_SYSTEM_PROMPT, /Mind the shop/);
  assert.equal(env.HERMES_YOLO_MODE, undefined);
});

Deno.test("hermes calls a teammate by shell, and its refusals are reported", async () => {
  await using box = await seeded();
  assert.match(
    (await chat(box, "!shell lmctl chat Mate '!say from Mate'")).replyText,
    /^from Mate/,
  );
  assert.deepEqual((await chat(box, "!shell rm -r x")).denied, ["terminal rm -r x"]);
  box.edit("team.lmctl", "provider=hermes", "provider=hermes access=read");
  assert.equal((await chat(box, "hello")).errorKind, "access_denied");
});

Deno.test("a hermes session that moves is followed, listed and read", async () => {
  await using box = await seeded();
  const before = box.sessionOf("Lead");
  assert.equal((await chat(box, "!compress")).status, "ok");
  const after = box.sessionOf("Lead");
  assert.notEqual(after, before);
  const listed = await box.ok(["ls"]);
  assert.deepEqual([listed.includes(after), listed.includes(before)], [true, false]);
  const insert = "INSERT INTO messages (session_id, role, content, timestamp)";
  change(box, `${insert} VALUES ('${after}', 'user', 'typed by hand', ${Date.now() / 1000 + 60})`);
  assert.match(await box.ok(["tail", "Lead"]), /typed by hand/);
});

Deno.test("hermes's failures are classified, and leave the session id alone", async () => {
  await using box = await seeded();
  const kind = async (text: string, env = {}) => (await chat(box, text, env)).errorKind;
  const id = box.sessionOf("Lead");
  assert.equal(await kind("hello", { OPENROUTER_API_KEY: "" }), "auth_required");
  assert.equal(await kind("!401"), "auth_required");
  assert.equal(await kind("!partial"), "provider_error");
  change(box, "DELETE FROM messages");
  assert.equal(await kind("hello"), "session_not_found");
  change(box, "DELETE FROM sessions");
  assert.equal(await kind("hello"), "session_not_found");
  assert.equal(box.sessionOf("Lead"), id);
});

Deno.test("a hermes that lost its history fails, even if its result is read first", async () => {
  using host = new Replay({
    lines: [{ type: "result", exit_code: 0, text: "done" }],
    stderr: "Session s1 found but has no messages. Starting fresh.",
  });
  const events = await host.run(hermes, { session: { id: "s1" } });
  assert.equal(events.at(-1).kind, "session_not_found");
});
