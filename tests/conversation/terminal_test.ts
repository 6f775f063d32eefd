import assert from "node:assert/strict";
import { isRunning } from "../support/processes.ts";
import { Sandbox, until } from "../support/sandbox.ts";
import { Terminal } from "../support/terminal.ts";

const IDLE = /\n›\n {2}Enter sends.*$/;
const BUSY = /Lead \S+\n\n›\n {2}Enter steers.*$/;

async function lastPrompt(box: Sandbox) {
  return (await box.json(["tail", "Lead", "-n", "1"])).turns[0].prompt;
}

Deno.test("a conversation edits, recalls, pastes and resizes, and frees the member between turns", async () => {
  await using box = await Sandbox.seeded();
  await using terminal = await Terminal.open(box);
  await terminal.enter("lmctl chat Lead");
  await terminal.shows(IDLE);

  await terminal.type("ay 日本語 first");
  await terminal.press("C-a", "!", "s", "Enter");
  const first = await terminal.shows(
    /› !say 日本語 first\n\n日本語 first\n✓ .*\n\n›\n {2}Enter sends/,
  );
  assert.equal(first.match(/^日本語 first$/gm).length, 1);
  assert.equal(await box.ok(["chat", "Lead", "!say free"]), "free");

  await terminal.press("Up", "C-w");
  await terminal.enter("second");
  await terminal.shows(/^日本語 second\n✓/m);

  await terminal.paste("one\n\ttwo\nthree\n");
  await terminal.shows(/› one\n {6}two\n {2}three\n\n {2}Enter sends/);
  await terminal.press("Up", "X", "Down", "4", "C-j", "5", "Enter");
  await terminal.shows(/^5\n✓/m);
  assert.equal(await lastPrompt(box), "one\n\ttwo\nXthree\n4\n5");

  await terminal.type(`start ${"word ".repeat(20)}end`);
  await terminal.shows(/end\n/);
  for (const [columns, rows] of [[30, /start( word){4}\n/], [120, /start( word){20} end\n/]]) {
    await terminal.tmux("resize-window", "-x", String(columns));
    const screen = await terminal.shows(new RegExp(`${rows.source}[^›]*Enter sends.*$`));
    assert.deepEqual(
      screen.match(/start|Enter sends|^5$/gm),
      ["5", "start", "Enter sends"],
      screen,
    );
  }
  await terminal.press("C-c");
  await terminal.shows(IDLE);
  await terminal.press("C-d");
  await terminal.isSaneAfter(0);
});

Deno.test("in a conversation, text streams, typing steers, and Ctrl-C stops only the turn", async () => {
  await using box = await Sandbox.seeded();
  await using terminal = await Terminal.open(box);
  await terminal.enter("lmctl chat Lead");
  await terminal.shows(IDLE);
  await terminal.paste("!ask Coder !write a.txt b\n!say \x07early\n!sleep 600");
  await terminal.press("Enter");
  const during = await terminal.shows(/^\\u0007early\n.*Lead/m);
  assert.match(during, /▸ chat Coder\n {2}▸ Coder write a.txt\n/);
  await terminal.enter("!say steered");
  await terminal.shows(/^steered\n✓/m);
  assert.equal(await box.ok(["chat", "Lead", "!turns"]), "3");

  await terminal.enter("!sleep 600");
  await terminal.shows(BUSY);
  await terminal.press("C-c");
  await terminal.shows(/✗ Stopped\n\n›\n {2}Enter sends/);
  await terminal.enter("!fail auth_required");
  await terminal.shows(/^error: [^›]*›\n {2}Enter sends/m);

  await terminal.press("C-z");
  await terminal.shows(/Stopped +lmctl chat Lead/);
  await terminal.isSaneAfter(148);
  await terminal.enter("fg");
  await terminal.shows(IDLE);
  await terminal.enter("!sleep 600");
  await terminal.shows(BUSY);
  await terminal.press("C-d");
  await terminal.shows(/Leaving when this turn ends/);
  await box.ok(["steer", "Lead", "!say last words"]);
  await terminal.shows(/^last words\n✓/m);
  await terminal.isSaneAfter(0);
});

