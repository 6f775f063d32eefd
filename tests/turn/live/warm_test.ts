import assert from "node:assert/strict";
import { isRunning, killWithWatcher } from "../../support/processes.ts";
import { until } from "../../support/sandbox.ts";
import { freeze } from "../../support/store.ts";
import { EmberBox, supervisor } from "./support.ts";

const gone = (pid: number) => until(`${pid} is gone`, () => !isRunning(pid));

Deno.test("a warm process serves later turns, but never a stale conversation or an old grant", async (t) => {
  await using box = await EmberBox.withTeam({ Coder: "ember" });
  const holder = supervisor(box);
  const turn = async (text: string) => {
    assert.equal(await holder.chat("Coder", text), `re: ${text}`);
    return box.got(text);
  };
  let last = await turn("one");

  await t.step("the same process, and each turn's own cost", async () => {
    assert.equal((await turn("two")).pid, last.pid);
    const { turns } = await box.json(["tail", "Coder", "--turns", "2"]);
    assert.deepEqual(turns.map(({ usage }) => usage.costUsd), [0.25, 0.25]);
  });

  await t.step("its token works during a turn, and only then", async () => {
    const asMember = { env: { LMCTL_TURN: last.token } };
    assert.match(await box.fails(["health"], asMember), /Cannot reach the turn/);
    const held = turn("hold on");
    assert.equal((await box.got("hold on")).pid, last.pid);
    assert.match(await box.ok(["health"], asMember), /Coder/);
    box.gate(true);
    await held;
    assert.match(await box.fails(["health"], asMember), /Cannot reach the turn/);
  });

  await t.step("another lmctl ends it first, though its holder is frozen", async () => {
    await freeze(box, holder.running.pid);
    try {
      await box.ok(["chat", "Coder", "from outside"]);
      assert.ok(!isRunning(last.pid));
      assert.ok(!isRunning((await box.got("from outside")).pid));
    } finally {
      Deno.kill(holder.running.pid, "SIGCONT");
    }
    last = await turn("three");
    assert.match(last.earlier.at(-1), /from outside$/);
  });

  await t.step("a changed grant starts afresh", async () => {
    box.edit("team.lmctl", "provider=ember", "provider=ember access=read");
    const next = await turn("four");
    assert.deepEqual([last.access, next.access, isRunning(last.pid)], ["edit", "read", false]);
    last = next;
  });

  await t.step("so does a process that died while idle", async () => {
    Deno.kill(last.pid, "SIGKILL");
    last = await turn("five");
    assert.match(last.earlier.at(-1), /four$/);
  });

  await t.step("a failed turn and a refresh leave no process", async () => {
    assert.match(await holder.chat("Coder", "now fail"), /told to/);
    assert.ok(!isRunning(last.pid));
    last = await turn("six");
    await holder.call("refresh", { member: "Coder" });
    assert.deepEqual(box.log.filter(({ pid }) => isRunning(pid)), []);
  });

  await t.step("nothing outlives the holder's exit", async () => {
    const { pid, child } = await turn("child linger");
    holder.running.closeStdin();
    await holder.running.done;
    assert.deepEqual([pid, child].filter(isRunning), []);
  });
});

Deno.test("after SIGKILL of lmctl and its watcher, the member's next turn ends what was warm or at work", async () => {
  await using box = await EmberBox.withTeam({ Coder: "ember" });
  for (const busy of [false, true]) {
    const holder = supervisor(box);
    await holder.chat("Coder", `child linger ${busy}`);
    const { pid, child } = await box.got(`child linger ${busy}`);
    if (busy) {
      const call = { name: "chat", arguments: { member: "Coder", text: "hold it" } };
      holder.running.send(`${JSON.stringify({ id: 9, method: "tools/call", params: call })}\n`);
      assert.equal((await box.got("hold it")).pid, pid);
    }
    await killWithWatcher(holder.running);
    assert.ok(isRunning(pid) && isRunning(child));
    await box.ok(["chat", "Coder", "next"]);
    assert.deepEqual([pid, child].filter(isRunning), []);
  }
});

Deno.test("keep_warm and max_warm bound what stays running", async () => {
  await using box = await EmberBox.withTeam({ A: "ember", B: "ember", C: "ember" });
  const pidOf = async (holder, member: string, text: string) => {
    await holder.chat(member, text);
    return (await box.got(text)).pid;
  };
  const two = supervisor(box, { LMCTL_MAX_WARM: "2" });
  const [a, b] = [await pidOf(two, "A", "a1"), await pidOf(two, "B", "b1")];
  assert.equal(await pidOf(two, "A", "a2"), a);
  const c = await pidOf(two, "C", "c1");
  await gone(b);
  assert.ok(isRunning(a) && isRunning(c));
  await two.running.end("SIGTERM");
  assert.deepEqual([a, c].filter(isRunning), []);

  assert.ok(!isRunning(await pidOf(supervisor(box, { LMCTL_KEEP_WARM: "0" }), "A", "a3")));
  const brief = supervisor(box, { LMCTL_KEEP_WARM: "1s" });
  await gone(await pidOf(brief, "A", "a4"));
  assert.ok(!brief.running.exited);
});

Deno.test("stop asks a live program to interrupt, and ends one that doesn't", async () => {
  await using box = await EmberBox.withTeam({ Coder: "ember" });
  for (const text of ["child hold", "child deaf"]) {
    const chat = box.start(["chat", "Coder", text]);
    const { pid, child } = await box.got(text);
    assert.equal(await box.ok(["stop", "Coder"]), "Stopped Coder");
    assert.deepEqual([pid, child].filter(isRunning), []);
    assert.deepEqual(box.log.at(-1), { pid, interrupt: true });
    assert.match((await chat.done).stderr, /interrupted by `lmctl stop`/);
  }
});
