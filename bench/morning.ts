/**
 * What it costs to work out from git what became of landed tasks, as they and the base's history
 * grow tenfold. `LMCTL_BENCH_SCALE=0.1` makes every size a tenth, to try the measure out.
 */
import assert from "node:assert/strict";
import { Repository } from "../tests/support/repository.ts";
import { openStore } from "../tests/support/store.ts";
import { medians, type Row } from "./support/measure.ts";
import { Stopwatch } from "./support/stopwatch.ts";

const SCALE = Number(Deno.env.get("LMCTL_BENCH_SCALE") ?? 1);
const BRANCH = "lmctl/team/landed";
const COMMITS_A_TASK = 10;

export default async function (): Promise<Row[]> {
  const [few, many] = [100, 1000].map((tasks) => Math.ceil(tasks * SCALE));
  await using small = await project(few);
  await using large = await project(many);
  const [smallWatch, largeWatch] = [new Stopwatch(small), new Stopwatch(large)];
  const first = await medians(3, async () => ({
    small: await firstLook(small, smallWatch),
    large: await firstLook(large, largeWatch),
  }));
  const size = (tasks: number): string =>
    `${tasks.toLocaleString("en")} tasks, ${(tasks * COMMITS_A_TASK).toLocaleString("en")} commits`;
  const row = (name: string, times: typeof first, target: number): Row => (
    {
      name: `${name}, ${size(many)}`,
      value: times.large,
      baseline: times.small,
      against: size(few),
      target,
    }
  );
  const rows = [row("first look", first, 10)];
  for (const command of [["task", "list"], ["report"]]) {
    const known = await medians(9, async () => ({
      small: await smallWatch.lmctl(command, /landed/),
      large: await largeWatch.lmctl(command, /landed/),
    }));
    rows.push(row(command.join(" "), known, 2));
  }
  const tasks = Object.values(await large.tasks());
  assert.equal(tasks.filter(({ taken }) => taken).length, Math.ceil(many / 2));
  assert.equal(tasks.filter(({ state }) => state === "landed").length, many);
  return rows;
}

function firstLook(box: Repository, watch: Stopwatch): Promise<number> {
  box.query("UPDATE landing_branches SET seen_json = NULL");
  box.query("UPDATE tasks SET taken = 0, taken_in = NULL, left_out_for = NULL");
  return watch.lmctl(["task", "list"], /landed/);
}

/**
 * Each task edits a file of its own. The base has taken a quarter of them with their trailers, and a
 * quarter with only their changes. It has edited the files of the others in another place.
 */
async function project(tasks: number): Promise<Repository> {
  const box = await Repository.with("_MEMBER_ alias=Coder provider=mock\n");
  await box.add("first", "!write first.txt x");
  await box.ok(["task", "run"]);
  const all = Array.from({ length: tasks }, (_, n) => n);
  const pathOf = (n: number): string => `src/${n % 40}/${n}.txt`;
  const textOf = (n: number, { top = "top", end = "end" }): string =>
    `M 644 inline ${pathOf(n)}\ndata <<END\n${top}\n${`line of ${n}\n`.repeat(40)}${end}\nEND\n`;
  const commit = (branch: string, message: string, rest: string): string =>
    `commit refs/heads/${branch}\ncommitter A <a@example.com> now\ndata <<END\n${message}\nEND\n${rest}`;
  const messageOf = (n: number): string => `Do ${n}\n\nTask: t${n}\nTeam: team\nTask-Id: key${n}-1`;
  const start = await box.git(["rev-parse", "main"]);
  const stdin = [
    commit("main", "Start", `from ${start}\n${all.map((n) => textOf(n, {})).join("")}`),
    `reset refs/heads/${BRANCH}\nfrom refs/heads/main\n`,
    ...all.map((n) => commit(BRANCH, messageOf(n), textOf(n, { top: `task ${n}` }))),
    ...all.flatMap((n) => [
      ...Array.from(
        { length: COMMITS_A_TASK - 1 },
        (_, k) =>
          commit(
            "main",
            "Other work",
            `M 644 inline lib/${k}/${n % 50}.txt\ndata <<END\n${n}\nEND\n`,
          ),
      ),
      commit(
        "main",
        n % 4 === 0 ? messageOf(n) : "Edit",
        textOf(n, n % 2 ? { end: "other" } : { top: `task ${n}` }),
      ),
    ]),
  ].join("");
  await box.git(["fast-import", "--quiet", "--force", "--date-format=now"], { stdin });

  const landed = (await box.git(["rev-list", "--reverse", "--parents", `main..${BRANCH}`])).split(
    "\n",
  );
  using db = openStore(box);
  const insert = db.prepare(
    `INSERT INTO tasks (team, name, title, after_json, body, created_at, ended_at, state, rounds,
       member_id, checkout, landing_branch, folder_key, landing_commit, candidate, base_commit)
     SELECT team, ?1, title, '[]', '', created_at, ended_at, state, 1,
       member_id, checkout, landing_branch, ?2, ?3, ?3, ?4 FROM tasks WHERE name = 'first'`,
  );
  db.exec("BEGIN");
  landed.forEach((line, n) => insert.run(`t${n}`, `key${n}`, ...line.split(" ")));
  db.exec("DELETE FROM tasks WHERE name = 'first'; COMMIT");
  return box;
}
