/** A run remembers its flags. */
import assert from "node:assert/strict";
import { DatabaseSync } from "node:sqlite";
import { flagsToKeep, optionsIn } from "../../../../team/backlog/task/run/kept_flags.ts";
import { Arguments } from "../../../../cli/arguments.ts";
import run from "../../../../cli/task/run.ts";
import { MIGRATIONS } from "../../../../team/base/store/schema.ts";
import { Repository } from "../../../support/repository.ts";
import { until } from "../../../support/sandbox.ts";
import { usageIsRecorded } from "../../../support/store.ts";

const TEAM = "_MEMBER_ alias=Coder provider=mock\n_MEMBER_ alias=Strong provider=mock\n";
const ONE = "_MEMBER_ alias=Coder provider=mock\n";

/** What a run says that it has kept. */
async function keptBy(box: Repository, ...flags: string[]) {
  const { stderr } = await box.run(["task", "run", ...flags]);
  return stderr.match(/kept from the last run: (.*); `--defaults`/)?.[1];
}

const offered = async (box: Repository) =>
  (await box.json(["report"])).needsYou.flatMap(({ commands }) => commands)
    .find((command) => command.startsWith("lmctl task run"));

Deno.test("every kept flag reads back as it was typed", () => {
  const typed = {
    ...{ "into": "night", "check": "", "review": "Ann", "protect": "a,b/*", "rounds": "2" },
    ...{ "no-verify": null, "allow-failing": null, "escalate": "Bo", "runner": "lab,box" },
    ...{ "parallel": "3", "checks": "5", "budget": "0.25", "max-turns": "9" },
    ...{ "timeout": "90m", "idle-timeout": "0" },
  };
  const words = Object.entries(typed).map(([name, v]) => `--${name}${v === null ? "" : `=${v}`}`);
  assert.deepEqual(flagsToKeep(optionsIn(new Arguments(words, run.flags))), typed);
});

Deno.test("a run keeps the last one's flags and says so, until they are replaced or forgotten", async () => {
  await using box = await Repository.with(TEAM);
  const lasting = "--into night --check ls --review Strong --protect a,b --rounds 1 --no-verify " +
    "--escalate Strong --runner local --parallel 2 --checks 3 --budget 5 --max-turns 9 --timeout 1h";
  const passing = ["--until", "8h", "--ask", "1s", "--allow-failing", "--notify", "true"];
  assert.equal(await keptBy(box, ...lasting.split(" "), ...passing), undefined);
  assert.equal(await keptBy(box), lasting);
  const others = lasting.replace(/--review.*--protect a,b /, "").replace(" --budget 5", "");
  assert.equal(await keptBy(box, "--budget", "7", "--defaults", "review,protect"), others);
  assert.match(
    await box.fails(["task", "run", "--defaults=budgte"], { code: 2 }),
    /did you mean budget\?/,
  );
  assert.match(await box.fails(["task", "run", "--escalate", "Nobody"]), /no member "Nobody"/);
  assert.equal(await keptBy(box), others.replace("--max-turns", "--budget 7 --max-turns"));
  assert.equal(await keptBy(box, "--defaults", "--parallel", "1"), undefined);
  assert.equal(await keptBy(box), "--parallel 1");
});

Deno.test("after a kill, a bare run checks and lands as before, with what is left of the budget", async () => {
  await using box = await Repository.with(ONE, { "old.txt": "bad" });
  await box.add("a", "!write old.txt good\n!spend 2");
  await box.add("b", "!sleep 600", "--after", "a");
  const flags = ["--into", "night", "--check", "! grep bad *.txt", "--rounds", "1"];
  const first = box.start([
    "task",
    "run",
    ...flags,
    "--budget",
    "3",
    "--parallel",
    "1",
    "--allow-failing",
  ]);
  await until("b runs", () => box.prompts("Coder/b").length > 0);
  await usageIsRecorded(box);
  await first.end("SIGKILL");
  assert.equal(await offered(box), "lmctl task run");

  await box.ok(["task", "drop", "b"]);
  await box.add("bad", "!write new.txt bad");
  await box.add("c", "!write c.txt x\n!spend 1");
  await box.add("d", "!write d.txt x\n!spend 1");
  const { stdout, stderr } = await box.run(["task", "run"]);
  assert.match(stderr, /--allow-failing .*--budget 3 \(\$1\.00 left\)/);
  assert.match(stdout, /cost \$1\.00/, "the summary has this run's cost");
  assert.match(stderr, /`lmctl task run` goes on from here/);
  assert.deepEqual(await box.states(), {
    ...{ a: "landed", b: "dropped", bad: "failed check_failed" },
    ...{ c: "landed", d: "queued budget_exceeded" },
  });
  assert.equal(await box.git(["log", "--format=%s", "main..night"]), "Task c\nTask a");

  assert.match(await keptBy(box), /--budget 3$/, "a run that reached its cap leaves a whole one");
  assert.equal((await box.states()).d, "landed");
  assert.doesNotMatch(await keptBy(box), /--allow-failing/);
});

