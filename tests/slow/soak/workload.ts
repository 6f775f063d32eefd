/** A team under `task run --follow` and `serve start`, and the cycle of work that a soak repeats. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { serve } from "../../dashboard/served.ts";
import { EmberBox } from "../../turn/live/support.ts";
import { CHECK_SCRIPT } from "../../support/repository.ts";
import { until } from "../../support/sandbox.ts";

const TEAM = `_MEMBER_ alias=Lead provider=mock
_MEMBER_ alias=Coder provider=mock check="sh check.sh" rounds=2 reviewer=Reviewer
_MEMBER_ alias=Solo provider=mock check="sh check.sh"
_MEMBER_ alias=Reviewer provider=mock access=read
_MEMBER_ alias=Warm provider=ember
`;
/** What the page follows on a team's own view, on a member's and on the tasks'. */
const FEEDS = "teams needs timeline transcript cost caps run queue board".split(" ");
const APPROVE = "!say VERDICT: approve";

/** The ways in which a task fails, by the kind of error that it must end with. */
const FAILURES = [
  ["check_failed", "!write broken.txt bad"],
  ["review_rejected", "!write unwanted.txt x\n!say VERDICT: reject"],
  ["provider_error", "!fail provider_error"],
];

export class Workload {
  box: EmberBox;
  team: string;
  served: Awaited<ReturnType<typeof serve>>;
  taskRun: ReturnType<EmberBox["start"]>;
  #db: DatabaseSync;
  #page?: AsyncDisposable;

  async start(box: EmberBox) {
    this.box = box;
    this.team = box.path("team.lmctl");
    box.link("grep");
    box.write(join(box.lmctlHome, "config.toml"), "mailbox_queue_enabled = true\n");
    box.write("check.sh", CHECK_SCRIPT);
    await box.seed("team.lmctl", TEAM);
    await box.git(["init", "-q"]);
    await box.git(["add", "--all"]);
    await box.git(["commit", "-q", "-m", "Start"]);
    this.#db = new DatabaseSync(join(box.lmctlHome, "teams.db"), { timeout: 30_000 });
    this.served = await serve(box);
    this.taskRun = box.start(["task", "run", "--follow"]);

    // Nobody answers this task, so those that come after it stay queued for the whole soak.
    await this.#addTasks([{ id: "stuck", for: "Warm", body: "stuck hold" }]);
    await this.#ask("stuck hold", "Never answered?");
    box.gate(true);
    await this.#reaches("stuck", "queued");
    box.gate(false);
  }

