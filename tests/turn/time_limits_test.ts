/** The figures that the manual states, each at its edge. */
import assert from "node:assert/strict";
import { serve } from "../dashboard/served.ts";
import { flowArgs, planOf } from "../backlog/flow/plans.ts";
import { Sandbox, TEAM, until } from "../support/sandbox.ts";
import { StandIn } from "../support/stand_in.ts";

const MIB = 2 ** 20;

/** A file of that size, which takes no room on the disk. */
function sparse(box: Sandbox, name: string, bytes: number) {
  Deno.truncateSync(box.write(name, ""), bytes);
  return name;
}

Deno.test("a turn keeps 16,000 characters of its prompt, its last 200 events and its whole reply", async () => {
  await using box = await Sandbox.seeded();
  const writes = Array.from({ length: 250 }, (_, i) => `!write f${i} x`);
  const text = [...writes, `!say ${"y".repeat(50_000)}`].join("\n");
  const { replyText, message_id } = await box.json(["chat", "Coder", text]);
  const [turn] = (await box.json(["tail", "Coder", "-n", "1"])).turns;
  assert.equal(turn.prompt, `${text.slice(0, 15_999)}…`);
  assert.equal(turn.events.length, 200);
  assert.equal(turn.events.findLast(({ type }) => type === "tool").text, "write f249");
  assert.ok(replyText.endsWith("y".repeat(50_000)) && turn.replyText === replyText);
  assert.ok((await box.json(["mail", "history", message_id])).text === text);
});

Deno.test("the 33rd queued message in a row is parked", async () => {
  await using box = await Sandbox.seeded(TEAM, { LMCTL_MAILBOX_QUEUE_ENABLED: "true" });
  await box.ok(["chat", "Lead", "!ask Coder !ask Lead ".repeat(40)]);
  const pending = async () => (await box.json(["mail", "pending"])).messages[0];
  let message = await pending();
  for (; message.state === "queued"; message = await pending()) {
    await box.ok(["mail", "deliver", message.message_id]);
  }
  assert.partialDeepStrictEqual(message, { state: "failed", hops: 33, errorKind: "cycle" });
});

Deno.test("a daily cap starts again with the local day", async () => {
  await using box = await Sandbox.seeded(TEAM.replace("alias=Coder", "alias=Coder budget=1"));
  // These zones are over a day apart, so they never share a date. The first has an hour left.
  const behind = new Date().getUTCHours() === 11 ? "Etc/GMT+11" : "Etc/GMT+12";
  const [today, tomorrow] = [behind, "Etc/GMT-14"].map((TZ) => ({ env: { TZ } }));
  await box.ok(["chat", "Coder", "!spend 1"], today);
  assert.equal((await box.json(["chat", "Coder", "hi"], today)).errorKind, "budget_exceeded");
  assert.equal(await box.ok(["chat", "Coder", "hi"], tomorrow), "hi");
});

Deno.test("health hints from the 10th message and from 80% of the context, not before", async () => {
  await using box = await StandIn.seeded();
  await box.git(["init", "-q"]);
  const hints = async (alias: string) => (await box.json(["health", alias])).members[0].hints;
  for (let n = 0; n < 9; n++) await box.ok(["chat", "Mock", "hi"]);
  assert.deepEqual(await hints("Mock"), []);
  await box.ok(["chat", "Mock", "hi"]);
  assert.deepEqual(await hints("Mock"), ["spinning?"]);

  for (const [input_tokens, expected] of [[159_999, []], [160_000, ["refresh"]]]) {
    const message = { model: "claude-haiku-4-5", usage: { input_tokens } };
    const lines = [{ type: "assistant", message }, {
      type: "result",
      is_error: false,
      result: "ok",
    }];
    await box.ok(["chat", "Coder", lines.map((l) => `%print ${JSON.stringify(l)}`).join("\n")]);
    assert.deepEqual(await hints("Coder"), expected);
  }
});

