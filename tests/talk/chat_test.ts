import assert from "node:assert/strict";
import { Sandbox, TEAM } from "../support/sandbox.ts";
import { STAND_IN_TEAM, StandIn } from "../support/stand_in.ts";

Deno.test("a member is addressed in any of its forms, in any letter case", async () => {
  await using box = await Sandbox.seeded();
  const forms = [["team.lmctl:coder"], ["team.lmctl", "CODER"], ["Coder"], [":Coder"], [
    "",
    "Coder",
  ], ["TEAM.lmctl:Coder"]];
  for (const [i, form] of forms.entries()) {
    assert.equal(await box.ok(["prompt", ...form, "!turns"]), String(i + 2));
  }
});

Deno.test("a bare alias needs the folder's only teamfile, which may be named just .lmctl", async () => {
  await using box = new Sandbox();
  assert.match(await box.fails(["chat", "Lead", "hi"]), /no teamfile in/);
  await box.seed(".lmctl", TEAM);
  assert.equal(await box.ok(["chat", "Lead", "hi"]), "hi");
  box.write("other.lmctl", TEAM);
  assert.match(
    await box.fails(["chat", "Lead", "hi"]),
    /several teamfiles here: \.lmctl, other\.lmctl/,
  );
});

Deno.test("a mistyped member is an error that lists the real ones, and nothing is stored", async () => {
  await using box = await Sandbox.seeded();
  const before = await box.json(["mail", "sent"]);
  assert.match(
    await box.fails(["chat", "Codr", "hi"]),
    /no member "Codr": its members are Lead, Coder, Reviewer\nhint: did you mean "Coder"/,
  );
  assert.deepEqual(await box.json(["mail", "sent"]), before);
});

Deno.test("a member with no session gets the seed command", async () => {
  await using box = new Sandbox();
  box.write("my team.lmctl", TEAM);
  assert.match(await box.fails(["chat", "Lead", "hi"]), /run `lmctl seed 'my team.lmctl'`/);
  assert.equal((await box.json(["chat", "Lead", "hi"])).errorKind, "not_seeded");
});

Deno.test("--json gives an accepted line and an ok line, and mail read gives the reply again", async () => {
  await using box = await StandIn.seeded();
  const lines = (await box.ok(["chat", "Lead", "%say done\n%cost 0.25", "--json"])).split("\n").map(
    (l) => JSON.parse(l),
  );
  const usage = {
    inputTokens: 100,
    outputTokens: 10,
    cacheReadTokens: null,
    cacheWriteTokens: null,
    costUsd: 0.25,
    costEstimated: false,
  };
  assert.deepEqual(lines, [
    { status: "accepted", message_id: "msg_4" },
    {
      status: "ok",
      message_id: "msg_4",
      replyText: "done",
      model: "claude-opus-5",
      usage,
      totalCostUsd: 0.25,
      denied: [],
    },
  ]);
  assert.equal(await box.ok(["mail", "read", "msg_4"]), "done");
  assert.deepEqual(await box.json(["mail", "read", "4"]), lines[1]);
  assert.match(await box.fails(["mail", "read", "99"]), /no message msg_99/);
});

Deno.test("each kind of failure is reported by its name, with a next step", async () => {
  await using box = await Sandbox.seeded();
  for (
    const kind of [
      "auth_required",
      "upstream_throttled",
      "model_unavailable",
      "session_not_found",
      "provider_error",
    ]
  ) {
    const { status, errorKind, message, message_id } = await box.json([
      "chat",
      "Lead",
      `!fail ${kind}`,
    ]);
    assert.deepEqual([status, errorKind], ["error", kind]);
    assert.match(message, /; \S/);
    assert.equal((await box.json(["mail", "read", message_id])).errorKind, kind);
  }
});

