import assert from "node:assert/strict";
import { isRunning } from "../../support/processes.ts";
import { Sandbox, until } from "../../support/sandbox.ts";
import { usageIsRecorded } from "../../support/store.ts";
import { EmberBox, lastJson } from "./support.ts";

/** Starts a chat, and waits until its turn runs. */
async function working(box: Sandbox, args: string[]) {
  const chat = box.start(["chat", ...args, "--json"]);
  await until("the turn runs", () => chat.stdout.includes("accepted"));
  return chat;
}

Deno.test("a running turn is steered from another process, and gives one reply", async (t) => {
  await using box = await Sandbox.seeded();

  await t.step("an idle member gets the chat command", async () => {
    const error = await box.fails(["steer", "Coder", "go left"]);
    assert.match(error, /no running turn\nhint: .*`lmctl chat \S*Coder 'go left'/);
    await box.fails(["steer", "Coder", " "], { code: 2 });
  });

  await t.step("at its next step", async () => {
    const chat = await working(box, ["Coder", "!say first\n!sleep 600\n!say last"]);
    // A text that came before the first line would be used up there, and not end the sleep.
    await usageIsRecorded(box);
    assert.equal(
      await box.ok(["steer", "Coder", "!say steered", "--wait"]),
      "Delivered to Coder at its next step",
    );
    assert.equal((await lastJson(chat)).replyText, "first\nsteered\nlast");
  });

  await t.step("with --now, which drops the rest of the step and sums the usage", async () => {
    const chat = await working(box, ["Coder", "!spend 1\n!sleep 600\n!say never"]);
    assert.deepEqual(
      await box.json(["steer", "Coder", "!spend 2\n!say instead", "--now", "--wait"]),
      {
        alias: "Coder",
        status: "delivered",
        route: "interrupt",
      },
    );
    const { replyText, usage } = await lastJson(chat);
    assert.deepEqual([replyText, usage.costUsd], ["instead", 3]);
    assert.equal(await box.ok(["chat", "Coder", "nothing is owed"]), "nothing is owed");
  });

  await t.step("a text that the model hasn't got is queued, and outlasts a stop", async () => {
    const chat = await working(box, ["Lead", "!ask Coder !sleep 600"]);
    const said = await box.ok(["steer", "Lead", "!say kept"]);
    assert.match(said, /^Queued for Lead: it will see the text at its next step$/);
    await box.ok(["stop", "Lead"]);
    assert.match((await chat.done).stderr, /ended before it read "!say kept"/);
    assert.equal(await box.ok(["chat", "Lead", "!say next"]), "kept\nnext");
    assert.equal(await box.ok(["chat", "Lead", "!say again"]), "again");
  });

  await t.step("a member that is being checked refuses it", async () => {
    const check = ": > checking; until [ -e pass ]; do sleep 0.05; done";
    const chat = await working(box, ["Coder", "!write a.txt a", "--check", check]);
    await until("the check runs", () => box.exists("checking"));
    assert.match(await box.fails(["steer", "Coder", "x"]), /being checked\nhint: nothing was sent/);
    box.write("pass", "");
    assert.equal((await lastJson(chat)).status, "ok");
  });

  await t.step("texts that race with the end are each answered once, or refused", async () => {
    const chat = await working(box, ["Coder", "!sleep 600"]);
    const names = ["a", "b", "c", "d"];
    const ends = await Promise.all(names.map((n) => box.run(["steer", "Coder", `!say ${n}`])));
    const taken = names.filter((_, index) => ends[index].code === 0);
    const { replyText } = await lastJson(chat);
    // A text that comes just as the model ends gets a further reply, and the earlier one is an event.
    const [{ events }] = (await box.json(["tail", "Coder", "--turns", "1"])).turns;
    const replaced = events.filter(({ type }) => type === "text").map(({ text }) => text);
    assert.deepEqual([...replaced, replyText].join("\n").split("\n").sort(), taken);
  });
});

for (const provider of ["ember", "ash"]) {
  const kind = provider === "ember" ? "live" : "one-shot";
  Deno.test(`a ${kind} provider with no steering gets the text before its member is freed`, async () => {
    await using box = await EmberBox.withTeam({ Coder: provider, Lead: provider });
    let chat = box.start(["chat", "Coder", "hold first", "--json"]);
    const first = await box.got("hold first");
    assert.match(
      await box.ok(["steer", "Coder", "also this"]),
      /^Queued .* as soon as this turn ends/,
    );
    box.gate(true);
    let end = await lastJson(chat);
    assert.deepEqual([end.replyText, end.usage.costUsd, end.usage.inputTokens], [
      "re: also this",
      0.5,
      20,
    ]);
    const second = await box.got("also this");
    assert.match(second.earlier.at(-1), /hold first$/);
    assert.equal(second.pid === first.pid, provider === "ember");

    box.gate(false);
    for (const text of ["hold second", "child deaf"]) {
      chat = box.start(["chat", "Coder", text, "--json"]);
      const { child } = await box.got(text);
      // What a program has printed is lost if it is ended before lmctl has read that.
      await usageIsRecorded(box);
      assert.match(
        await box.ok(["steer", "Coder", `after ${text.length}`, "--now", "--wait"]),
        /^Delivered .* interrupting/,
      );
      end = await lastJson(chat);
      assert.deepEqual([end.replyText, end.usage.costUsd], [`re: after ${text.length}`, 0.5]);
      assert.ok(!child || !isRunning(child));
    }

    // A member steers a teammate, in its own name, but not itself.
    chat = box.start(["chat", "Coder", "hold third", "--json"]);
    const lead = box.start(["chat", "Lead", "hold lead"]);
    const asLead = { env: { LMCTL_TURN: (await box.got("hold lead")).token } };
    await box.got("hold third");
    assert.match(await box.fails(["steer", "Lead", "me"], asLead), /comes from its turn/);
    await box.ok(["steer", "Coder", "from above"], asLead);
    box.gate(true);
    await Promise.all([chat.done, lead.done]);
    assert.match((await box.got("from above")).text, /Lead adds to this turn:\nfrom above$/);
  });
}

Deno.test("steering reaches a task by its id, or by its member", async () => {
  await using box = await Sandbox.seeded("_MEMBER_ alias=Coder provider=mock\n");
  for (const args of [["init"], ["add", "."], ["commit", "-m", "Start"]]) await box.git(args);
  await box.ok(["task", "add", "Write\n!sleep 600\n!sleep 600", "--id", "t1", "--for", "Coder"]);
  const run = box.start(["task", "run"]);
  const first = await until("the task can be steered", async () => {
    const steered = await box.json(["steer", "Coder", "!write one.txt 1", "--wait"]);
    return steered.status === "delivered" && steered;
  });
  assert.equal(first.alias, "Coder/t1");
  await box.ok(["steer", "t1", "!write two.txt 2"]);
  assert.equal((await run.done).code, 0, run.stderr);
  assert.equal(
    await box.git(["diff", "--name-only", "HEAD", "lmctl/team/landed"]),
    "one.txt\ntwo.txt",
  );
});
