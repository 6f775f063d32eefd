import assert from "node:assert/strict";
import { signalChild } from "../../team/base/platform/processes.ts";
import { isRunning, killWithWatcher } from "../support/processes.ts";
import { type Sandbox, until } from "../support/sandbox.ts";
import { byShell, STAND_IN_TEAM, StandIn } from "../support/stand_in.ts";
import { freeze } from "../support/store.ts";

/** Waits until the stand-in and its child both append to the file, and gives their pids. */
function tickers(box: Sandbox) {
  return until("both processes tick", () => {
    const pids = new Set(
      box.exists("ticks") ? box.read("ticks").split("\n").slice(0, -1).map(Number) : [],
    );
    return pids.size === 2 && [...pids] || undefined;
  });
}

async function lastError(box: Sandbox, alias: string) {
  return (await box.json(["health", alias])).members[0].lastError?.errorKind;
}

for (const [signal, exitCode] of [["SIGINT", 130], ["SIGTERM", 143], ["SIGHUP", 129]] as const) {
  Deno.test(`${signal} ends every process in the call tree and frees the members`, async () => {
    await using box = await StandIn.seeded();
    const chat = box.start(["chat", "Lead", byShell("chat", "Coder", "%tick ticks"), "--json"]);
    const pids = await tickers(box);
    const { code, stdout } = await chat.end(signal);
    assert.equal(code, exitCode);
    assert.equal(JSON.parse(stdout.trim().split("\n")[1]).errorKind, "interrupted");
    assert.deepEqual([...pids, box.cli.calls()[0].pid].filter(isRunning), []);
    assert.deepEqual([await lastError(box, "Lead"), await lastError(box, "Coder")], [
      "interrupted",
      "interrupted",
    ]);
    assert.equal(await box.ok(["chat", "Coder", "%say free"]), "free");
  });
}

Deno.test("after SIGKILL of lmctl and its watcher the next chat works, and the old provider is gone before the new one starts", async () => {
  await using box = await StandIn.seeded();
  const chat = box.start(["chat", "Lead", "%tick ticks"]);
  const pids = await tickers(box);
  await killWithWatcher(chat);
  assert.deepEqual(pids.filter(isRunning), pids);
  assert.equal((await box.json(["health", "Lead"])).members[0].state, "failed");
  assert.equal((await box.json(["mail", "read", "msg_4", "--wait"])).errorKind, "interrupted");

  assert.equal(await box.ok(["chat", "Lead", "%say back"]), "back");
  assert.deepEqual(box.cli.calls()[1].overlaps, []);
  assert.deepEqual(pids.filter(isRunning), []);
  const { turns } = await box.json(["tail", "Lead"]);
  assert.deepEqual(turns.map((turn: { errorKind: string }) => turn.errorKind), [
    null,
    "interrupted",
    null,
  ]);
});

Deno.test("recovery leaves alone a process that only has the dead provider's pid", async () => {
  await using box = await StandIn.seeded();
  await killWithWatcher(await box.cli.occupy("Lead"));
  const bystander = box.spawn(`${box.bin}/sleep`, ["600"]);
  const { DatabaseSync } = await import("node:sqlite");
  const db = new DatabaseSync(`${box.lmctlHome}/teams.db`);
  db.exec(
    `UPDATE turns SET provider_pid = ${bystander.pid}, provider_started_at = provider_started_at - 3600000 WHERE state = 'running'`,
  );
  db.close();
  await box.ok(["chat", "Lead", "hi"]);
  assert.ok(isRunning(bystander.pid));
  assert.ok(!isRunning(box.cli.calls()[0].pid));
});

Deno.test("--timeout ends the turn as a timeout, and those below it as interrupted", async () => {
  await using box = await StandIn.seeded();
  const { errorKind, message } = await box.json([
    "chat",
    "Mock",
    "!ask Coder %hold never",
    "--timeout",
    "3s",
  ]);
  assert.equal(errorKind, "timeout");
  assert.match(message, /no reply within 3s/);
  assert.equal(await lastError(box, "Coder"), "interrupted");
  assert.deepEqual(box.cli.calls().map(({ pid }) => pid).filter(isRunning), []);
});

