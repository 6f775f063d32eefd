import assert from "node:assert/strict";
import { denoArguments } from "../../team/base/platform/deno_arguments.ts";
import { COMMANDS } from "../../cli/commands.ts";
import { groupHelp } from "../../cli/help.ts";
import { render } from "../../cli/output/text.ts";
import { parseDuration } from "../../team/time.ts";
import { ROOT, Sandbox, until } from "../support/sandbox.ts";
import { StandIn } from "../support/stand_in.ts";

Deno.test("every command has help with an example, within 80 columns, and leaves no trace", async () => {
  await using box = new Sandbox();
  const overview = await box.ok(["--help"]);
  for (const { name } of COMMANDS.filter(({ summary }) => summary)) {
    const help = await box.ok([...name.split(" "), "--help"]);
    assert.match(help, /Usage: lmctl [^]*\nExamples?\n {2}.*lmctl /, name);
    assert.deepEqual(help.split("\n").filter((line) => line.length > 80), [], name);
    const [word, verb] = name.split(" ");
    assert.match(overview, new RegExp(`( {2}|, )(${name}( {2}|,|$)|${word} …)`, "m"));
    if (verb) assert.match(render(groupHelp(word).flat(), false), new RegExp(` {2}${name} `));
  }
  assert.deepEqual(overview.split("\n").filter((line) => line.length > 80), []);
  assert.ok(overview.split("\n").length <= 40, "the overview fits a screen");
  assert.match(await box.ok(["--version"]), /^lmctl \d+\.\d+\.\d+$/);
  assert.equal(await box.ok(["help", "chat"]), await box.ok(["chat", "-h"]));
  assert.ok(!box.exists(box.lmctlHome));
});

Deno.test("wrong usage exits 2, with a did you mean", async () => {
  await using box = new Sandbox();
  const cases: [string[], RegExp][] = [
    [["caht"], /did you mean "chat"/],
    [["mail", "raed"], /did you mean "mail read"/],
    [["mail"], /use one of read, pending/],
    [["chat", "Lead", "hi", "--jsno"], /did you mean --json/],
    [["chat", "Lead", "--wiat"], /did you mean --wait/],
    [["team", "send", "hi", "--to", "a", "--to", "b"], /--to is given twice/],
    [["o"], /did you mean "o flow"/],
    [["chat", "Lead"], /no text to send/],
    [["chat", "Lead", "fix", "the", "bug"], /quote any that has spaces/],
    [["chat", "Lead", "hi", "--timeout", "soon"], /--timeout is "soon", but must be a duration/],
    [["chat", "Lead", "hi", "--budget", "-1"], /--budget is "-1"/],
    [["chat", "Lead", "hi", "--budget", "--json"], /--budget needs USD/],
    [["chat", "Lead", "hi", "--json=no"], /takes no value/],
    [["cost", "--by", "week"], /one of member, model, day/],
  ];
  for (const [args, says] of cases) assert.match(await box.fails(args, { code: 2 }), says);
});

Deno.test("durations are read as people type them", () => {
  const typed = [
    "90",
    "500ms",
    "1.5h",
    "1h30m",
    "7 days",
    "10MIN",
    "2w",
    "",
    "m",
    "5 months",
    "-3s",
    "1,5h",
  ];
  assert.deepEqual(typed.map(parseDuration), [
    90e3,
    500,
    5400e3,
    5400e3,
    604_800e3,
    600e3,
    1_209_600e3,
    ...Array(5).fill(undefined),
  ]);
});

Deno.test("an agent's control characters never go out raw, and --json keeps them exact", async () => {
  await using box = await Sandbox.seeded();
  const text = "a\x1b]0;title\x07b\x9b2Jc\rd\te\r\nf";
  assert.equal(
    await box.ok(["chat", "Lead", text]),
    "a\\u001b]0;title\\u0007b\\u009b2Jc\\u000dd\te\r\nf",
  );
  assert.equal((await box.json(["chat", "Lead", text])).replyText, text);
  for (
    const args of [["tail", "Lead"], ["mail", "sent"], ["mail", "history", "4"], [
      "tail",
      "Lead",
      "--json",
    ]]
  ) {
    const shown = await box.ok(args);
    assert.deepEqual(["\x1b", "\x07", "\x9b"].filter((char) => shown.includes(char)), []);
  }
});

Deno.test("a closed pipe ends output quietly, and the turn still counts", async () => {
  await using box = await Sandbox.seeded();
  for (
    const args of [["chat", "Lead", "!say unseen", "--json"], ["tail", "Lead", "--watch"], [
      "--help",
    ]]
  ) {
    const { code, stderr } = await box.run(args, { closeStdout: true });
    assert.deepEqual([code, stderr], [0, ""]);
  }
  assert.equal(await box.ok(["mail", "read", "4"]), "unseen");
});

Deno.test("on a terminal, chat shows the call tree live, in colour unless NO_COLOR is set", async () => {
  await using box = await StandIn.seeded();
  const live = async (gate: string, env: Record<string, string>) => {
    const command = `lmctl chat Mock '!ask Coder %hold ${gate}'`;
    const args = Deno.build.os === "darwin"
      ? ["-q", "/dev/null", "sh", "-c", command]
      : ["-qec", command, "/dev/null"];
    const chat = box.spawn(`${box.bin}/script`, args, {
      env: { TERM: "xterm", SHELL: `${box.bin}/sh`, ...env },
      keepStdin: true,
    });
    await until("the tree shows", () => /Mock.*chat Coder.*\r\n {2}.*Coder/.test(chat.stdout));
    box.cli.open(gate);
    return (await chat.done).stdout;
  };
  box.link("script");
  assert.ok((await live("first", {})).includes("\x1b[36m"));
  const plain = await live("second", { NO_COLOR: "1" });
  assert.ok(!plain.includes("\x1b[36m") && plain.endsWith("\x1b[Jok\r\n"));
});

Deno.test("mail that is received into a closed output stays unread, however lmctl is started", async () => {
  await using box = new Sandbox();
  box.program("bare", [Deno.execPath(), ...denoArguments(`${ROOT}/cli/main.ts`)]);
  await box.ok(["team", "create", "t", "-m", "a,b"]);
  await box.ok(["team", "send", "hello", "-t", "t", "--to", "b"]);
  const receive = (program, output) =>
    box.spawn(`${box.bin}/sh`, ["-c", `${program} team receive -t t --as b ${output}`]).done;
  for (const program of ["lmctl", "bare"]) assert.equal((await receive(program, ">&-")).code, 1);
  assert.match((await receive("lmctl", "--peek")).stdout, /hello/);
  const discarded = await receive("bare", ">/dev/null");
  assert.equal(discarded.code, 0, discarded.stderr);
  assert.match((await receive("lmctl", "")).stdout, /No new messages/);
});
