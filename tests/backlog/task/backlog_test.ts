import assert from "node:assert/strict";
import { Repository } from "../../support/repository.ts";

const BRANCH = "lmctl/team/landed";
const TEAM = `_DEFAULTS_ check="sh check.sh" rounds=2
_MEMBER_ alias=Lead provider=mock
_MEMBER_ alias=Coder provider=mock reviewer=Reviewer
_MEMBER_ alias=Reviewer provider=mock access=read
`;

const CHECK = `
[ -e old-caller.txt ] && [ -e renamed.txt ] && echo "old-caller.txt uses the old name" && exit 1
! grep -H "^bad" *.txt
`;

/** The reviewer is sent the task's text, and so says what that tells it to. */
const task = (id: string, file = `${id}.txt`, text = id, verdict = "approve") => ({
  id,
  title: `Task ${id}`,
  body: `!write ${file} ${text}\n!spend 0.25\n!say VERDICT: ${verdict}`,
});

Deno.test("of 20 tasks only those that pass land, and the report tells of the others", async () => {
  const files = { "check.sh": CHECK.trim(), "shared.txt": "start\n" };
  await using box = await Repository.with(TEAM, files);
  // The first four start together, and so from the same commit.
  const backlog = [
    ...["red", "blue"].map((id) => task(id, "shared.txt")),
    task("renamed"),
    task("old-caller"),
    task("breaks", "breaks.txt", "bad"),
    task("sloppy", "sloppy.txt", "x", "reject"),
    { ...task("follow-up"), after: ["breaks"] },
    ...Array.from({ length: 13 }, (_, i) => task(`good-${i + 1}`)),
  ];
  await box.ok(["task", "add", "--from", "-"], { stdin: JSON.stringify(backlog) });
  box.write("shared.txt", "my own edit\n");
  box.write("notes.txt", "bad, but mine\n");
  const checkout = () =>
    Promise.all([["status", "--porcelain=2", "--branch"], ["diff"]].map((args) => box.git(args)));
  const before = await checkout();

  await box.fails(["task", "run", "--parallel", "4"]);

  assert.deepEqual(await checkout(), before);
  const states = await box.states();
  const { red, blue, renamed, "old-caller": caller, ...others } = states;
  assert.deepEqual([red, blue].sort(), ["failed merge_conflict", "landed"]);
  assert.deepEqual([renamed, caller].sort(), ["failed check_failed", "landed"]);
  assert.deepEqual(Object.entries(others).filter(([, state]) => state !== "landed"), [
    ["breaks", "failed check_failed"],
    ["sloppy", "failed review_rejected"],
    ["follow-up", "blocked"],
  ]);
  const [conflicted, clashed] = [["red", "blue"], ["renamed", "old-caller"]]
    .map((ids) => ids.find((id) => states[id] !== "landed"));
  assert.match(box.prompts(`Coder/${conflicted}`)[1], /conflicts with other work in shared.txt/);
  assert.match(box.prompts(`Coder/${clashed}`)[1], /passed alone[^]*uses the old name/);

  await box.git(["clone", "-q", ".", `${box.root}/clone`]);
  const checkAll = `for commit in $(git rev-list main..origin/${BRANCH}); do
    git checkout -q $commit && sh check.sh && git log -1 --format=%s; done`;
  const { stdout } = await box.spawn("sh", ["-c", checkAll], { cwd: `${box.root}/clone` }).done;
  const landed = Object.keys(states).filter((id) => states[id] === "landed");
  assert.deepEqual(stdout.trim().split("\n").sort(), landed.map((id) => `Task ${id}`).sort());
  assert.equal(await box.git(["rev-list", "--count", `main..${BRANCH}`]), "15");

  // The screen is just full, and the line that says that the sandbox is off would cut the causes.
  const report = await box.ok(["report"], { env: { LMCTL_SANDBOX: "true" } });
  assert.ok(report.split("\n").length <= 40, `the report takes more than a screen:\n${report}`);
  for (
    const told of [
      `${conflicted}.*conflicts with other work in shared.txt`,
      `${clashed} failed.*\\s*old-caller.txt\\s+uses`,
      "breaks failed.*exited with code 1: breaks.txt:bad",
      "sloppy.*rejected by Reviewer",
      "follow-up.*needs breaks",
      "lmctl task (retry|show) ",
      BRANCH,
    ]
  ) assert.match(report, new RegExp(told));
  const [{ spent }] = box.query("SELECT sum(cost_usd) AS spent FROM turns");
  assert.ok(report.includes(`$${Number(spent).toFixed(2)}`), report);
});

Deno.test("a newcomer's slips are each answered with the way on", async () => {
  await using box = await Repository.with("_MEMBER_ alias=Coder provider=mock\n", { "src/a": "" });
  assert.match(await box.fails(["init"], { code: 2 }), /did you mean "plan"/);
  assert.match(await box.fails(["run"], { code: 2 }), /did you mean "task run"/);
  const below = await box.run(["task", "list"], { cwd: box.path("src") });
  assert.match(below.stderr, /hint: did you mean \.\.\/team\.lmctl\?/);
  const { stderr } = await box.run(["task", "add", "TODO.md"]);
  assert.match(stderr, /`lmctl task add --from TODO\.md` reads a list/);
  await box.git(["checkout", "-q", "--orphan", "empty"]);
  assert.match(await box.fails(["task", "run"]), /the repository has no commit yet/);
});