Deno.test("--idle-timeout ends a silent turn, but waiting for a teammate isn't silence", async () => {
  await using box = await StandIn.seeded();
  assert.equal(
    (await box.json(["chat", "Mock", "!sleep 600", "--idle-timeout", "300ms"])).errorKind,
    "timeout",
  );
  box.cli.script(...Array(30).fill(["%print working", "%sleep 0.2"]).flat());
  assert.equal(await box.ok(["chat", "Mock", "!ask Coder hi", "--idle-timeout", "5s"]), "ok");
});

Deno.test("a provider that never exits is ended after its reply is in", async () => {
  await using box = await StandIn.seeded();
  assert.equal(await box.ok(["chat", "Lead", "%say done\n%linger"]), "done");
  assert.ok(!isRunning(box.cli.calls()[0].pid));
});

Deno.test("stop ends a running turn and its calls, from another process", async () => {
  await using box = await StandIn.seeded();
  assert.equal(await box.ok(["stop", "Lead"]), "Lead has no running turn");
  const chat = box.start(["chat", "Lead", byShell("chat", "Coder", "%hold work")]);
  await box.cli.reached("work");
  assert.equal(await box.ok(["stop", "Lead"]), "Stopped Lead");
  const { code, stderr } = await chat.done;
  assert.equal(code, 1);
  assert.match(stderr, /interrupted by `lmctl stop`/);
  assert.deepEqual(box.cli.calls().map(({ pid }) => pid).filter(isRunning), []);
});

Deno.test("stopping a teammate leaves its caller running, and tells it", async () => {
  await using box = await StandIn.seeded();
  const chat = box.start(["chat", "Mock", "!ask Coder %hold work\n!say went on"]);
  await box.cli.reached("work");
  await box.ok(["stop", "Coder"]);
  assert.match((await chat.done).stdout, /Coder was interrupted[^]*\nwent on\n$/);
});

Deno.test("stop ends a provider whose lmctl was killed, and the providers of its calls", async () => {
  await using box = await StandIn.seeded();
  const chat = box.start(["chat", "Lead", byShell("chat", "Coder", "%hold work")]);
  await box.cli.reached("work");
  await killWithWatcher(chat);
  assert.equal(await box.ok(["stop", "Lead"]), "Stopped Lead");
  assert.deepEqual(box.cli.calls().map(({ pid }) => pid).filter(isRunning), []);
});

/** It replies without waiting for its call. It starts no program, which could outlast a limit. */
const HASTY = `
async function* run({ text }, host) {
  yield { type: "session", id: "hasty" };
  if (text.endsWith("Call Mock")) host.chat("Mock", "!sleep 600").catch(() => {});
  yield { type: "result", text: "ok", model: "m" };
}
export default {
  apiVersion: 1, name: "hasty", access: ["read", "edit", "full"], observeModel: () => "m",
  launch: run, resume: run,
};`;

Deno.test("time limits reach a silent teammate, and a call that outlives its caller", async () => {
  await using box = await StandIn.seeded();
  assert.match(
    await box.ok(["chat", "Mock", "!ask Coder %hold never", "--idle-timeout", "1s"]),
    /Coder timed out: silent/,
  );
  await box.ok(["plugin", "add", box.write("../hasty.ts", HASTY), "--yes"]);
  await box.seed("team.lmctl", `${box.read("team.lmctl")}_MEMBER_ alias=Hasty provider=hasty\n`);
  assert.equal(await box.ok(["chat", "Hasty", "Call Mock", "--timeout", "5s"]), "ok");
  assert.equal(await lastError(box, "Mock"), "interrupted");
  assert.match(await box.ok(["tail", "Mock", "-n", "1"]), /--timeout of its caller, Hasty/);
});

