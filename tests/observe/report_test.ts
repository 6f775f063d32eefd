import assert from "node:assert/strict";
import { markdownText } from "../../cli/observe/markdown.ts";
import { causeIn } from "../../team/observe/need.ts";
import { flowArgs, planOf } from "../backlog/flow/plans.ts";
import { CHECK_SCRIPT, Repository } from "../support/repository.ts";
import { until } from "../support/sandbox.ts";

const TEAM = `_DEFAULTS_ check="sh check.sh"
_MEMBER_ alias=Lead provider=mock check=""
_MEMBER_ alias=Coder provider=mock
`;
const project = () => Repository.with(TEAM, { "check.sh": CHECK_SCRIPT });
const needs = async (box: Repository) =>
  (await box.json(["report"])).needsYou.map(({ kind, headline }) => `${kind}: ${headline}`);

function assertOneScreen(text: string) {
  const lines = text.split("\n");
  assert.ok(lines.length < 40, `${lines.length} lines:\n${text}`);
  assert.deepEqual(lines.filter((line) => line.length > 80), []);
}

Deno.test("a night of 20 tasks is told whole on one screen, and one of 10,000 stays as short", async () => {
  await using box = await project();
  await box.add("mended", "!write m.txt bad fixable\n!spend 0.5");
  for (const id of ["broken", "worse", "worst"]) await box.add(id, `!write ${id}.txt bad`);
  await box.add("later", "!write l.txt x", "--after", "broken");
  await box.ok(["task", "add", "<img src=x> @all [a](http://b) \x1b[2J\n!say nothing to do"]);
  await box.fails(["task", "run", "--rounds", "2"]);
  const copy = (n: number, name: string) =>
    box.query(
      `WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ${n})
       INSERT INTO tasks (team, name, title, after_json, state, landing_branch, files, added,
         removed, rounds, error_kind, reason, created_at, ended_at, body, verdict_json)
       SELECT team, '${name}-${n}-' || i, 'A title that is far longer than the room that is left for it',
         '[]', state, landing_branch, 12, 345, 67, 1, error_kind, reason, created_at, ended_at, '',
         verdict_json
       FROM n, tasks WHERE name = '${name}'`,
    );
  copy(14, "mended");

  // With the sandbox off, the line that says so would take the last row.
  const text = await box.ok(["report"], { env: { LMCTL_SANDBOX: "true" } });
  assertOneScreen(text);
  assert.doesNotMatch(text, /more:/);
  assert.ok(!text.includes("\x1b"));
  assert.match(text, /^Since .*: 15 landed, 1 unchanged, 3 failed, 1 blocked; 4 need you/);
  assert.match(text, /Needs you[^]*Landed on lmctl\/team\/landed[^]*Failed[^]*Spent \$0\.50/);
  assert.match(
    text,
    /Task broken failed: `sh check.sh` exited.*broken.txt:bad\n.*task retry broken/,
  );
  assert.match(text, /mended .*1 file \+1 -0 +\$0\.50 +2 rounds \(check\)/);
  assert.match(text, /Landed on .* \(checked, no review\)/);
  assert.match(text, /^To take what landed: git merge lmctl\/team\/landed$/m);
  assert.match(text, /later .*blocked: it needs broken/);
  assert.match(
    await box.ok(["report"], { cwd: box.home }),
    /task show broken --team \S+team.lmctl[^]*: git -C \S+project merge lmctl/,
  );
  assert.match(await box.ok(["report", "--markdown"]), /\\<img src=x\\> `@all` `\[a\]\(http:/);
  assert.match(await box.ok(["report", "--since", "0s"]), /15 landed/, "none has been taken yet");

  const [before] = (await box.json(["report", "--since", "0s"])).needsYou;
  assert.equal((await box.json(["status"])).needsYou[0].id, before.id);
  await box.ok(["task", "retry", "broken", "!write broken.txt good"]);
  await box.ok(["task", "drop", "worse"]);
  assert.deepEqual((await needs(box)).toSorted(), [
    "task: Task t6 changed nothing",
    "task: Task worst failed",
  ]);

  copy(5000, "mended");
  copy(5000, "worst");
  const long = await box.ok(["report"]);
  assertOneScreen(long);
  assert.match(long, /5015 landed.*5002 need you[^]*and 49\d\d more[^]*and 50\d\d more/);
  assert.ok((await box.ok(["report", "--markdown"])).length < 65_536);
});

Deno.test("a failed turn, op or teamfile needs you until it is mended, and a stop never does", async () => {
  await using box = await project();
  await box.ok(["seed"]);
  await box.fails(["chat", "Lead", "!fail auth_required"]);
  await box.fails(["chat", "Coder", "!write a.txt bad", "--rounds", "1"]);
  await box.fails(flowArgs(box, planOf(["a", "x", "!fail provider_error"], ["b", "x", "hi", "a"])));
  assert.deepEqual(await needs(box), [
    "login: Lead's turn failed",
    "op: Op a of run failed",
    "turn: Coder's turn failed",
  ]);
  const { chats, flows } = await box.json(["report"]);
  assert.partialDeepStrictEqual(chats[0], { member: "Coder", state: "failed" });
  assert.partialDeepStrictEqual(flows[0], { state: "failed", ops: 2, opsDone: 0 });
  assert.match(await box.ok(["tail", "Coder", "-n", "1"]), /check\n\$ sh check.sh\n +a.txt:bad\n✗/);

  await box.ok(["chat", "Coder", "!write a.txt good"]);
  Deno.removeSync(box.path("run"), { recursive: true });
  const chat = box.start(["chat", "Lead", "!sleep 600"]);
  await until("Lead works", () => box.prompts("Lead").length === 2);
  assert.match(await box.ok(["report"]), /Still running\n.*Lead/);
  await box.ok(["stop", "Lead"]);
  await chat.done;
  assert.deepEqual(await needs(box), []);
  assert.match(await box.ok(["health"]), /Lead +stopped/);

  box.edit("team.lmctl", "alias=Coder", "alias=Coder access=everything");
  assert.deepEqual(await needs(box), ["teamfile: team.lmctl has an error"]);
  assert.match((await box.json(["health"])).members[1].problem, /everything/);
});

Deno.test("a reply that never passed is a failure, though its turn succeeded", async () => {
  await using box = await project();
  Deno.writeTextFileSync(`${box.home}/s.json`, '{"type":"object"}');
  const schema = ["--schema", `${box.home}/s.json`, "--rounds", "1"];
  await box.ok(["seed"]);
  await box.fails(["chat", "Lead", "!say nope", ...schema]);
  assert.match(
    await box.ok(["report"]),
    /1 needs you[^]*✗ Lead .* schema_mismatch +\$0.00 +1 turn/,
  );
  assert.partialDeepStrictEqual((await box.json(["health"])).members[0], {
    state: "failed",
    lastError: { errorKind: "schema_mismatch" },
  });
  box.query("UPDATE turns SET error_kind = NULL, error_message = NULL");
  assert.match(await box.ok(["report"]), /✗ Lead .* interrupted/);

  await box.ok(["chat", "Lead", "!say {}", ...schema]);
  assert.match(await box.ok(["report"]), /nothing needs you[^]*✓ Lead/);

  box.query(
    "INSERT INTO unchecked_work VALUES (1, 'old', NULL, 0), (1, 'new', NULL, 9000000000000)",
  );
  await box.ok(["prune", "--older-than", "30d"]);
  assert.deepEqual(box.query("SELECT name FROM unchecked_work").map(({ name }) => name), ["new"]);
});

Deno.test("a running task shows in status, health and tail, and its run needs you once it dies", async () => {
  await using box = await project();
  await box.add("a", "!write a.txt x", "--check", `touch "$HOME/checking"; sleep 600`);
  const watch = box.start(["status", "--watch"]);
  const run = box.start(["task", "run"]);
  await until("the check runs", () => box.exists(`${box.home}/checking`));
  assert.match(
    await box.ok(["status"]),
    /Tasks of team.lmctl.*\n +a +checking[^]*Coder\/a .*checking/,
  );
  assert.match(await box.ok(["health"]), /Coder +1 task[^]*Coder: its tasks: a checking/);
  assert.equal((await box.json(["health", "a"])).members[0].state, "checking");
  for (const name of ["Coder", "a"]) {
    assert.match(await box.ok(["tail", name]), /operator → Coder\/a +task[^]*check +checking/);
  }
  assert.deepEqual(await needs(box), []);

  Deno.kill(run.pid, "SIGKILL");
  await until("the watch shows it", () => watch.stdout.includes("The task run died"));
  assert.deepEqual(await needs(box), ["run: The task run died with 1 task left"]);
  await box.ok(["stop", "--all"]);
  assert.deepEqual((await box.json(["health"])).stranded, []);
});

Deno.test("a member that waits for a limit is waiting, and has failed only once nobody waits", async () => {
  await using box = await project();
  await box.ok(["seed"]);
  const chat = box.start(["chat", "Lead", "!fail usage_limit 3600", "--wait", "2h"]);
  const state = async () => (await box.json(["health"])).members[0].state;
  await until("it waits", async () => await state() === "waiting");
  assert.match(await box.ok(["health"]), /Lead: waiting for a usage limit to lift at/);
  assert.match(await box.ok(["status"]), /1 waiting[^]*mock is at a usage limit until/);
  assert.deepEqual(await needs(box), []);
  await chat.end("SIGKILL");
  assert.equal(await state(), "failed");
  assert.deepEqual(await needs(box), ["mail: A message to Lead was never delivered"]);
});

Deno.test("a cause is the line of a check's output or of a review that tells most", () => {
  const check = "After 3 rounds, Coder/t1's work failed its check: `t` exited with code 1:";
  assert.equal(
    causeIn(`${check}\nok 1\nnot ok 2 - sums\n# duration 3\n`),
    "`t` exited with code 1: not ok 2 - sums",
  );
  assert.equal(
    causeIn(`${check}\nTypeError: x\n    at Object.<anonymous> (/test/error.js:1:2)\n`),
    "`t` exited with code 1: TypeError: x",
  );
  assert.equal(
    causeIn("After 1 round, Coder's work was rejected by R:\n\nNo tests.\nVERDICT: reject"),
    "rejected by R: No tests.",
  );
});