Deno.test("a time limit of 0 is no limit", async () => {
  await using box = await Sandbox.seeded();
  const limits = ["--timeout", "0", "--idle-timeout", "0"];
  assert.equal(await box.ok(["chat", "Lead", "!sleep 0.3\n!say done", ...limits]), "done");
});

Deno.test("an inbox takes a message of 8 MiB and no more, and no import over 256 MiB", async () => {
  await using box = new Sandbox();
  await box.ok(["team", "create", "docs", "-m", "a"]);
  const send = (bytes: number) => {
    const file = box.write("text", "x".repeat(bytes));
    return ["team", "send", "--file", file, "-t", "docs", "--to", "a"];
  };
  await box.ok(send(8 * MIB));
  assert.match(await box.fails(send(8 * MIB + 1)), /limit of 8 MiB/);
  const huge = sparse(box, "huge.json", 256 * MIB + 1);
  assert.match(await box.fails(["team", "import", huge]), /over 256 MiB/);
  const piped = { stdin: " ".repeat(8 * MIB + 1), keepStdin: true };
  assert.match(await box.fails(["team", "import", "-"], piped), /8 MiB/);
  assert.deepEqual((await box.json(["team", "list"])).teams.map((t) => t.messageCount), [1]);
});

Deno.test("an op gets 200,000 characters of replies, and the latest 100,000 of its mail", async () => {
  await using box = new Sandbox();
  const say = (letter: string, length: number) => `!say ${letter.repeat(length)}`;
  const plan = planOf(
    ["o1", "a", say("p", 100_000)],
    ["o2", "b", say("q", 100_002)],
    ["o3", "c", "echo", "o1", "o2"],
  );
  await box.ok(flowArgs(box, plan));
  const heard = box.read("run/c/o3.md");
  assert.deepEqual([/p{9,}/, /q{9,}/].map((run) => heard.match(run)![0].length), [100_000, 99_999]);
  assert.match(heard, /cut short; it is whole in .*o2\.md/);

  await box.ok(["team", "create", "docs", "-m", "d"]);
  for (const letter of "xyz") {
    await box.ok(["team", "send", letter.repeat(45_000), "-t", "docs", "--to", "d"]);
  }
  Deno.removeSync(box.path("run"), { recursive: true });
  await box.ok([...flowArgs(box, planOf(["o1", "d", "echo"])), "--team-attach", "docs"]);
  assert.deepEqual(box.read("run/d/o1.md").match(/[xyz]{45000}/g)!.map((run) => run[0]), [
    "y",
    "z",
  ]);
  const { messages } = await box.json(["team", "receive", "-t", "docs", "--as", "d"]);
  assert.deepEqual(messages.map(({ content }) => content[0]), ["x"]);
});

Deno.test("the dashboard cuts a text at 100,000 characters, and shows at most 90 days", async () => {
  await using box = await Sandbox.seeded();
  await box.ok(["chat", "Lead", `!say ${"y".repeat(100_001)}`]);
  const { follow, url } = await serve(box);
  const cost = { show: "cost", team: box.path("team.lmctl") };
  const refusal = await fetch(url("/api/events", { ...cost, days: "91" }));
  assert.match(await refusal.text(), /must be from 1 to 90/);
  const query = { ...cost, show: "cost,transcript", days: "90", member: "team.lmctl:Lead" };
  await using page = await follow(query);
  const { turns } = await until("both are there", () => page.views.cost && page.views.transcript);
  assert.match(
    turns.at(-1).replyText,
    /^y{50000}\n\[\d characters are left out here\.\]\ny{49999}/,
  );
});

Deno.test("a plugin of over 200 files or 8 MiB is refused", async () => {
  await using box = new Sandbox();
  for (let n = 0; n < 200; n++) box.write(`many/part${n}.ts`, "");
  box.write("many/mod.ts", "");
  for (const source of ["./many", sparse(box, "large.ts", 8 * MIB + 1)]) {
    assert.match(await box.fails(["plugin", "add", source]), /at most 200 source files and 8 MiB/);
  }
});
