import assert from "node:assert/strict";
import { Repository } from "../support/repository.ts";

const TEAM = `_DEFAULTS_ check="! grep -r bad --include=*.txt ." rounds=2
_MEMBER_ alias=Cheap provider=mock
_MEMBER_ alias=Strong provider=mock
`;
const task = (member: string, id: string, text: string, usd: number) => (
  { id, title: `Task ${id}`, body: `!write ${id}.txt ${text}\n!spend ${usd}`, for: member }
);
const add = (box: Repository, list: object[], ...flags: string[]) =>
  box.ok(["task", "add", "--from", "-", ...flags], { stdin: JSON.stringify(list) });

Deno.test("cost says what each model and member landed, and for how much", async () => {
  await using box = await Repository.with(TEAM);
  await add(box, [
    task("Cheap", "a", "bad", 0.25),
    task("Strong", "b", "x", 1),
    task("Strong", "c", "x", 2),
  ]);
  await box.fails(["task", "run"]);
  // The mock provider has only one model.
  box.query(`UPDATE turns SET model = iif(cost_usd < 1, 'small', 'large')`);
  const worth = async (by: string) =>
    (await box.json(["cost", "--by", by])).rows
      .map((row) => [row[by], row.landed, row.firstRound, row.failed, row.costPerLandedUsd]);
  assert.deepEqual(await worth("model"), [["large", 2, 2, 0, 1.5], ["small", 0, 0, 1, null]]);
  assert.deepEqual(await worth("member"), [["Strong", 2, 2, 0, 1.5], ["Cheap", 0, 0, 1, null]]);
  assert.match(await box.ok(["cost", "--by", "model"]), /PER LANDED\nlarge .* 2 +2 +0 +\$1\.50\n/);
});

Deno.test("a task that is handed over fails for the first member, and lands for the second", async () => {
  // The mock acts on what the check prints, which only the second member is told.
  const check = "grep -qs bad a.txt || exit 0; echo; echo '!write a.txt good'; exit 1";
  await using box = await Repository.with(TEAM.replace(/check=".*"/, 'check="sh check.sh"'), {
    "check.sh": check,
  });
  await add(box, [task("Cheap", "a", "bad", 0.5)]);
  await box.ok(["task", "run", "--rounds", "1", "--escalate", "Strong"]);
  const { rows } = await box.json(["cost"]);
  assert.deepEqual(
    rows.map((
      row,
    ) => [row.member, row.costUsd, row.landed, row.firstRound, row.failed, row.costPerLandedUsd]),
    [["Cheap", 0.5, 0, 0, 1, null], ["Strong", 0.5, 1, 0, 0, 0.5]],
  );
});

Deno.test("one team's report has nothing of another, and as Markdown nothing of money", async () => {
  await using box = await Repository.with(TEAM, { "other.lmctl": TEAM });
  const issue = { number: 12, title: "Greet @all", body: "!write a.txt x\n!spend 7" };
  await add(box, [issue], "--team", "team.lmctl");
  await add(box, [task("Cheap", "secret", "x", 3)], "--team", "other.lmctl");
  for (const team of ["team", "other"]) await box.ok(["task", "run", "--team", `${team}.lmctl`]);

  const { tasks, spent } = await box.json(["report", "team.lmctl"]);
  assert.deepEqual([tasks.map(({ issue }) => issue), spent.costUsd], [[12], 7]);
  assert.match(await box.ok(["report"]), /#12 Greet @all/);
  const markdown = await box.ok(["report", "team.lmctl", "--markdown", "--since", "1m"]);
  assert.equal(
    markdown.replace(/\d\d:\d\d/, "TIME"),
    "## 1 change since TIME\n\n- **Greet `@all`** (1 file +1 -0; checked, no review)\n  - Closes #12",
  );
  for (const words of [["team.lmctl"], []]) {
    const older = await box.ok(["report", ...words, "--markdown", "--since", "2d"]);
    assert.match(older, /^## .*ince \d{4}-\d\d-\d\d \d\d:\d\d/);
  }
});
