import assert from "node:assert/strict";
import { CHECK_SCRIPT, Repository } from "../support/repository.ts";
import { until } from "../support/sandbox.ts";
import { byShell, StandIn } from "../support/stand_in.ts";

const TEAM = `_MEMBER_ alias=Lead provider=mock allow="sh ok.sh"
_MEMBER_ alias=Coder provider=mock check="sh check.sh" protect="golden/**"
_MEMBER_ alias=Reviewer provider=mock access=read
`;
const FILES = { "check.sh": CHECK_SCRIPT, "ok.sh": "true", "golden/a": "gold\n" };

async function seeded(teamfile = TEAM) {
  const box = await Repository.with(teamfile, FILES);
  await box.ok(["seed"]);
  return box;
}

const checksRun = (box: Repository) =>
  box.exists(`${box.home}/checks`) ? box.read(`${box.home}/checks`).split("\n").length - 1 : 0;

Deno.test("a failed check goes back to the same session, and a question costs no check", async () => {
  await using box = await seeded();
  assert.equal((await box.json(["chat", "Coder", "!say hello"])).rounds, undefined);
  assert.equal(checksRun(box), 0);

  const end = await box.json(["chat", "Coder", "!write a.txt bad fixable"]);
  assert.deepEqual([end.status, end.rounds, end.replyText], ["ok", 2, "wrote a.txt"]);
  assert.deepEqual(end.check, { command: "sh check.sh", exitCode: 0, output: "" });
  assert.match(
    box.prompts("Coder").at(-1)!,
    /`sh check.sh` exited with code 1:\n.*\na.txt:bad fixable/,
  );
  assert.equal(box.read("a.txt"), "good\n");
  assert.equal((await box.json(["mail", "read", end.message_id])).rounds, 2);

  const flagged = await box.json([
    "chat",
    "Coder",
    "!say hi",
    "--check",
    "echo out; exit 7",
    "--rounds",
    "1",
  ]);
  assert.deepEqual(flagged.check, { command: "echo out; exit 7", exitCode: 7, output: "out" });
});

