/** Feeds keep sums and read only what is recent. They must still agree with a reading of everything. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { openFeed } from "../../cli/dashboard/feeds.ts";
import { ownRun } from "../../team/backlog/run/mod.ts";
import { followBranches } from "../../team/backlog/task/mod.ts";
import { costOfRun } from "../../team/backlog/task/run/run_cost.ts";
import * as rows from "../../team/base/store/mod.ts";
import { loadTeam } from "../../team/members/teamfile/mod.ts";
import { costReport, worthOfRows } from "../../team/observe/mod.ts";
import { Runtime } from "../../team/programs/runtime/mod.ts";

/** A team with a live run, in a store of its own that is filled with no process. */
async function openHistory() {
  const dir = Deno.realPathSync(Deno.makeTempDirSync());
  // Test files that run side by side share the environment, but not this function.
  const { get } = Deno.env;
  Deno.env.get = (name) => name === "LMCTL_HOME" ? join(dir, "home") : get(name);
  const runtime = await Runtime.open(undefined);
  const { store } = runtime;
  const caller = { runtime, cwd: dir, signal: new AbortController().signal };
  const team = join(dir, "team.lmctl");
  Deno.writeTextFileSync(team, "_MEMBER_ alias=A provider=mock\n_MEMBER_ alias=B provider=mock\n");
  const [a, b] = loadTeam(store, team).members.map(({ id }) => id);
  rows.addTaskRun(store, team, { flags: {}, ids: [] });
  const run = ownRun(caller, { team });
  const { owner } = rows.taskRunOf(store, team);
  let tasks = 0;

  function begin(memberId: number, costUsd?: number, model = "small") {
    const id = rows.addTurn(store, { memberId, kind: "task", provider: "mock", owner });
    rows.beginTurn(store, id, { prompt: "Work", messages: 1 });
    rows.recordUsage(store, id, { costUsd, model });
    return id;
  }

  function task(line: number, change: Partial<rows.TaskRow>) {
    const name = `t${++tasks}`;
    const id = rows.addTaskRow(store, { team, name, title: name, body: "", afterJson: "[]" });
    const side = { madeFromId: line, alias: name, taskId: id, lineJson: "{}" };
    const memberId = rows.saveSideSession(store, side);
    const turn = begin(memberId, 0.25);
    rows.endTurn(store, turn, {});
    rows.updateTask(store, id, { memberId, rounds: 1, endedAt: Date.now() + tasks, ...change });
    return { id, memberId, turn };
  }

  function feed(name: string, query = {}) {
    const read = openFeed(name, { caller, query: new URLSearchParams({ team, ...query }) });
    return () => read();
  }

  async function close() {
    run.release();
    await runtime[Symbol.asyncDispose]();
    Deno.env.get = get;
    Deno.removeSync(dir, { recursive: true });
  }

  return { caller, store, dir, team, a, b, run, begin, task, feed, [Symbol.asyncDispose]: close };
}
type History = Awaited<ReturnType<typeof openHistory>>;

Deno.test("the cost and run feeds agree with a whole reading after each kind of change", async () => {
  await using history = await openHistory();
  const { caller, store, team, a, b, begin, task, feed } = history;
  const [cost, run] = [feed("cost", { days: "2" }), feed("run")];
  const since = new Date().setHours(-24, 0, 0, 0);
  async function agrees() {
    const chart = await cost();
    for (const by of ["member", "model"]) {
      const report = costReport(caller, { by, since, team });
      const worth = worthOfRows(caller, report.rows, { by, since, team });
      assert.deepEqual(
        new Set(chart[`${by}s`]),
        new Set(report.rows.map((row, i) => ({ ...row, ...worth[i] }))),
      );
      assert.deepEqual(chart.total, report.total);
    }
    assert.equal(chart.periods[0].turns + chart.periods[1].turns, chart.total.turns);
    const { last } = await run();
    const { startedAt } = rows.taskRunOf(store, team);
    assert.deepEqual(last, { ...last, ...costOfRun(store, team, startedAt) });
  }

  const [landed, failed] = [task(a, { state: "landed" }), task(b, { state: "failed" })];
  let turn: number;
  const changes = [
    () => turn = begin(failed.memberId, undefined, "large"),
    () => task(b, { state: "landed" }),
    () => rows.recordUsage(store, turn, { costUsd: 1, model: "large" }),
    () => (rows.openMeter(store, turn, {}), rows.endTurn(store, turn, {})),
    // A killed turn is counted only later.
    () => rows.markCostIncomplete(store, turn, false),
    () => (rows.recordUsage(store, turn, { costUsd: 3, model: "x" }), rows.closeMeter(store, turn)),
    () => rows.updateTask(store, failed.id, { state: "landed", rounds: 2 }),
    () => rows.endTurn(store, begin(a, 0.5), {}),
    // A task is revised by another model, and has landed again before the next look.
    () => rows.endTurn(store, begin(landed.memberId, 2, "large"), {}),
    () => rows.endTurn(store, begin(a, 0.5), {}),
    () => rows.updateTask(store, landed.id, { state: "dropped" }),
    () => rows.updateTask(store, landed.id, { state: "landed" }),
    () => store.run("UPDATE members SET alias = 'C' WHERE id = ?", a),
    () => (store.run("DELETE FROM turns WHERE id = ?", landed.turn), begin(b, 4)),
    () => store.run("UPDATE task_runs SET started_at = ?", Date.now() + 1000),
  ];
  await agrees();
  for (const change of changes) {
    change();
    await agrees();
  }
});

