import assert from "node:assert/strict";
import { readSchema } from "../../team/talk/mail/reply_schema.ts";
import { Sandbox } from "../support/sandbox.ts";
import { StandIn } from "../support/stand_in.ts";

const PNG = Uint8Array.fromHex("89504e470d0a1a0a0000000d49484452");
const SCHEMA = JSON.stringify({
  type: "object",
  properties: { n: { type: "integer" }, day: { type: "string", format: "date" } },
  required: ["n"],
  additionalProperties: false,
});

Deno.test("a text and --prompt-file are both sent, and unread stdin is named in one line", async () => {
  await using box = await Sandbox.seeded();
  const piped = { stdin: "the diff\n" };
  for (const member of [["Lead"], ["team.lmctl:Lead"], ["team.lmctl", "Lead"]]) {
    const args = ["chat", ...member, "Review this", "--prompt-file", "-"];
    const { stdout, stderr } = await box.run(args, piped);
    assert.deepEqual([stdout, stderr], ["Review this\n\nthe diff\n", ""]);
  }
  assert.equal(
    await box.ok(["chat", "team.lmctl", "Lead", "--prompt-file", "-"], piped),
    "the diff",
  );
  const { stdout, stderr } = await box.run(["chat", "Lead", "hi"], { ...piped, keepStdin: true });
  assert.equal(stdout, "hi\n");
  assert.match(stderr, /^notice: stdin was not read; `--prompt-file -` sends it\n$/);
  assert.equal((await box.run(["chat", "Lead", "hi"])).stderr, "");
  assert.match(await box.fails(["chat", "Lead"], { code: 2 }), /no text/);
  const twice = ["chat", "Lead", "--prompt-file", "-", "--attach", "-"];
  assert.match(await box.fails(twice, { code: 2 }), /Only one flag can read stdin/);
});

