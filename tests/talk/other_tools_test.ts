import assert from "node:assert/strict";
import { Sandbox, TEAM } from "../support/sandbox.ts";
import { from, listed, queue, QUEUE_ON } from "./support.ts";

Deno.test("mail sent and mail pending filter by receiver, state, time and number", async () => {
  await using box = await Sandbox.seeded(TEAM, QUEUE_ON);
  const [a, b] = queue(box, ["Lead", "Coder"], ["a", "b"]);
  const [c] = queue(box, ["Lead", "Reviewer"], ["c"]);
  await box.ok(["mail", "deliver", c]);
  const coder = `${box.path("team.lmctl")}:Coder`;
  const sent = (...flags: string[]) => listed(box, ["sent", ...flags], from(box, "Lead"));
  assert.deepEqual(await sent("--to", coder, "--status", "queued"), [a, b]);
  assert.deepEqual(await sent("--status", "delivered", "--since", "2020-01-01"), [c]);
  assert.deepEqual(await sent("--since", "3d", "--limit", "2"), [b, c]);
  assert.deepEqual(await sent("--since", "2999-01-01T00:00:00Z"), []);
  assert.deepEqual(await listed(box, ["pending", "--receiver", coder, "--limit", "1"]), [a]);
  assert.deepEqual(await listed(box, ["pending", "--receiver=Reviewer"]), []);
  assert.match(await box.fails(["mail", "sent", "--since", "2026-13-45"], { code: 2 }), /a date/);
  assert.match(await box.fails(["mail", "sent", "--to", "Codr"]), /did you mean "Coder"/);
});

Deno.test("mail tree follows turns and mail handle, and mail ack ends the handling and keeps its note", async () => {
  await using box = await Sandbox.seeded(TEAM, QUEUE_ON);
  const lead = from(box, "Lead");
  const [report] = queue(box, ["Coder", "Lead"], ["report"]);
  assert.match(await box.fails(["mail", "handle", report]), /Only a member/);
  await box.ok(["mail", "handle", report], lead);
  const asked = (await box.json(["chat", "Reviewer", "!ask Coder !say hi"], lead)).message_id;
  const ack = ["mail", "ack", report, "--terminalize-pending", "--note", "by hand"];
  assert.equal((await box.json(ack, lead)).state, "acked");
  await box.ok(["chat", "Reviewer", "unrelated"], lead);

  const shape = ({ message_id, children }) => [message_id, ...children.map(shape)];
  const { roots } = await box.json([
    "mail",
    "tree",
    "--root",
    "Lead",
    "--since",
    "3d",
    "--limit",
    "4",
  ]);
  assert.deepEqual(roots.map(shape), [["msg_4", ["msg_5", ["msg_6"]]], ["msg_7"]]);
  assert.match(
    await box.ok(["mail", "tree"]),
    /^msg_4 +acked .*\n {2}msg_5 .*\n {4}msg_6 .*\nmsg_7/m,
  );
  assert.match(await box.ok(["mail", "history", report]), /acked +by hand/);
  assert.equal((await box.json(["mail", "seen", report])).seen, false);
  assert.equal((await box.json(["mail", "ack", asked])).state, "delivered");
  assert.match(await box.ok(["mail", "seen", asked]), /was seen by Reviewer/);
  assert.doesNotMatch(await box.ok(["mail", "--help"]), /seen|handle/);
});

Deno.test("chat, tail and health find a member by its session's id, from any folder", async () => {
  await using box = await Sandbox.seeded();
  const [id, elsewhere] = [box.sessionOf("Coder")!, { cwd: box.home }];
  assert.equal(await box.ok(["chat", id, "!say one", "--provider", "mock"], elsewhere), "one");
  assert.equal(await box.ok(["chat", "--provider", "mock", "--session", id, "!say two"]), "two");
  assert.match(await box.ok(["tail", "-n", "2", id, "--provider=mock"], elsewhere), /one[^]*two/);
  assert.equal((await box.json(["tail", "--session", id])).alias, "Coder");
  const { members } = await box.json(["health", id, "--provider", "mock"], elsewhere);
  assert.deepEqual(members.map(({ alias }) => alias), ["Coder"]);
  assert.match(await box.fails(["chat", id, "hi", "--provider", "codex"]), /on mock, not codex/);
  assert.match(
    await box.fails(["chat", "Lead", "hi", "--provider", "mock"]),
    /No member has the session "Lead"/,
  );
  assert.equal(await box.ok(["chat", "Lead", "--", "--session"]), "--session");
});

Deno.test("another tool's commands and flags are refused with what to use here", async () => {
  await using box = new Sandbox();
  const instead = {
    "team seed my-team": "lmctl seed FILE",
    "team add-member my-team --alias QA --provider claude": "lmctl hire",
    "team refresh my-team --alias QA": "lmctl refresh",
    "restore team.lmctl Coder": "use git",
    "session --query-file q.json": "lmctl tail",
    "api status": "lmctl status --json",
    "device init": "lmctl serve start",
    "--db state.db status": "LMCTL_HOME",
    "status --db=state.db": "LMCTL_HOME",
    "serve start --port 0 --bind 127.0.0.1": "127.0.0.1 only",
  };
  for (const [line, advice] of Object.entries(instead)) {
    const stderr = await box.fails(line.split(" "), { code: 2 });
    assert.ok(stderr.includes(advice) && !stderr.includes("did you mean"), `${line}: ${stderr}`);
  }
  box.write("team.lmctl", "_MEMBER_ alias=Lead provider=ClaudeMock\n");
  const { stdout, stderr } = await box.run(["lint"]);
  assert.match(stdout + stderr, /use provider=mock/);
});