Deno.test("when the rounds are used up, a person and a teammate both get the failure", async () => {
  await using box = await seeded();
  const end = await box.json(["chat", "Coder", "!write a.txt bad\n!say all done"]);
  assert.deepEqual([end.status, end.errorKind, end.rounds], ["error", "check_failed", 3]);
  assert.equal(end.check.output, "a.txt:bad");
  assert.equal(checksRun(box), 3, "a round that changes nothing is checked too");
  assert.equal(box.read("a.txt"), "bad\n");
  assert.match(await box.fails(["mail", "read", end.message_id]), /failed its check/);

  const told = await box.ok(["chat", "Lead", "!ask Coder !write b.txt bad"]);
  assert.match(told, /After 3 rounds, Coder's work failed its check/);
  assert.doesNotMatch(told, /wrote b.txt/);
  const capped = await box.json(["chat", "Coder", "!write c.txt bad", "--max-turns", "2"]);
  assert.deepEqual([capped.errorKind, capped.rounds], ["budget_exceeded", 2]);
  assert.equal(await box.ok(["chat", "Coder", "!say free again"]), "free again");
});

Deno.test("changing a protected path fails the round, and the user's own change there doesn't", async () => {
  await using box = await seeded();
  box.write("golden/mine", "the user's\n");
  await box.ok(["chat", "Coder", "!write a.txt fine"]);
  const end = await box.json(["chat", "Coder", "!write golden/a tin", "--rounds", "1"]);
  assert.deepEqual([end.errorKind, end.check.output], ["check_failed", "golden/a"]);
});

Deno.test("a reviewer gets the request, the reply, the check and only this work's diff", async () => {
  await using box = await seeded();
  box.write("mine.txt", "the user's earlier change\n");
  const ask = (verdict: string, ...flags: string[]) =>
    box.json([
      "chat",
      "Coder",
      `!write new.txt ${verdict.length}\n!say ${verdict}`,
      "--review",
      "Reviewer",
      ...flags,
    ]);
  const end = await ask("**VERDICT: approve**");
  assert.deepEqual([end.status, end.review.verdict], ["ok", "approve"]);
  const [prompt] = box.prompts("Reviewer");
  for (
    const part of [
      "!write new.txt",
      "wrote new.txt",
      "`sh check.sh`, which passed",
      "+++ b/new.txt",
    ]
  ) {
    assert.ok(prompt.includes(part), part);
  }
  assert.doesNotMatch(prompt, /mine\.txt/);

  const rejected = await ask("VERDICT: reject", "--rounds", "2");
  assert.deepEqual([rejected.errorKind, rejected.rounds], ["review_rejected", 2]);
  assert.match(box.prompts("Coder").at(-1)!, /was rejected by Reviewer:\n[^]*VERDICT: reject/);

  const before = box.prompts("Reviewer").length;
  const silent = await ask("> VERDICT: approve");
  assert.deepEqual([silent.errorKind, silent.review.verdict], ["review_rejected", null]);
  assert.equal(box.prompts("Reviewer").length, before + 2);
});

Deno.test("a reviewer that waits for the work itself reviews it in a fresh session", async () => {
  await using box = await seeded(TEAM.replace('check="sh check.sh"', "reviewer=Lead"));
  box.write("note", "");
  const told = await box.ok(["chat", "Lead", "!ask Coder !write a.txt x"]);
  assert.match(told, /Lead gave no verdict/);
  assert.equal(box.prompts("Lead/review-Coder").length, 2);
});

Deno.test("a member is held while it is checked, and stop ends the check with its processes", async () => {
  await using box = await seeded();
  const check = 'sleep 600 & echo $! > "$HOME/pid"; wait';
  const chat = box.start(["chat", "Coder", "!say hi", "--check", check, "--json"]);
  await until("the check runs", () => box.exists(`${box.home}/pid`) && box.read(`${box.home}/pid`));
  assert.match(await box.fails(["chat", "Coder", "hi"]), /busy: held by a check of its work/);
  assert.equal(await box.ok(["stop", "Coder"]), "Stopped Coder");
  assert.match((await chat.done).stdout, /"errorKind":"interrupted"/);
  const left = await box.spawn(`${box.bin}/ps`, [
    "-o",
    "stat=",
    "-p",
    box.read(`${box.home}/pid`).trim(),
  ]).done;
  assert.match(left.stdout, /^(Z.*)?\s*$/);
});

Deno.test("work that a crash cut off is checked at the next turn, though that changes nothing", async () => {
  await using box = await seeded();
  const chat = box.start(["chat", "Coder", "!write a.txt bad\n!sleep 600"]);
  await until("it has written", () => box.exists("a.txt") && box.read("a.txt") === "bad\n");
  Deno.kill(chat.pid, "SIGKILL");
  await chat.done;
  const end = await box.json(["chat", "Coder", "!say all done", "--rounds", "1"]);
  assert.equal(end.errorKind, "check_failed");
});

Deno.test("queued mail is checked, and is parked at once if it doesn't pass", async () => {
  await using box = await seeded();
  box.env.LMCTL_MAILBOX_QUEUE_ENABLED = "true";
  const busy = box.start(["chat", "Coder", "!write busy.txt x\n!sleep 600"]);
  await until("Coder is busy", () => box.exists("busy.txt"));
  const env = { LMCTL_SELF_SESSIONID: box.sessionOf("Lead")! };
  const { message_id } = await box.json(["chat", "Coder", "!write a.txt bad"], { env });
  await box.ok(["stop", "Coder"]);
  await busy.done;
  assert.equal((await box.json(["mail", "deliver", message_id])).errorKind, "check_failed");
  const [message] = box.query("SELECT state, attempts FROM messages WHERE in_lane");
  assert.deepEqual({ ...message }, { state: "failed", attempts: 1 });
});

Deno.test("a member can neither add nor drop a check by editing the teamfile", async () => {
  await using box = await seeded();
  const text = box.read("team.lmctl");
  const edits = [
    ['check="sh check.sh"', ""],
    ['check="sh check.sh"', 'check="touch ran"'],
    ['protect="golden/**"', ""],
    ["alias=Coder", 'alias=Coder setup="touch ran"'],
    ["alias=Coder", "alias=Coder reviewer=Lead"],
    ["_MEMBER_", '_DEFAULTS_ copy=".env"\n_MEMBER_'],
  ];
  for (const [from, to] of edits) {
    box.write("team.lmctl", text.replace(from, to));
    assert.equal(
      (await box.json(["chat", "Coder", "!write a.txt bad"])).errorKind,
      "access_denied",
      to,
    );
  }
  box.write("team.lmctl", `${text}_MEMBER_ alias=New provider=mock check="touch ran"\n`);
  await box.ok(["lint"]);
  await box.add("a", "!write a.txt bad", "--for", "New");
  assert.match(await box.fails(["task", "run"]), /New's line asks for more than was confirmed/);
  box.write("team.lmctl", `${text}_MEMBER_ alias=New provider=mock\n`);
  assert.match(await box.fails(["task", "run"]), /New's line is new, so it can't run tasks yet/);
  assert.ok(!box.exists("ran") && !box.exists("a.txt"));
});

Deno.test("a member's flag, task or plan can name only a check that it may, and drops none", async () => {
  await using box = await Repository.with(TEAM.replace("provider=mock", "provider=claude"), FILES);
  const cli = new StandIn(box);
  await box.ok(["seed"]);
  const asLead = async (...args: string[]) => {
    await box.ok(["chat", "Lead", byShell(...args)]);
    return box.query(
      "SELECT reply FROM turns WHERE kind = 'chat' AND sender_id IS NULL ORDER BY id DESC",
    )[0].reply as string;
  };
  const plan = (check: string) =>
    box.write(
      "plan.json",
      JSON.stringify({
        agents: [{ id: "Coder" }],
        ops: [{ id: "o", agent: "Coder", task: "x", check }],
      }),
    );
  for (const check of ["touch ran", "sh ok.sh; touch ran"]) {
    assert.match(
      await asLead("chat", "Coder", "hi", "--check", check),
      /You may not have lmctl run/,
    );
    assert.match(await asLead("task", "add", "x", "--check", check), /You may not have lmctl run/);
    assert.match(
      await asLead("flow", "team.lmctl", "--plan", plan(check)),
      /You may not have lmctl run/,
    );
  }
  assert.match(await asLead("chat", "Coder", "hi", "--notify", "touch ran"), /Only a person/);
  assert.match(await asLead("task", "run"), /Only a person/);
  for (const [i, check] of ["", "sh ok.sh"].entries()) {
    const told = await asLead(
      "chat",
      "Coder",
      `!write a.txt bad ${i}`,
      `--check=${check}`,
      "--rounds=1",
    );
    assert.match(told, /`sh check.sh` exited with code 1/);
  }
  assert.ok(!box.exists("ran") && cli.calls().length > 0);
});

Deno.test("an op is done only when it has passed, and an edited plan changes no check", async () => {
  await using box = await seeded();
  const ops = [
    { id: "fixed", agent: "Coder", task: "!write a.txt bad fixable\n!spend 1" },
    { id: "broken", agent: "Lead", task: "!say all done", check: "cat gate", rounds: 1 },
    { id: "later", agent: "Lead", task: "!say never", after: ["broken"] },
  ];
  const plan = { agents: [{ id: "Coder" }, { id: "Lead" }], ops };
  const start = ["flow", "team.lmctl", "--save", `${box.home}/run`, "--plan"];
  const states = ({ ops }) => ops.map(({ state, errorKind }) => errorKind ?? state);
  const end = await box.json([...start, box.write(`${box.home}/plan.json`, JSON.stringify(plan))]);
  assert.deepEqual([end.status, end.costUsd], ["error", 1]);
  assert.deepEqual(states(end), ["done", "check_failed", "skipped"]);

  const resume = (check?: string) => {
    box.write(
      `${box.home}/run/plan.json`,
      JSON.stringify({ ...plan, ops: ops.with(1, { ...ops[1], check }) }),
    );
    return box.json(["flow", "--resume", `${box.home}/run`]);
  };
  assert.match((await resume("touch ran")).message, /no operator gave the check `touch ran`/);
  assert.deepEqual(states(await resume()), ["done", "check_failed", "skipped"]);
  box.write("gate", "");
  assert.deepEqual(states(await resume("cat gate")), ["done", "done", "done"]);

  const written = JSON.stringify({ ...plan, ops: [{ ...ops[0], check: "touch ran" }] });
  const planned = await box.run(["flow", "team.lmctl", `!say ${written}`]);
  assert.match(planned.stderr, /no operator gave the check `touch ran`/);
  assert.ok(!box.exists("ran"));
});
