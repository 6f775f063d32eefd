import assert from "node:assert/strict";
import { Sandbox, until } from "../../support/sandbox.ts";
import { byShell, StandIn } from "../../support/stand_in.ts";
import { EmberBox, lastJson, openAsk } from "./support.ts";

Deno.test("with --ask, a call beyond the grant waits for a person", async (t) => {
  await using box = await Sandbox.seeded();
  const chat = (member: string, text: string, ...flags: string[]) =>
    box.start(["chat", member, text, "--json", "--ask", ...flags]);
  const nothingOpen = async () => assert.deepEqual(await box.json(["asks"]), { asks: [] });

  await t.step("without it, the call is denied at once", async () => {
    assert.match(await box.ok(["chat", "Coder", "!run make"]), /^denied/);
  });

  await t.step("one is approved, one denied, and one approved for good", async () => {
    const script = "!run make one\n!run make two\n!run make three\n!run make three";
    const running = chat("Coder", script, "--notify", "cat >> told");
    const one = await openAsk(box, "make one");
    assert.deepEqual([one.kind, one.member, one.text], ["approval", "Coder", "make one"]);
    assert.ok(Date.parse(one.until) - Date.parse(one.since) > 59 * 60_000);
    assert.match(await box.fails(["answer", one.id, "yes"]), /is an approval/);
    await box.ok(["approve", one.id]);
    assert.match(await box.fails(["deny", one.id]), /is closed: approved/);
    await box.ok(["deny", (await openAsk(box, "make two")).id, "not that"]);
    const three = await openAsk(box, "make three");
    // What else the line has gained meanwhile isn't confirmed with it.
    box.edit("team.lmctl", "alias=Coder", "alias=Coder unconfined=curl");
    await box.ok(["approve", three.id, "--always"]);
    assert.match(
      (await lastJson(running)).replyText,
      /^ran make one\ndenied: .*\(not that\)\nran make three\nran make three$/,
    );
    assert.match(running.stderr, new RegExp(`${one.id} Coder needs approval for:\n +make one\n`));
    const told = box.read("told").trim().split("\n").map((line) => JSON.parse(line));
    assert.equal(told.filter(({ event }) => event === "asked").length, 3);
    assert.match(
      await box.fails(["chat", "Coder", "hi"]),
      /more than was confirmed: unconfined="curl"/,
    );
    box.edit("team.lmctl", "curl,", "");
    assert.equal(await box.ok(["chat", "Coder", "!run make three"]), "ran make three");
  });

  await t.step("what unconfined= can't hold is approved only once, and shown exactly", async () => {
    const before = box.read("team.lmctl");
    const running = chat(
      "Lead",
      "!ask Coder !run a, b\x1b[2K\u202ec\n!write ../out x\n!ask Reviewer !run ls",
    );
    for (
      const [text, why] of [
        ["a, b\\x1b[2K\\u{202e}c", /single plain commands/],
        [`write ${box.root}/out`, /only commands/],
        ["ls", /access=read/],
      ] as const
    ) {
      const ask = await openAsk(box, text);
      assert.equal(ask.text, text);
      assert.match(await box.fails(["approve", ask.id, "--always"]), why);
      await box.ok(["approve", ask.id]);
    }
    assert.equal((await lastJson(running)).status, "ok");
    assert.deepEqual([box.read("team.lmctl"), box.read("../out")], [before, "x\n"]);
  });

  await t.step("when the time is up it is denied, and the wait was no silence", async () => {
    const end = await lastJson(chat("Coder", "!write ../late x", "2s", "--idle-timeout", "1s"));
    assert.match(end.replyText, /^denied: .*Nobody approved this in time/);
    assert.ok(!box.exists("../late"));
    await nothingOpen();
  });

  await t.step("the approval of a stopped or dead turn closes", async () => {
    for (const text of ["stopped", "killed"]) {
      const running = chat("Coder", `!write ../${text} x`);
      const { id } = await openAsk(box, text);
      if (text === "stopped") await box.ok(["stop", "Coder"]);
      else await running.end("SIGKILL");
      await nothingOpen();
      assert.match(await box.fails(["approve", id]), /is closed/);
      assert.ok(!box.exists(`../${text}`));
    }
    assert.match(await box.fails(["approve", "ask_999"]), /no request "ask_999"/);
  });
});