  /** Does one of everything, checks each outcome, and returns when no turn is running. */
  async cycle(n: number) {
    // Each line of this log has a session's whole history.
    this.box.write(join(this.box.home, "ember.log"), "");
    if (n % 3 === 0) await this.#reopenPage();
    await this.#checkedTasks(n);
    await this.#steeredTask(n);
    if (n % 2 === 0) await this.#askingTask(n);
    else await this.#askingChat(n);
    await this.#queuedMail(n);
    await this.#approval(n);
    await this.#warmChats(n);
    await this.#waitFor(
      "only the stuck task has a folder",
      "SELECT count(*) = 1 FROM tasks WHERE worktree IS NOT NULL",
    );
  }

  rows(sql: string, ...parameters) {
    return this.#db.prepare(sql).all(...parameters);
  }

  /** The first value of a query's first row. */
  value(sql: string, ...parameters) {
    return Object.values(this.rows(sql, ...parameters)[0] ?? {})[0];
  }

  async [Symbol.asyncDispose]() {
    await this.#page?.[Symbol.asyncDispose]();
    this.#db?.close();
  }

  async #reopenPage() {
    await this.#page?.[Symbol.asyncDispose]();
    const { team } = this;
    const page = await this.served.follow({ show: FEEDS.join(), team, member: `${team}:Lead` });
    this.#page = page;
    await until("the page has every view", () => FEEDS.every((name) => page.views[name]));
    assert.deepEqual(FEEDS.flatMap((name) => page.views[name].error ?? []), []);
    const file = await fetch(this.served.url("/"));
    assert.match(await file.text(), /<script/);
  }

  /** One task lands at once, one in its second round, and one fails. Two more join the backlog. */
  async #checkedTasks(n: number) {
    const [errorKind, failing] = FAILURES[n % FAILURES.length];
    await this.#addTasks([
      { id: `good-${n}`, for: "Coder", body: `!write good.txt ${n}\n!spend 0.01\n${APPROVE}` },
      { id: `mended-${n}`, for: "Solo", body: `!write mended.txt bad fixable\n!write n.txt ${n}` },
      { id: `failing-${n}`, for: "Coder", body: failing },
      ...["a", "b"].map((x) => ({ id: `later-${n}${x}`, body: "Not yet", after: ["stuck"] })),
    ]);
    await this.#reaches(`good-${n}`, "landed");
    await this.#reaches(`mended-${n}`, "landed");
    await this.#reaches(`failing-${n}`, "failed");
    const { team } = this;
    const shown = await this.#api("GET", "view", { show: "task", team, task: `failing-${n}` });
    assert.equal(shown.errorKind, errorKind);
    await this.#api("POST", "task/drop", { team, task: `failing-${n}` });
  }

  async #steeredTask(n: number) {
    const query = { team: this.team, for: "Solo", key: crypto.randomUUID() };
    const { id } = await this.#api("POST", "task/add", query, "Wait\n!say waiting\n!sleep 600");
    await this.#speaks(`Solo/${id}`);
    await this.#tell("steer", `Solo/${id}`, `!write steered.txt ${n}`);
    await this.#reaches(id, "landed");
  }

  /** A task on a real process ends its turn with a question open, and the answer sets it going. */
  async #askingTask(n: number) {
    const id = `asking-${n}`;
    await this.#addTasks([{ id, for: "Warm", body: `${id} hold` }]);
    const ask = await this.#ask(`${id} hold`, "Which database?");
    this.box.gate(true);
    await this.#reaches(id, "queued");
    await this.#api("POST", "answer", { ask }, "SQLite");
    await this.#reaches(id, "unchanged");
    await this.#api("POST", "task/drop", { team: this.team, task: id });
    this.box.gate(false);
  }

  /** A turn on the relay's warm process waits for the answer to its question, and is steered. */
  async #askingChat(n: number) {
    await this.#tell("chat", "Warm", `chat-${n} hold`);
    const { token } = await this.box.got(`chat-${n} hold`);
    const asking = this.box.ok(["ask", "Which way?"], { env: { LMCTL_TURN: token } });
    await this.#api("POST", "answer", { ask: await this.#openAsk("Which way?") }, "left");
    assert.match(await asking, /left/);
    await this.#tell("steer", "Warm", `steer-${n}`);
    this.box.gate(true);
    await this.box.got(`steer-${n}`);
    await this.#quiet();
    this.box.gate(false);
  }

  /** The Lead writes to a busy member. The relay delivers that, and then the reply. */
  async #queuedMail(n: number) {
    await this.#tell("chat", "Warm", `busy-${n} hold`);
    await this.box.got(`busy-${n} hold`);
    assert.match(await this.#chat("Lead", `!ask Warm mail-${n}`), /enqueued/);
    this.box.gate(true);
    await this.box.got(`mail-${n}`);
    await this.#waitFor(
      "the reply is delivered",
      "SELECT count(*) = ? FROM messages WHERE in_lane AND state = 'delivered'",
      2 * (n + 1),
    );
    await this.#quiet();
    this.box.gate(false);
  }

  async #approval(n: number) {
    const [action, reply] = n % 2 === 0 ? ["approve", /^ran make/] : ["deny", /^denied/];
    const replying = this.#chat("Lead", `!run make ${n}`);
    await this.#api("POST", action, { ask: await this.#openAsk(`make ${n}`) });
    assert.match(await replying, reply);
  }

  /** Now and then a turn fails, so that the relay has to end its warm process and start another. */
  async #warmChats(n: number) {
    if (n % 5 === 0) await this.#chat("Warm", "please fail");
    for (const text of [`one-${n}`, `two-${n}`]) {
      assert.equal(await this.#chat("Warm", text), `re: ${text}`);
    }
    const [one, two] = [await this.box.got(`one-${n}`), await this.box.got(`two-${n}`)];
    assert.equal(two.pid, one.pid, "the process stays warm");
  }

  #addTasks(tasks: { id: string; body: string; for?: string; after?: string[] }[]) {
    const list = tasks.map((task) => ({ ...task, title: task.id }));
    return this.box.ok(["task", "add", "--from", "-"], { stdin: JSON.stringify(list) });
  }

  /** Asks a question as the member whose turn holds on a text. */
  async #ask(held: string, question: string) {
    const { token } = await this.box.got(held);
    return (await this.box.json(["ask", question], { env: { LMCTL_TURN: token } })).id;
  }

  async #openAsk(text: string) {
    const sql = "SELECT id FROM asks WHERE state = 'open' AND text = ?";
    return `ask_${await this.#waitFor(`"${text}" is asked`, sql, text)}`;
  }

  async #chat(alias: string, text: string) {
    const { turnId } = await this.#tell("chat", alias, text);
    await this.#waitFor(`${alias} replies`, "SELECT ended_at FROM turns WHERE id = ?", turnId);
    return this.value("SELECT reply FROM turns WHERE id = ?", turnId);
  }

  #tell(action: string, alias: string, text: string) {
    const query = { member: `${this.team}:${alias}`, key: crypto.randomUUID() };
    return this.#api("POST", action, query, text);
  }

  async #api(method: string, route: string, query: Record<string, string>, body?: string) {
    const response = await fetch(this.served.url(`/api/${route}`, query), { method, body });
    const answer = await response.json();
    assert.ok(response.ok, `${route}: ${JSON.stringify(answer)}`);
    return answer;
  }

  #reaches(task: string, state: string) {
    const sql = "SELECT 1 FROM tasks WHERE team = ? AND name = ? AND state = ?";
    return this.#waitFor(`task ${task} is ${state}`, sql, this.team, task, state);
  }

  #speaks(alias: string) {
    const sql = `SELECT 1 FROM drafts JOIN turns ON turns.id = turn_id
      JOIN members ON members.id = member_id WHERE alias = ?`;
    return this.#waitFor(`${alias} speaks`, sql, alias);
  }

  #quiet() {
    return this.#waitFor("no turn runs", "SELECT count(*) = 0 FROM turns WHERE state = 'running'");
  }

  #waitFor(what: string, sql: string, ...parameters) {
    return until(what, () => {
      for (const { exited, stderr } of [this.taskRun, this.served.relay]) {
        if (exited) assert.fail(`lmctl ended before ${what}:\n${stderr.slice(-2000)}`);
      }
      return this.value(sql, ...parameters);
    });
  }
}