Deno.test("attachments are known by content, named in the message, and removed afterwards", async () => {
  await using box = await Sandbox.seeded();
  box.write("a/notes.png", "GIF is a word here");
  box.write("b/notes.png", "another");
  box.write("shot", PNG);
  const flags = ["a/notes.png", "b/notes.png", "shot"].flatMap((path) => ["--attach", path]);
  const [text, , ...lines] = (await box.ok(["chat", "Lead", "look", ...flags])).split("\n");
  assert.equal(text, "look");
  assert.match(lines[0], /^\[lmctl\] Attached file.*\/1\/notes\.png"$/);
  assert.match(lines[1], /^\[lmctl\] Attached file.*\/2\/notes\.png"$/);
  assert.equal(lines[2], '[lmctl] Attached image: "shot.png"');
  assert.equal(box.exists(JSON.parse(lines[0].split(": ")[1])), false);

  box.write("big", new Uint8Array(20 * 1024 * 1024 + 1));
  const refusal = (path) => box.fails(["chat", "Lead", "look", "--attach", path]);
  assert.match(await refusal("big"), /Cannot attach big: it is over the limit of 20 MiB/);
  assert.match(await refusal("missing"), /Cannot attach missing: No such file/);
  assert.match(await refusal("a"), /Cannot attach a: Is a directory/);
  assert.equal(await box.ok(["chat", "Lead", "!turns"]), "3");
});

Deno.test("a copy lasts through --detach and a wait, whatever becomes of the original", async () => {
  await using box = await StandIn.seeded();
  const bytes = crypto.getRandomValues(new Uint8Array(5000));
  box.write("data.bin", bytes);
  await box.ok(["chat", "Lead", "%hold first", "--detach"]);
  await box.cli.reached("first");
  const id = await box.ok([
    "chat",
    "Lead",
    "%hold second",
    "--attach",
    "data.bin",
    "--wait",
    "--detach",
  ]);
  Deno.removeSync(box.path("data.bin"));
  box.cli.open("first");
  await box.cli.reached("second");
  const { turns } = await box.json(["tail", "Lead", "-n", "1"]);
  assert.deepEqual(Deno.readFileSync(JSON.parse(turns[0].prompt.match(/".*"$/)[0])), bytes);
  box.cli.open("second");
  await box.ok(["mail", "read", id, "--wait"]);
});

Deno.test("an image is refused before the turn where the provider takes none", async () => {
  await using box = await Sandbox.seeded();
  box.write("blind.lmctl", "_MEMBER_ alias=Lead provider=lmplayer sessionid=s1\n");
  box.write("shot.txt", PNG);
  assert.match(
    await box.fails(["chat", "blind.lmctl:Lead", "look", "--attach", "shot.txt"]),
    /Cannot attach shot.txt: it is an image, and Lead's provider, lmplayer, takes none/,
  );
});

Deno.test("with --schema the output is only valid JSON, and a bad schema costs no turn", async () => {
  await using box = await Sandbox.seeded();
  box.write("s.json", `\ufeff${SCHEMA}\r\n`);
  const chat = (text) => ["chat", "Lead", text, "--schema", "s.json"];
  assert.equal(await box.ok(chat('!say Here it is: {"n": 1}.')), '{"n": 1}');
  const { replyJson, totalCostUsd, message_id } = await box.json(
    chat('!spend 1\n!ask Coder !spend 2\n!say {"n": 2}'),
  );
  assert.deepEqual([replyJson, totalCostUsd], [{ n: 2 }, 3]);
  assert.deepEqual((await box.json(["mail", "read", message_id])).replyJson, { n: 2 });
  const failed = await box.run([...chat('!say {"n": "x"}'), "--rounds", "1"]);
  assert.deepEqual([failed.code, failed.stdout], [1, ""]);
  assert.match(failed.stderr, /\/n must be integer/);
  assert.equal((await box.json(chat("!say no"))).errorKind, "schema_mismatch");

  box.write("s.json", '{"type": "objekt"}');
  const before = Number(await box.ok(["chat", "Lead", "!turns"]));
  assert.match(await box.fails(chat("hi")), /Cannot use s.json as a JSON Schema: .*type/);
  assert.equal(Number(await box.ok(["chat", "Lead", "!turns"])), before + 1);
});

Deno.test("a schema finds the JSON in a reply, and says what is wrong with it", async () => {
  const { read } = await readSchema(SCHEMA, "s");
  const big = '{"n": 12345678901234567890}';
  for (const reply of [big, `See [1]: ${big}`, `A {thought}.\n\`\`\`json\n${big}\n\`\`\`\nDone.`]) {
    assert.deepEqual(read(reply), { json: big });
  }
  assert.deepEqual(read("no"), { problem: "the reply isn't JSON" });
  assert.match(read('{"n": 1, "x": 2, "day": 3}').problem, /additional.*"x"\n\/day must/);
  assert.match(read('Here: [{"n": 1}]').problem, /must be object/);

  const pairs = [
    { prefixItems: [{ type: "string" }], $async: true },
    { items: [{ type: "string" }] },
    { items: [{ type: "string" }], $schema: "http://json-schema.org/draft-07/schema#" },
    { items: [{ type: "string" }], $schema: "https://json-schema.org/draft/2019-09/schema" },
  ];
  for (const schema of pairs) {
    const { read } = await readSchema(JSON.stringify(schema), "s");
    assert.deepEqual([read('["a"]').json, read("[1]").problem], ['["a"]', "/0 must be string"]);
  }
  for (const bad of ["", "[]", "{,}", '{"$ref": "other.json"}', '{"pattern": "("}']) {
    await assert.rejects(readSchema(bad, "s"), /Cannot use s as a JSON Schema/);
  }
});

Deno.test("inside a turn, attachments and schemas are read on the member's side", async () => {
  await using box = await StandIn.seeded();
  box.write("s.json", SCHEMA);
  const shell = async (line) =>
    JSON.parse(await box.ok(["chat", "Lead", `%shell ${JSON.stringify(["sh", "-c", line])}`]));
  const attached = await shell("echo hi | lmctl chat Mock look --attach -");
  assert.match(attached.stdout, /Attached file.*\/attachment"/);
  const checked = await shell(`echo hi | lmctl chat Mock '!say {"n": 1}' --schema s.json`);
  assert.equal(checked.stdout, '{"n": 1}\n');
  assert.match(checked.stderr, /stdin was not read/);
});

Deno.test("quickrun takes chat's flags", async () => {
  await using box = new Sandbox();
  box.write("s.json", SCHEMA);
  const flags = "--provider mock --timeout 1h --idle-timeout 1h --wait 1m --schema s.json";
  const args = ["quickrun", "Do this", ...flags.split(" "), "--prompt-file", "-"];
  assert.equal(await box.ok(args, { stdin: '!say {"n": 1}' }), '{"n": 1}');
  const id = await box.ok(["quickrun", "!say later", "--detach"]);
  assert.equal(await box.ok(["mail", "read", id, "--wait"]), "later");
});

Deno.test("a nested call's denied tool is warned of once, by every route", async () => {
  await using box = await StandIn.seeded();
  const routes = [
    `%shell ${JSON.stringify(["lmctl", "chat", "Mock", "!write ../a b"])}`,
    `%mcp ${JSON.stringify([["chat", { member: "Mock", text: "!write ../a b" }]])}`,
  ];
  for (const route of routes) {
    const { stdout, stderr } = await box.run(["chat", "Lead", route]);
    assert.equal(stderr, "warning: Mock was denied (access=edit): write ../a\n");
    assert.doesNotMatch(stdout, /warning/);
    assert.match(stdout, /beyond its access: write \.\.\/a/);
  }
});
