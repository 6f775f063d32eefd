import assert from "node:assert/strict";
import { Sandbox, TEAM, until } from "../support/sandbox.ts";
import { byMcp, byShell, STAND_IN_TEAM, StandIn } from "../support/stand_in.ts";

Deno.test("the shell and MCP give the same answer, and the receiver is told who asks", async () => {
  await using box = await StandIn.seeded();
  const text = "first line\n  second line";
  const heard = `[lmctl] Message from Lead:\n${text}`;
  const shell = JSON.parse(await box.ok(["chat", "Lead", byShell("chat", "mock", text)]));
  assert.deepEqual([shell.code, shell.stdout], [0, `${heard}\n`]);
  const [tool] = JSON.parse(
    await box.ok(["chat", "Lead", byMcp(["chat", { member: "mock", text }])]),
  );
  assert.deepEqual(tool, { content: [{ type: "text", text: heard }], isError: false });
});

Deno.test("a failed call is a failure on both routes", async () => {
  await using box = await StandIn.seeded();
  const shell = JSON.parse(
    await box.ok(["chat", "Lead", byShell("chat", "Mock", "!fail auth_required")]),
  );
  assert.deepEqual([shell.code, shell.stdout], [1, ""]);
  assert.match(shell.stderr, /auth_required/);
  const [tool] = JSON.parse(
    await box.ok(["chat", "Lead", byMcp(["chat", { member: "Mok", text: "hi" }])]),
  );
  assert.equal(tool.isError, true);
  assert.match(tool.content[0].text, /its members are Lead, Coder, Mock/);
});

Deno.test("a teammate runs in its own folder with the operator's environment, whatever its caller's is", async () => {
  await using box = await StandIn.seeded(STAND_IN_TEAM, {
    OPERATOR_KEY: "only the operator has this",
  });
  box.write("sub/.keep", "");
  box.edit("team.lmctl", /(alias=Coder.*sessiondir=)\S+/, "$1sub");
  await box.ok([
    "chat",
    "Lead",
    `%shell ${
      JSON.stringify([
        `cd:${box.home}`,
        "env",
        "-u",
        "OPERATOR_KEY",
        "lmctl",
        "chat",
        "Coder",
        "hi",
      ])
    }`,
  ], {});
  const [lead, coder] = box.cli.calls();
  assert.deepEqual([coder.cwd, coder.env.PWD], [box.path("sub"), box.path("sub")]);
  assert.equal(coder.env.OPERATOR_KEY, "only the operator has this");
  assert.notEqual(coder.env.LMCTL_TURN, lead.env.LMCTL_TURN);
});

Deno.test("a member finds lmctl on its PATH even if the operator's has none, and needs no LMCTL_HOME", async () => {
  await using box = await StandIn.seeded();
  Deno.renameSync(`${box.bin}/lmctl`, box.path("moved"));
  const line = `%shell ${
    JSON.stringify(["env", "LMCTL_HOME=/dev/null/none", "lmctl", "chat", "Mock", "!say found"])
  }`;
  const { stdout } = await box.spawn(box.path("moved"), ["chat", "Lead", line]).done;
  assert.equal(JSON.parse(stdout).stdout, "found\n");
});

Deno.test("a member's --prompt-file is read from its own folder", async () => {
  await using box = await StandIn.seeded();
  box.write("sub/task.txt", "!say from the file");
  const line = `%shell ${
    JSON.stringify(["cd:sub", "lmctl", "chat", "Mock", "--prompt-file", "task.txt"])
  }`;
  assert.equal(JSON.parse(await box.ok(["chat", "Lead", line])).stdout, "from the file\n");
});

Deno.test("calls to different members run in parallel", async () => {
  await using box = await StandIn.seeded(`${STAND_IN_TEAM}_MEMBER_ alias=Tester provider=claude\n`);
  const calls = byMcp(["chat", { member: "Coder", text: "%hold a\n%say A" }], ["chat", {
    member: "Tester",
    text: "%hold b\n%say B",
  }]);
  const chat = box.start(["chat", "Lead", calls]);
  await Promise.all([box.cli.reached("a"), box.cli.reached("b")]);
  assert.deepEqual((await box.json(["health", "Lead"])).members[0].waitingFor.sort(), [
    "Coder",
    "Tester",
  ]);
  box.cli.open("a");
  box.cli.open("b");
  assert.match((await chat.done).stdout, /"text":"A".*"text":"B"/);
});

Deno.test("any team can be called, and a cycle fails at once with its chain", async () => {
  await using box = new Sandbox();
  await box.seed("a.lmctl", TEAM);
  await box.seed("b.lmctl", TEAM);
  assert.equal(
    await box.ok(["chat", "a.lmctl:Lead", "!ask b.lmctl:Coder hi"]),
    `[lmctl] Message from ${box.path("a.lmctl")}:Lead:\nhi`,
  );
  assert.match(
    await box.ok(["chat", "a.lmctl:Lead", "!ask b.lmctl:Coder !ask a.lmctl:Lead hi"]),
    /: cross-team cycle detected \(a\.lmctl:Lead → b\.lmctl:Coder → a\.lmctl:Lead\)/,
  );
  assert.match(
    await box.ok(["chat", "b.lmctl:Lead", "!ask Coder !ask lead hi"]),
    /: cycle detected \(b\.lmctl:Lead → b\.lmctl:Coder → b\.lmctl:Lead\)/,
  );
  assert.equal(
    await box.ok(["chat", "a.lmctl:Lead", "!ask Coder !ask Reviewer !turns\n!ask Reviewer !turns"]),
    "2\n3",
  );
});