Deno.test("a stopped run's budget goes on, a cap that is given again starts anew, and the cost is the run's own", async () => {
  await using box = await Repository.with(ONE);
  await box.add("a", "!spend 1\n!sleep 600");
  const stopped = async (...flags: string[]) => {
    const before = box.query("SELECT 1 FROM turns WHERE cost_usd > 0").length;
    const run = box.start(["task", "run", "--json", ...flags]);
    await until("a has spent", () => box.query("SELECT 1 FROM turns WHERE cost_usd > 0")[before]);
    assert.match(await box.ok(["stop", "--all"]), /`lmctl task run` goes on/);
    const events = (await run.done).stdout.trim().split("\n").map((line) => JSON.parse(line));
    assert.equal(events.at(-1).costUsd, 1);
    return events[0].kept;
  };
  assert.deepEqual(await stopped("--budget", "5", "--max-turns", "9"), []);
  assert.deepEqual(await stopped("--max-turns", "4"), ["--budget 5 ($4.00 left)"]);
  await box.ok(["prune", "--older-than", "0s"]);
  assert.equal(
    await keptBy(box, "--until", "0s"),
    "--budget 5 ($3.00 left) --max-turns 4 (3 left)",
  );
});

Deno.test("the command that goes on has --allow-failing where the run wouldn't keep it", async () => {
  await using box = await Repository.with(ONE, { "old.txt": "bad" });
  await box.add("a", "!write old.txt good");
  const flags = ["--check", "! grep bad *.txt", "--allow-failing", "--until", "0s"];
  assert.match(await box.fails(["task", "run", ...flags]), /`lmctl task run --allow-failing` goes/);
  await box.ok(["task", "run", "--allow-failing"]);
});

Deno.test("a branch that is refused doesn't replace the one that is kept", async () => {
  await using box = await Repository.with(ONE);
  await keptBy(box, "--into", "night");
  await box.add("a", "!write a.txt x");
  assert.match(await box.fails(["task", "run", "--into", "main"]), /checked out/);
  await box.ok(["task", "run"]);
  assert.equal((await box.tasks()).a.branch, "night");
});

Deno.test("confirming a changed key forgets its flag, but removing the key doesn't", async () => {
  await using box = await Repository.with(
    '_MEMBER_ alias=Coder provider=mock protect=x check="ls"\n',
  );
  await keptBy(box, "--check", "ls .", "--rounds", "2", "--protect", "y", "--review", "Coder");
  box.edit("team.lmctl", 'protect=x check="ls"', 'check="ls -a" rounds=5');
  const { stdout, stderr } = await box.run(["seed", "team.lmctl"]);
  assert.match(stdout + stderr, /no longer keeps --check[^]*no longer keeps --rounds/);
  assert.equal(await keptBy(box), "--review Coder --protect y");
  await keptBy(box, "--rounds", "2");
  await box.ok(["seed", "team.lmctl"]);
  assert.equal(await keptBy(box), "--review Coder --protect y --rounds 2");
});

Deno.test("the flags that format 2 stored are kept, and a run that died there was cut off", () => {
  using db = new DatabaseSync(":memory:");
  db.exec(MIGRATIONS.slice(0, 2).join(""));
  const add = db.prepare(
    "INSERT INTO task_runs (team, owner, pid, flags_json, started_at) VALUES (?, ?, 1, ?, 0)",
  );
  add.run("died", "gone", JSON.stringify(["--check", '--x "y"', "--budget", "1.5", "--into", "7"]));
  add.run("ended", null, "[]");
  db.exec(MIGRATIONS.slice(2).join(""));
  const rows = db.prepare("SELECT flags_json, cut_off FROM task_runs ORDER BY team").all();
  assert.deepEqual(rows.map((row) => [JSON.parse(String(row.flags_json)), row.cut_off]), [
    [{ check: '--x "y"', budget: "1.5", into: "7" }, 1],
    [{}, 0],
  ]);
});

Deno.test("task run and check read a --runner list alike", async () => {
  await using box = await Repository.with('_MEMBER_ alias=Coder provider=mock check="true"\n');
  for (const command of [["task", "run"], ["check"]]) {
    await box.ok([...command, "--runner", "local,"]);
    assert.match(await box.fails([...command, "--runner", ","], { code: 2 }), /must be one name/);
  }
});
