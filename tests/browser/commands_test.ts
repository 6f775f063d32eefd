/**
 * Runs every command that the page offers, pasted into a shell in another folder than the relay's.
 * One that isn't in the table fails the test, as does an entry that the page no longer offers.
 */
import assert from "node:assert/strict";
import { Repository } from "../support/repository.ts";
import { until } from "../support/sandbox.ts";
import { openDashboard } from "./browser.ts";

const FILE = "my team.lmctl";
const TEAM = ["Coder worktree=yes rounds=1", "Lead", "Full", "Login", "Busy"]
  .map((pairs) => `_MEMBER_ provider=mock alias=${pairs}\n`).join("");
/** It fails on the starting commit, so a run that forgot `--allow-failing` wouldn't start. */
const CHECK = 'ls mended.txt && while [ -e "$HOME/hold" ]; do sleep 0.1; done';
const QUEUE = { env: { LMCTL_MAILBOX_QUEUE_ENABLED: "true" } };
/** What a person puts in place of each capital word. */
const TYPED = {
  TEXT: "'!say hello'",
  ALIAS: "Hired",
  PROVIDER: "mock",
  NAME: "fresh",
  '"JOB"': `'!say ${JSON.stringify(planOf("!say one"))}'`,
};

/** What a command looks like, what must be so once it has run, and its exit code. */
type Entry = [RegExp, (printed: string) => unknown, number?];

function planOf(...tasks: string[]) {
  const ops = tasks.map((task, i) => ({
    id: `o${i}`,
    agent: "a",
    task,
    after: i ? [`o${i - 1}`] : [],
  }));
  return { task: "Spend", agents: [{ id: "a", role: "Spends" }], ops };
}

/** Leaves one of each trouble. */
async function makeTrouble(box: Repository) {
  const chat = (alias: string, text: string, options?) =>
    box.run(["chat", `${FILE}:${alias}`, text], options);
  await box.ok(["seed", FILE]);
  await box.add("over", "!write mended.txt a");
  box.write(`${box.home}/hold`, "");
  const run = box.start(["task", "run", "--check", CHECK, "--allow-failing"]);
  await until(
    "it is checked",
    () => box.query("SELECT 1 FROM tasks WHERE state = 'checking'").length,
  );
  await run.end("SIGKILL");
  Deno.removeSync(`${box.home}/hold`);
  const plan = JSON.stringify(planOf("!say one", "!say two"));
  await Promise.all([
    box.fails(["flow", "mock", "--plan", box.write("plan.json", plan), "--max-turns", "1"]),
    chat("Full", "!fail context_full"),
    chat("Login", "!fail auth_required"),
    box.seed("more/capped.lmctl", "_MEMBER_ alias=Dear provider=mock budget=5\n"),
    box.seed("more/broken.lmctl", "_MEMBER_ alias=Odd provider=mock\n"),
    box.seed("more/empty.lmctl", "_MEMBER_ alias=Gone provider=mock\n"),
    box.ok(["team", "create", "quiet", "-m", "writer"]),
  ]);
  await box.ok(["chat", "more/capped.lmctl:Dear", "!spend 2"]);
  box.edit("more/capped.lmctl", "budget=5", "budget=1");
  box.edit("more/broken.lmctl", "alias=Odd", "alias=Odd access=everything");
  box.write("more/empty.lmctl", "# Nobody\n");
  await chat("Lead", "!ask Busy !ask Lead !say by mail\n!ask Coder !ask Lead !say unwanted", QUEUE);
  box.edit(FILE, /$/, "_MEMBER_ alias=New provider=mock\n");
}