Deno.test("text becomes no markup, link or mention in Markdown", () => {
  assert.equal(markdownText("a\n# b *c* <i> &lt; $x$"), "a \\# b \\*c\\* \\<i\\> \\&lt; \\$x\\$");
  assert.equal(markdownText("Fixes #12 for @me at www.a.b"), "Fixes `#12` for `@me` at `www.a.b`");
  assert.equal(markdownText("@a``<b>`"), "``` @a``<b>` ```");
});

Deno.test("with several teams, a landed task's title keeps its room", async () => {
  await using box = await project();
  await box.seed("other-team.lmctl", "_MEMBER_ alias=Far provider=mock\n");
  await box.ok(["chat", "other-team.lmctl:Far", "hi"]);
  const title = "Retry the payments that failed";
  await box.ok(["task", "add", `${title}\n!write a.txt bad fixable`, "--team", "team.lmctl"]);
  await box.ok(["task", "run", "--team", "team.lmctl"]);
  assert.match(await box.ok(["report"]), RegExp(`Landed on team: .*\n  ✓ t1  ${title}  `));
});

Deno.test("the cause of a refused commit message is the rule that it broke", () => {
  const refused = "was refused by the repository's commit-msg hook:";
  assert.equal(
    causeIn(
      `Its work ${refused}\n⧗   input: Add it\n✖   type may not be empty\n✖   found 1 problems`,
    ),
    `${refused} ✖ type may not be empty`,
  );
});

Deno.test("the report gives the command that takes landed work, until that is taken", async () => {
  await using box = await project();
  await box.add("a", "!write a.txt good");
  await box.ok(["task", "run"]);
  await box.git(["switch", "-qc", "other"]);
  const command = "git switch main && git merge lmctl/team/landed";
  assert.ok((await box.ok(["report"])).includes(`\nTo take what landed: ${command}\n`));
  assert.ok((await box.ok(["report", "--markdown"])).includes(`\`${command}\``));
  assert.equal((await box.spawn(`${box.bin}/sh`, ["-c", command]).done).code, 0);
  assert.doesNotMatch(await box.ok(["report"]), /git merge/);
});