Deno.test("under nohup, a hang-up doesn't end the turn", async () => {
  await using box = await StandIn.seeded();
  box.link("nohup");
  const chat = box.spawn(`${box.bin}/nohup`, ["lmctl", "chat", "Lead", "%hold work"], {
    env: { TERM: "xterm" },
  });
  await box.cli.reached("work");
  const ended = chat.end("SIGHUP");
  box.cli.open("work");
  assert.deepEqual(await ended, { code: 0, stdout: "ok\n", stderr: "" });
});

Deno.test("stop ends the provider of a suspended lmctl, and says what holds the member", async () => {
  await using box = await StandIn.seeded();
  const chat = await box.cli.occupy("Lead");
  await freeze(box, chat.pid);
  const { stderr } = await box.run(["stop", "Lead"]).finally(() => Deno.kill(chat.pid, "SIGCONT"));
  assert.match(stderr, new RegExp(`pid ${chat.pid}\\) is suspended`));
  assert.ok(!isRunning(box.cli.calls()[0].pid));
});

Deno.test("stop ends the calls that a member's ended turn left running or waiting, and no others", async () => {
  await using box = await StandIn.seeded(`${STAND_IN_TEAM}_MEMBER_ alias=Busy provider=claude\n`);
  const bystander = await box.cli.occupy("Busy");
  const patient = box.start(["chat", "Busy", "--wait", "%say my turn"]);
  const sleeps = byShell("chat", "Mock", "--detach", "!sleep 600");
  const waits = byShell("chat", "Busy", "--detach", "--wait", "never sent");
  const calls = [
    byShell("chat", "Coder", "--detach", [sleeps, waits].join("\n")),
    waits,
  ];
  const chat = box.start(["chat", "Lead", calls.join("\n")]);
  await until("only Busy and Mock work", async () => {
    const states = (await box.json(["health"])).members.map(({ state }) => state);
    return states.join() === "idle,idle,working,working";
  });
  assert.equal(await box.ok(["stop", "Lead"]), "Stopped Lead");
  assert.equal(await lastError(box, "Mock"), "interrupted");
  assert.equal((await chat.done).code, 0);
  assert.equal(await box.ok(["stop", "Lead"]), "Lead has no running turn");
  box.cli.open("Busy");
  assert.equal((await bystander.done).code, 0);
  assert.equal((await patient.done).stdout, "my turn\n");
  for (const sender of ["Lead", "Coder"]) {
    await box.ok(["chat", sender, "any news?"]);
    assert.match(box.cli.calls().at(-1)!.prompt, /to Busy failed: .* when Lead was stopped/);
  }
  assert.ok(!box.cli.calls().some(({ prompt }) => prompt.endsWith("\nnever sent")));
});

Deno.test("stop ends a call that outlived both its caller's turn and its lmctl", async () => {
  await using box = await StandIn.seeded();
  const chat = box.start(["chat", "Lead", byShell("chat", "Coder", "--detach", "%hold work")]);
  await box.cli.reached("work");
  await until("Lead has replied", () => chat.stdout);
  await killWithWatcher(chat);
  assert.equal(await box.ok(["stop", "Lead"]), "Stopped Lead");
  assert.deepEqual(box.cli.calls().map(({ pid }) => pid).filter(isRunning), []);
});

Deno.test("a child is ended by a signal, and one that has ended already is no failure", async () => {
  const child = new Deno.Command("sleep", { args: ["600"] }).spawn();
  signalChild(child, "SIGKILL");
  assert.equal((await child.status).signal, "SIGKILL");
  assert.throws(() => child.kill("SIGKILL"), TypeError);
  signalChild(child, "SIGKILL");
});

Deno.test("a member's check starts only once the program of a teammate that it called is gone", async () => {
  await using box = await StandIn.seeded(
    STAND_IN_TEAM.replace("alias=Lead", 'alias=Lead check="sh gone.sh" rounds=1'),
  );
  box.write(
    "gone.sh",
    `while IFS=:, read -r _ pid _; do
  if kill -0 "$pid"; then exit 1; fi; echo gone >> seen
done < "$HOME/stand_in/calls.jsonl"`,
  );
  await box.ok(["chat", "Lead", byShell("chat", "Coder", "%linger")]);
  assert.equal(box.read("seen"), "gone\ngone\n");
});