Deno.test("text that looks like a flag or a command arrives as text", async () => {
  await using box = await StandIn.seeded();
  for (
    const args of [["--", "--json"], ["--version"], ["- [ ] fix"], ["---"], ["/clear"], ["@file"], [
      "$(touch x) `y` 'z",
    ]]
  ) {
    await box.ok(["chat", "Lead", ...args]);
    const { prompt, args: argv } = box.cli.calls().at(-1)!;
    assert.equal(prompt.replace(/^ \//, "/"), args.at(-1));
    assert.ok(!argv.includes(args.at(-1)!));
  }
});

Deno.test("a prompt of 8 MiB arrives unchanged, and one byte more is refused", async () => {
  await using box = await StandIn.seeded();
  const start = "é😀\r\n\t\u0000\uffff0\uffff\u0000\u001b[0m\n".repeat(1000);
  const text = start + "x".repeat(8 * 1024 * 1024 - new TextEncoder().encode(start).length);
  await box.ok(["chat", "Lead", "--prompt-file", box.write("big.txt", text)]);
  assert.ok(box.cli.calls()[0].prompt === text);
  assert.match(
    await box.fails(["chat", "Lead", "--prompt-file", "-"], { stdin: `${text}x`, keepStdin: true }),
    /limit of 8 MiB/,
  );
  assert.equal(box.cli.calls().length, 1);
});

Deno.test("a prompt that is empty, missing or not UTF-8 is refused by its cause", async () => {
  await using box = await Sandbox.seeded();
  assert.match(await box.fails(["chat", "Lead", " \n"], { code: 2 }), /empty/);
  assert.match(
    await box.fails(["chat", "Lead", "--prompt-file", "nope.txt"]),
    /Cannot read nope\.txt: No such file/,
  );
  box.write("latin1.txt", new Uint8Array([0x63, 0x61, 0x66, 0xe9]));
  assert.match(await box.fails(["chat", "Lead", "--prompt-file", "latin1.txt"]), /isn't UTF-8/);
  assert.equal(
    await box.ok(["chat", "Lead", "--prompt-file", "-"], { stdin: "\uFEFF!say piped\r\n" }),
    "piped",
  );
});

Deno.test("a turn finishes while lmctl's input stays open", async () => {
  await using box = await StandIn.seeded();
  assert.equal(await box.ok(["chat", "Lead", "%say done"], { keepStdin: true }), "done");
});

Deno.test("banners and unknown events stay out of the reply", async () => {
  await using box = await StandIn.seeded();
  assert.equal(await box.ok(["chat", "Lead", "%noise\n%say the answer"]), "the answer");
});

Deno.test("a crash is an error that keeps the session, and the next chat resumes it", async () => {
  await using box = await StandIn.seeded();
  const before = box.read("team.lmctl");
  assert.match(
    await box.fails(["chat", "Lead", "%crash out of memory"]),
    /provider_error.*out of memory/,
  );
  assert.equal(box.read("team.lmctl"), before);
  await box.ok(["chat", "Lead", "again"]);
  assert.equal(box.cli.calls()[1].session, box.sessionOf("Lead"));
});

Deno.test("exit code 0 with no result is no success", async () => {
  await using box = await StandIn.seeded();
  assert.equal((await box.json(["chat", "Lead", "%quit"])).errorKind, "provider_error");
});

Deno.test("a provider that silently starts an empty session gives session_not_found", async () => {
  await using box = await StandIn.seeded();
  const before = box.read("team.lmctl");
  const { errorKind, message } = await box.json(["chat", "Lead", "%forget\n%say who are you?"]);
  assert.equal(errorKind, "session_not_found");
  assert.match(message, /lmctl refresh team\.lmctl:Lead/);
  assert.equal(box.read("team.lmctl"), before);
});

Deno.test("retries and denied tools are reported", async () => {
  await using box = await StandIn.seeded(
    STAND_IN_TEAM.replace("provider=mock", "provider=mock access=read"),
  );
  const retry =
    '%print {"type":"system","subtype":"api_retry","attempt":2,"error":"overloaded","error_status":529}';
  assert.match(
    (await box.run(["chat", "Lead", retry])).stderr,
    /Lead is retrying: overloaded \(HTTP 529\), attempt 2/,
  );
  const { stdout, stderr } = await box.run(["chat", "Mock", "!write a.txt no", "--json"]);
  assert.match(stderr, /warning: Mock was denied \(access=read\): write a\.txt/);
  assert.deepEqual(JSON.parse(stdout.split("\n")[1]).denied, ["write a.txt"]);
});

Deno.test("another agent's markers are dropped, and other variables pass through", async () => {
  await using box = await StandIn.seeded();
  await box.ok(["chat", "Lead", "hi"], {
    env: { CLAUDECODE: "1", MY_SETTING: "kept", LD_LIBRARY_PATH: "/opt/cuda" },
  });
  const { env } = box.cli.calls()[0];
  assert.equal(env.LD_LIBRARY_PATH, undefined);
  assert.deepEqual([env.CLAUDECODE, env.MY_SETTING, env.LMCTL_SELF_SESSIONID], [
    undefined,
    "kept",
    box.sessionOf("Lead"),
  ]);
});

Deno.test("no secret reaches argv, an error message or the disk", async () => {
  const key = "sk-dummy-0123456789abcdef";
  await using box = await StandIn.seeded(STAND_IN_TEAM, { ANTHROPIC_API_KEY: key });
  box.cli.script(`%crash bad key ${key}`);
  assert.match(await box.fails(["chat", "Lead", "hi"]), /bad key \[ANTHROPIC_API_KEY\]/);
  const [{ args, env }] = box.cli.calls();
  const secrets = [key, env.LMCTL_TURN.split("/")[1]];
  const texts = (dir: string): string[] =>
    [...Deno.readDirSync(dir)].flatMap((e) =>
      e.isDirectory ? texts(`${dir}/${e.name}`) : box.read(`${dir}/${e.name}`)
    );
  for (const text of [args.join(" "), ...texts(box.lmctlHome)]) {
    assert.ok(!secrets.some((secret) => text.includes(secret)));
  }
  assert.equal(Deno.statSync(box.lmctlHome).mode! & 0o777, 0o700);
  assert.equal(Deno.statSync(`${box.lmctlHome}/teams.db`).mode! & 0o777, 0o600);
});

Deno.test("a new home and its store are closed to other users", async () => {
  await using box = new Sandbox();
  box.write("team.lmctl", "_MEMBER_ alias=Lead provider=mock\n");
  await box.ok(["seed"]);
  assert.equal(Deno.statSync(box.lmctlHome).mode! & 0o777, 0o700);
  assert.equal(Deno.statSync(`${box.lmctlHome}/teams.db`).mode! & 0o777, 0o600);
});

Deno.test("a member whose folder is missing or whose line is broken doesn't run, but its teammates do", async () => {
  await using box = await Sandbox.seeded();
  box.edit("team.lmctl", /(alias=Coder.*sessiondir=\S+)/, "$1/gone");
  box.edit("team.lmctl", "access=read", "access=reed");
  assert.match(await box.fails(["chat", "Coder", "hi"]), /sessiondir doesn't exist: .*gone/);
  assert.match(await box.fails(["chat", "Reviewer", "hi"]), /Reviewer's line has an error/);
  assert.equal(await box.ok(["chat", "Lead", "!say fine"]), "fine");
});

Deno.test("--detach returns an id at once, and the turn goes on without its caller", async () => {
  await using box = await StandIn.seeded();
  const id = await box.ok(["chat", "Lead", "--detach", "--prompt-file", "-"], {
    stdin: "%hold work\n%say finished",
  });
  await box.cli.reached("work");
  assert.match(await box.fails(["mail", "read", id]), /no reply yet: it is in flight/);
  assert.match(await box.fails(["chat", "Lead", "--detach", "x"]), /busy/);
  const second = await box.ok(["chat", "Lead", "--detach", "--wait", "%say second"]);
  const reading = box.start(["mail", "read", id, "--wait"]);
  box.cli.open("work");
  assert.equal((await reading.done).stdout, "finished\n");
  assert.equal(await box.ok(["mail", "read", "--wait", second]), "second");
});

Deno.test("--detach says so if lmctl isn't on PATH, or is another program", async () => {
  await using box = await Sandbox.seeded();
  const [bin, moved] = [`${box.bin}/lmctl`, box.path("moved")];
  Deno.renameSync(bin, moved);
  const detach = () => box.spawn(moved, ["chat", "Lead", "hi", "--detach"]).done;
  assert.match((await detach()).stderr, /--detach starts `lmctl`, which is not on PATH/);
  box.program("lmctl", ["sleep", "0", "--"]);
  assert.match((await detach()).stderr, /is not this lmctl/);
});