Deno.test("a member asks a question, and gets the answer once, now or later", async (t) => {
  await using box = await EmberBox.withTeam({ Coder: "ember" });
  let turns = 0;
  /** Runs `work` while a turn is held, with the options that make a command the member's. */
  const during = async (flags: string[], work) => {
    const text = `hold ${++turns}`;
    const chat = box.start(["chat", "Coder", text, ...flags]);
    const got = await box.got(text);
    await work({ env: { LMCTL_TURN: got.token } });
    box.gate(true);
    assert.equal((await chat.done).code, 0, chat.stderr);
    box.gate(false);
    return got.text;
  };

  await t.step("with --ask it waits, and only a person can answer", async () => {
    await during(["--ask"], async (asMember) => {
      const asking = box.start(["ask", "Which one?", "--choices", "red, blue"], asMember);
      const { id, kind, choices, waiting } = await openAsk(box, "Which one?");
      assert.deepEqual([kind, choices, waiting], ["question", ["red", "blue"], true]);
      assert.match(await box.ok(["asks"]), /Coder asks:\n +Which one\?\n +Choices: red, blue\n/);
      for (const args of [["answer", id, "red"], ["approve", id], ["deny", id]]) {
        assert.equal((await box.json(args, asMember)).errorKind, "access_denied");
      }
      assert.equal(
        (await box.json(["chat", "Coder", "x", "--ask"], asMember)).errorKind,
        "access_denied",
      );
      const answers = await Promise.all(["red", "blue"].map((a) => box.run(["answer", id, a])));
      assert.deepEqual(answers.map(({ code }) => code).sort(), [0, 1]);
      assert.equal((await asking.done).stdout, answers[0].code === 0 ? "red\n" : "blue\n");
    });
    assert.match(await box.fails(["ask", "Me?"]), /Only a member can ask/);
  });

  await t.step("otherwise the question stays open", async () => {
    const prompt = await during([], async (asMember) => {
      assert.match(await box.ok(["ask", "Unattended?"], asMember), /^Nobody is there/);
    });
    assert.doesNotMatch(prompt, /answered/);
    await during(["--ask", "1s"], async (asMember) => {
      assert.match(await box.ok(["ask", "Slow?"], asMember), /no answer/);
    });
    await during(["--ask"], async (asMember) => {
      const asking = box.start(["ask", "Cut off?"], asMember);
      await openAsk(box, "Cut off?");
      await asking.end("SIGKILL");
      await until("it no longer waits", async () => !(await openAsk(box, "Cut off?")).waiting);
    });
  });

  await t.step("a check can't answer", async () => {
    const { id } = await openAsk(box, "Slow?");
    await box.run([
      "chat",
      "Coder",
      "work",
      "--rounds",
      "1",
      "--check",
      `lmctl answer ${id} mine 2>refused`,
    ]);
    assert.match(box.read("refused"), /From a check/);
  });

  await t.step("late answers come with the next turn that succeeds", async () => {
    const { asks } = await box.json(["asks"]);
    assert.deepEqual(asks.map(({ text }) => text), ["Unattended?", "Slow?", "Cut off?"]);
    for (const { id } of asks) {
      assert.match(await box.ok(["answer", id, `late for ${id}`]), /with its next turn/);
    }
    await box.fails(["chat", "Coder", "please fail"]);
    for (const text of ["carry on", "once more"]) await box.ok(["chat", "Coder", text]);
    const told = async (text: string) => (await box.got(text)).text.match(/late for \w+/g) ?? [];
    assert.deepEqual(await told("carry on"), asks.map(({ id }) => `late for ${id}`));
    assert.deepEqual(await told("once more"), []);
  });
});

Deno.test("a reviewer's call beyond its access is denied without asking", async () => {
  await using box = await Sandbox.seeded();
  const text = "!write s.txt s\n!say VERDICT: approve";
  const { code, stderr } = await box.run([
    "chat",
    "Lead",
    text,
    "--review",
    "Coder",
    "--ask",
    "1s",
  ]);
  assert.equal(code, 0, stderr);
  assert.match(stderr, /Coder was denied \(access=read\)/);
  assert.doesNotMatch(stderr, /approval/);
});

Deno.test("an answer comes with the next turn if lmctl is killed before the model has read it", async () => {
  await using box = await StandIn.seeded();
  const ask = byShell("ask", "Which way?");
  const nextPrompt =
    async () => (await box.ok(["chat", "Lead", "go on", "--wait"]), box.cli.calls().at(-1).prompt);
  const killed = box.start(["chat", "Lead", `${ask}\n%hold answered`, "--ask"]);
  await box.ok(["answer", (await openAsk(box, "Which way?")).id, "to the left"]);
  await box.cli.reached("answered");
  await killed.end("SIGKILL");
  assert.match(await nextPrompt(), /to the left/);

  const whole = box.start(["chat", "Lead", ask, "--ask"]);
  await box.ok(["answer", (await openAsk(box, "Which way?")).id, "to the right"]);
  assert.match((await whole.done).stdout, /to the right/);
  assert.doesNotMatch(await nextPrompt(), /to the (left|right)/);
});