Deno.test("a chain stops at max_call_depth", async () => {
  const aliases = [..."ABCDEFGHI"];
  await using box = await Sandbox.seeded(
    aliases.map((alias) => `_MEMBER_ alias=${alias} provider=mock\n`).join(""),
  );
  const chain = (length: number) =>
    `${aliases.slice(1, length).map((alias) => `!ask ${alias} `).join("")}!say deep`;
  assert.equal(await box.ok(["chat", "A", chain(8)]), "deep");
  assert.match(await box.ok(["chat", "A", chain(9)]), /max_call_depth \(8\)/);
  assert.match(
    await box.ok(["chat", "A", chain(3)], { env: { LMCTL_MAX_CALL_DEPTH: "2" } }),
    /max_call_depth \(2\)/,
  );
});

Deno.test("when a caller gives up, the teammate finishes once, and the operator's chat stays until then", async () => {
  await using box = await StandIn.seeded();
  const chat = await box.cli.occupy("Lead");
  const asLead = { env: { LMCTL_TURN: box.cli.calls()[0].env.LMCTL_TURN } };
  const call = box.start(["chat", "Coder", "%hold work\n%say paid for"], asLead);
  const [, id] = await until(
    "the caller is told how to get the reply",
    () => call.stderr.match(/lmctl mail read (msg_\d+) --wait/),
  );
  await box.cli.reached("work");
  await call.end("SIGKILL");
  box.cli.open("Lead");
  await until("it says why it stays", () => /waiting for Coder to finish/.test(chat.stderr));
  assert.ok(!chat.exited);
  box.cli.open("work");
  assert.equal((await chat.done).code, 0);
  assert.equal(await box.ok(["mail", "read", id]), "paid for");
  assert.equal(box.cli.calls().length, 2);

  await box.ok(["chat", "Lead", "next"]);
  assert.match(
    box.cli.calls()[2].prompt,
    new RegExp(`^\\[lmctl\\] Your message ${id} to Coder .*\npaid for\n\n.*\nnext$`),
  );
  await box.ok(["chat", "Lead", "and next"]);
  assert.equal(box.cli.calls()[3].prompt, "and next");
});

Deno.test("a reply that was collected, or that arrived, is not told again", async () => {
  await using box = await StandIn.seeded();
  const lines = [
    byShell("chat", "Mock", "!say direct"),
    byShell("chat", "Mock", "--detach", "!say later"),
    byMcp(["mail_read", { wait: true }]),
  ];
  assert.match(
    await box.ok(["chat", "Lead", lines.join("\n")]),
    /"stdout":"msg_\d+\\n"[^]*"text":"later"/,
  );
  await box.ok(["chat", "Lead", "next"]);
  assert.equal(box.cli.calls()[1].prompt, "next");
});

Deno.test("a caller that crashes doesn't cancel its calls", async () => {
  await using box = await StandIn.seeded();
  const chat = box.start([
    "chat",
    "Lead",
    `${byShell("chat", "Coder", "--detach", "%hold work\n%say kept")}\n%crash`,
  ]);
  await until("it says why it stays", () => /waiting for Coder/.test(chat.stderr));
  box.cli.open("work");
  assert.equal((await chat.done).code, 1);
  assert.equal(await box.ok(["mail", "read", "msg_5"]), "kept");
});

Deno.test("a long call by shell shows a heartbeat", async () => {
  await using box = await StandIn.seeded(STAND_IN_TEAM, { LMCTL_HEARTBEAT_SECONDS: "0.1" });
  const { stdout, stderr } = JSON.parse(
    await box.ok(["chat", "Lead", byShell("chat", "Mock", "!sleep 0.5\n!say done")]),
  );
  assert.equal(stdout, "done\n");
  assert.match(stderr, /still working/);
});

Deno.test("a turn's token outranks LMCTL_SELF_SESSIONID, and ends with the turn", async () => {
  await using box = await StandIn.seeded();
  const posing = `%shell ${
    JSON.stringify([
      "env",
      `LMCTL_SELF_SESSIONID=${box.sessionOf("Coder")}`,
      "lmctl",
      "chat",
      "Mock",
      "hi",
    ])
  }`;
  const chat = box.start(["chat", "Mock", `!ask Lead %say first\n!ask Coder %hold work`]);
  await box.cli.reached("work");
  const [ended, live] = box.cli.calls().map(({ env }) => env.LMCTL_TURN);
  await box.ok(["health"], { env: { LMCTL_TURN: live } });
  for (const LMCTL_TURN of [ended, `${live}0`, "nonsense"]) {
    assert.match(await box.fails(["health"], { env: { LMCTL_TURN } }), /Cannot reach the turn/);
  }
  box.cli.open("work");
  await chat.done;
  assert.match(JSON.parse(await box.ok(["chat", "Lead", posing])).stdout, /Message from Lead:/);
});

Deno.test("outside a turn, LMCTL_SELF_SESSIONID names the sender", async () => {
  await using box = await Sandbox.seeded();
  assert.equal(
    await box.ok(["chat", "Coder", "hi"], {
      env: { LMCTL_SELF_SESSIONID: box.sessionOf("Lead")! },
    }),
    "[lmctl] Message from Lead:\nhi",
  );
  assert.equal(
    await box.ok(["chat", "Coder", "hi"], { env: { LMCTL_SELF_SESSIONID: "nobody's" } }),
    "hi",
  );
});