Deno.test("every command that the page offers does what the page said", async () => {
  await using box = await Repository.with("");
  Deno.removeSync(box.path("team.lmctl"));
  box.write(FILE, TEAM);
  await box.commit();
  await using board = await openDashboard(box);
  const { page } = board;
  const team = box.path(FILE);
  const offered = new Set<string>();
  const collect = async (place: Record<string, string>, loaded: string) => {
    await board.visit({ team, ...place });
    await page.getByText(loaded).first().waitFor();
    await page.locator(".loading").first().waitFor({ state: "detached" });
    const texts = await page.locator("code:not(.markdown *)").allTextContents();
    for (const text of texts) if (/^(lmctl|git) /.test(text)) offered.add(text);
  };
  await collect({ team: "" }, "No teams yet");
  await collect({ tab: "inbox" }, "No inboxes yet");
  await collect({ tab: "flows" }, "No flows yet");
  await makeTrouble(box);
  const inbox = box.query("SELECT id FROM inboxes WHERE name = 'quiet'")[0].id;
  await collect({ tab: "inbox", inbox }, "No messages yet");
  box.query("UPDATE inboxes SET messages = 1");
  await collect({ tab: "inbox", inbox }, "1 earlier message");
  await collect({ tab: "flows" }, "To go on with it");
  await collect({ tab: "cost" }, "gives the same sum");
  await collect({ tab: "cost", scope: "team" }, "my team.lmctl' --since");
  await collect({ tab: "tasks" }, "Task over");
  await page.getByRole("button", { name: /^Start a run/ }).click();
  await collect({ tab: "tasks" }, "For other flags");
  for (const { path } of box.query("SELECT path FROM worktrees UNION SELECT worktree FROM tasks")) {
    box.write(`${path}/large.txt`, "x ".repeat(2_600_000));
  }
  await collect({ tab: "tasks", task: "over" }, "too large to show");
  await collect({ changes: `${team}:Coder` }, "What its worktree has");
  await collect({ team: box.path("more/empty.lmctl") }, "This team has no members");
  await page.getByRole("button", { name: /^Show all/ }).click();
  await collect({ member: `${team}:Full` }, "its session is full");
  await collect({ member: `${team}:New` }, "It has no session");

  const elsewhere = `${box.root}/elsewhere`;
  Deno.mkdirSync(elsewhere);
  const lastTurn = (alias: string) =>
    box.query(
      `SELECT kind, state FROM turns JOIN members ON members.id = member_id WHERE alias = ?
       ORDER BY turns.id DESC`,
      alias,
    ).map(({ kind, state }) => `${kind} ${state}`)[0];
  const mailOf = (text: string) => box.query("SELECT * FROM messages WHERE text = ?", text)[0];
  const [wanted, unwanted] = ["!say by mail", "!say unwanted"].map((text) => mailOf(text).id);
  const table: Entry[] = [
    [/^lmctl (task diff over|diff) /, (printed) => printed.includes("+x x x")],
    [/^lmctl cost --since/, (printed) => printed.includes("$2.00")],
    [/^lmctl cost '/, (printed) => printed.includes("Coder") && !printed.includes("Dear")],
    [/^lmctl cost$/, (printed) => printed.includes("$2.00 of $1.00")],
    [/^lmctl lint /, (printed) => /everything|has no members/.test(printed), 1],
    [/^lmctl tail /, (printed) => printed.includes("scripted failure")],
    [/^lmctl refresh .*:Full'$/, () => lastTurn("Full") === "refresh ok"],
    [/^lmctl chat .*:Login' TEXT$/, (printed) => printed.includes("hello")],
    [
      new RegExp(`^lmctl mail cancel msg_${unwanted}$`),
      () => mailOf("!say unwanted").state === "cancelled",
    ],
    [new RegExp(`^lmctl mail deliver msg_${wanted}$`), (printed) => printed.includes("by mail")],
    [/^lmctl seed '/, () => lastTurn("New") === "seed ok"],
    [/^lmctl hire /, () => box.read("more/empty.lmctl").includes("alias=Hired")],
    [/^lmctl flow --resume /, (printed) => printed.includes("2 of 2 ops done")],
    [/^lmctl flow PROVIDER /, (printed) => printed.includes("1 of 1 op done")],
    [/^lmctl task run /, async () =>
      (await box.states()).over === "landed" &&
      box.query("SELECT 1 FROM checks WHERE command = ? AND exit_code = 0", CHECK).length > 0],
    [/^lmctl team create /, () => box.query("SELECT 1 FROM inboxes WHERE name = 'fresh'").length],
    [/^lmctl team send /, (printed) => printed.includes("Sent to all in 'quiet'")],
    [/^lmctl team show /, (printed) => printed.includes("!say hello")],
    [/^lmctl plan$/, (printed) => {
      const path = printed.match(/^\/.*\.lmctl$/m)[0];
      // This machine has no provider, so the person edits the file before they use it.
      return box.write(path, "_MEMBER_ alias=Planned provider=mock\n");
    }],
    [
      /^lmctl task add TEXT$/,
      () => box.query("SELECT 1 FROM tasks WHERE instr(team, ?)", elsewhere).length,
    ],
  ];
  // A lane is either delivered or cancelled, so each of the two takes one of its commands.
  assert.ok(offered.delete(`lmctl mail cancel msg_${wanted}`));
  assert.ok(offered.delete(`lmctl mail deliver msg_${unwanted}`));
  const runAll = async (table: Entry[]) => {
    assert.deepEqual([...offered].filter((line) => !table.some(([like]) => like.test(line))), []);
    for (const [like, isAsSaid, exitCode = 0] of table) {
      const lines = [...offered].filter((line) => like.test(line));
      assert.ok(
        lines.length > 0,
        `nothing like ${like} is offered in:\n${[...offered].join("\n")}`,
      );
      for (const line of lines) {
        const typed = line.split(" ").map((word) => TYPED[word] ?? word).join(" ");
        const { code, stdout, stderr } = await box.spawn("sh", ["-c", typed], { cwd: elsewhere })
          .done;
        assert.ok(
          code === exitCode && await isAsSaid(stdout + stderr),
          `${typed}\n${stdout}${stderr}`,
        );
      }
    }
    offered.clear();
  };
  await runAll(table);
  await collect({ tab: "tasks", review: "end" }, "in a terminal");
  await runAll([[/^git .* merge /, () => box.exists("mended.txt")]]);

  const offer = (text: string) =>
    page.getByRole("alert").filter({ hasText: text }).locator("code").innerText();
  const paste = (line: string) => box.spawn("sh", ["-c", line], { cwd: elsewhere });
  await box.ok(["serve", "open", "--revoke"]);
  const opened = await paste(await offer("no longer valid")).done;
  await page.goto(opened.stdout.trim());
  await board.row("Planned").or(board.row("Coder")).first().waitFor();
  await board.server.relay.end();
  // The usual port is left alone, since it may be the user's own.
  const relay = paste(`exec ${await offer("isn't answering")} --port 0`);
  await until("it serves again", () => relay.stdout.includes("Dashboard:"));
  await page.getByRole("status").getByText("Live").waitFor();
});