Deno.test("the cost of all teams follows a team that was moved", async () => {
  await using history = await openHistory();
  const { caller, store, dir, team, a, begin } = history;
  const cost = openFeed("cost", { caller, query: new URLSearchParams({ scope: "all" }) });
  rows.endTurn(store, begin(a, 1), {});
  await cost();
  rows.renameTeam(store, team, join(dir, "moved.lmctl"));
  assert.deepEqual((await cost()).members.map((row) => row.team), [join(dir, "moved.lmctl")]);
});

Deno.test("a change makes no feed read the rows or sum the turns of tasks that have ended", async () => {
  async function valuesRead(ended: number) {
    await using history = await openHistory();
    const { store, a, task, feed } = history;
    const taken = { state: "landed", taken: 1 };
    store.transaction(() => Array.from({ length: ended }, () => task(a, taken)));
    const feeds = ["cost", "run", "board", "review", "needs", "teams"].map((name) => feed(name));
    const readAll = () => Promise.all(feeds.map((read) => read()));
    await readAll();
    let values = 0;
    for (const method of ["all", "many"]) {
      const real = store[method].bind(store);
      store[method] = (sql, ...parameters) => {
        const found = real(sql, ...parameters);
        values += found.reduce((sum, row) => sum + 1 + (row.turns ?? row.firstRound ?? 0), 0);
        return found;
      };
    }
    // A turn that never began is deleted, which is no prune.
    const unused = rows.addTurn(store, { memberId: a, kind: "chat", provider: "mock", owner: "" });
    await readAll();
    rows.dropTurn(store, unused);
    task(a, taken);
    await readAll();
    return values;
  }
  assert.equal(await valuesRead(200), await valuesRead(30));
});

Deno.test("the board counts every task, and finds or shows an old one", async () => {
  await using history = await openHistory();
  const { a, task, feed } = history;
  for (const state of ["landed", "dropped", "failed", "unchanged", "landed"]) task(a, { state });
  const done = async (query) => {
    const { columns, total } = await feed("board", query)();
    return [total, columns[4].count, ...columns[4].tasks.map(({ id }) => id)];
  };
  assert.deepEqual(await done({ cards: "2" }), [5, 4, "t5", "t4"]);
  assert.deepEqual(await done({ cards: "9" }), [5, 4, "t5", "t4", "t2", "t1"]);
  assert.deepEqual(await done({ cards: "1", find: "t1" }), [5, 1, "t1"]);
});

Deno.test("a team's turns are found behind many later ones of another team", async () => {
  await using history = await openHistory();
  const { store, team, a, task, begin } = history;
  const own = [1, 2, 3].map(() => task(a, { state: "landed" }).turn);
  const found = () => [
    rows.timelineRows(store, team, 2).map(({ id }) => id),
    rows.lastSideActivity(store, a),
  ];
  const expected = [own.slice(1), rows.turnById(store, own[2]).startedAt];
  assert.deepEqual(found(), expected);
  const other = rows.saveMember(store, { team: "/x", alias: "X", sessionId: null, listed: 1 });
  store.transaction(() => Array.from({ length: 120 }, () => rows.endTurn(store, begin(other), {})));
  assert.deepEqual(found(), expected);
});

async function onBranch({ caller, store, dir, team, a, task }: History) {
  const git = async (...args: string[]) => {
    const user = ["-c", "user.name=T", "-c", "user.email=t@example.test"];
    const { stdout } = await new Deno.Command("git", { args: [...user, ...args], cwd: dir })
      .output();
    return new TextDecoder().decode(stdout).trim();
  };
  await git("init", "-q", "-b", "main");
  await git("commit", "-q", "--allow-empty", "-m", "Start");
  await git("switch", "-q", "-c", "work");
  const key = { team, checkout: dir, name: "work" };
  rows.saveBase(store, key, { baseRef: "refs/heads/main", acceptedHead: null });
  async function land(name: string) {
    const baseCommit = await git("rev-parse", "HEAD");
    Deno.writeTextFileSync(join(dir, name), name);
    await git("add", name);
    await git("commit", "-q", "-m", name);
    const commit = await git("rev-parse", "HEAD");
    const where = { checkout: dir, landingBranch: "work", baseCommit };
    const { id } = task(a, { state: "landed", ...where, landingCommit: commit, candidate: commit });
    return { commit, row: () => rows.taskById(store, id) };
  }
  /** Gives the tip at which the whole branch was last read. */
  async function look() {
    await followBranches(caller, { team, trustsRun: true });
    return JSON.parse(rows.landingBranchRow(store, key).seenJson).tip;
  }
  return { git, land, look };
}

Deno.test("a page reads a whole branch for what the person did, and not for each landing", async () => {
  await using history = await openHistory();
  const { git, land, look } = await onBranch(history);
  const first = await land("one");
  assert.equal(await look(), first.commit);
  const [second, third] = [await land("two"), await land("three")];
  assert.equal(await look(), first.commit);

  await git("reset", "-q", "--hard", second.commit);
  await look();
  assert.equal(third.row().state, "dropped");
  await land("four");
  await git("branch", "-f", "main", first.commit);
  await look();
  assert.deepEqual([first.row().taken, second.row().taken], [1, 0]);
});