Deno.test("a request is answered in place, never by words that were meant for the member", async () => {
  await using box = await Sandbox.seeded();
  await using terminal = await Terminal.open(box);
  await terminal.enter("lmctl chat Lead");
  await terminal.shows(IDLE);
  await terminal.paste("!sleep 600\n!run make one\n!run make two");
  await terminal.press("Enter");
  await terminal.shows(BUSY);
  await terminal.type("y");
  await terminal.shows(/› y\n/);
  await box.ok(["steer", "Lead", "!say go"]);
  await terminal.shows(/A request is waiting/);
  await terminal.press("BSpace");
  await terminal.shows(/Lead needs approval for:\n {4}make one\n[^›]*›\n {2}Type y/);
  await terminal.enter("yes, but");
  await terminal.shows(/that is no answer/);
  await terminal.enter("y");
  await terminal.shows(/ {4}make two\n[^›]*›\n {2}Type y/);
  await terminal.enter("n too risky");
  assert.match(await terminal.shows(/can't run make two \(too risky\)\n✓/), /^ran make one$/m);
});

Deno.test("with --ask a command takes an answer in place, and withdraws a prompt answered elsewhere", async () => {
  await using box = await Sandbox.seeded();
  await using terminal = await Terminal.open(box);
  box.write("task", "!run make one\n!run make two\n!sleep 600\n!run make three");
  await terminal.enter("lmctl chat Lead --prompt-file task --ask");
  await terminal.shows(/make one\n[^›]*›\n {2}Type y/);
  await terminal.enter("y");
  await terminal.shows(/make two\n[^›]*›\n {2}Type y/);
  await box.ok(["deny", (await box.json(["asks"])).asks[0].id]);
  assert.doesNotMatch(await terminal.shows(/was denied[^›]*$/), /›/);

  await terminal.enter("y");
  await box.ok(["steer", "Lead", "!say go"]);
  await terminal.shows(/make three\n[^›]*›\n {2}Type y/);
  assert.equal((await box.json(["asks"])).asks.length, 1);
  await terminal.press("C-c");
  await terminal.isSaneAfter(130);
});

Deno.test("a signal or a closed terminal ends a conversation and its turn, and leaves the modes sane", async () => {
  await using box = await Sandbox.seeded();
  await using terminal = await Terminal.open(box);
  const start = async () => {
    await terminal.enter("lmctl chat Lead");
    await terminal.shows(IDLE);
    await terminal.enter("!sleep 600");
    await terminal.shows(BUSY);
    return (await box.json(["chat", "Lead", "hi"])).holder.pid;
  };
  for (const [signal, code] of [["SIGTERM", 143], ["SIGINT", 130], ["SIGQUIT", 131]] as const) {
    Deno.kill(await start(), signal);
    await terminal.isSaneAfter(code);
  }
  const pid = await start();
  await terminal.tmux("respawn-pane", "-k");
  await until("lmctl has ended", () => !isRunning(pid));
  assert.equal(await box.ok(["chat", "Lead", "!say free"]), "free");
});

Deno.test("a task run asks in place too, and one in the background says how to answer", async () => {
  await using box = await Sandbox.seeded();
  await box.git(["init"]);
  await box.git(["commit", "--allow-empty", "-m", "start"]);
  await box.ok(["task", "add", "Build\n!run make one\n!write one.txt made", "--for", "Coder"]);
  await using terminal = await Terminal.open(box);
  await terminal.enter("lmctl task run --ask");
  await terminal.shows(/make one\n[^›]*›\n {2}Type y/);
  await terminal.enter("y");
  await terminal.isSaneAfter(0);

  await terminal.enter("lmctl chat Lead '!run make two' --ask & wait");
  await terminal.shows(/lmctl approve ask_2/);
  await box.ok(["approve", "ask_2"]);
  await terminal.shows(/^ran make two$/m);
});

Deno.test("a conversation obeys a cap that is set while it is open", async () => {
  await using box = await Sandbox.seeded();
  await using terminal = await Terminal.open(box);
  await terminal.enter("lmctl chat Lead");
  await terminal.shows(IDLE);
  await terminal.enter("!spend 3");
  await terminal.shows(/✓ .*\n\n›/);
  box.write(`${box.lmctlHome}/config.toml`, "daily_budget_usd = 2");
  await terminal.enter("!say sent");
  await terminal.shows(/daily_budget_usd of \$2\.00 is reached/);
});
