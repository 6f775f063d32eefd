import assert from "node:assert/strict";
import { BUILT_IN } from "../../providers/load.ts";
import { until } from "../support/sandbox.ts";
import { claude } from "./support/clis/claude.ts";
import { codex, codexPlainTools } from "./support/clis/codex.ts";
import { LiveDriver } from "./support/live.ts";
import { held } from "./support/script.ts";
import { RealTeam, said } from "./support/team.ts";

const PIXEL =
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";
const STRICT = {
  $schema: "https://json-schema.org/draft/2020-12/schema",
  type: "object",
  properties: { verdict: { type: "string" } },
  required: ["verdict"],
  additionalProperties: false,
};

for (const recipe of [claude, codex, codexPlainTools]) {
  Deno.test(`${recipe.name} holds a live session on ${recipe.model}`, async (t) => {
    const { default: provider } = await BUILT_IN.get(recipe.name)();
    await using team = await RealTeam.create([recipe], []);
    const driver = (changes) => new LiveDriver(team, provider, { model: recipe.model, ...changes });
    const run = { team, model: team.model, recipe, driver };
    await t.step("turns share a process, and each has its own usage", () => manyTurns(run));
    await t.step("steering reaches the model once, or not at all", () => steers(run));
    await t.step("only calls beyond the grant are asked about", () => approvals(run));
    await t.step("a reader can read an attached file, and can't write", () => reader(run));
    await t.step("images and schemas arrive, live or not", () => richMessages(run));
    await t.step("a bad login and an unknown session fail the turn", () => failures(run));
  });
}

async function manyTurns({ team, model, recipe, driver }) {
  const settings = () =>
    team.exists(`${team.home}/.codex`) && team.read(`${team.home}/.codex/config.toml`);
  const before = settings();
  let session;
  {
    await using live = await driver({ allow: ["sh"], effort: "high" }).open();
    const cue = model.script({ shell: "sh -c 'echo out; exit 3'" }, { reply: "first reply" });
    const first = await live.turn(`/clear ${cue}`);
    assert.deepEqual(first.end, { type: "result", text: "first reply", model: recipe.model });
    assert.deepEqual(first.of("delta").map(({ text }) => text), ["first reply"]);
    assert.equal(first.of("tool")[0].detail, "sh -c 'echo out; exit 3'");
    assert.deepEqual(first.of("tool_result").map((r) => [r.exitCode, r.output.trim()]), [[
      3,
      "out",
    ]]);
    assert.deepEqual([first.usage.inputTokens, first.usage.outputTokens], [200, 20]);
    assert.match(model.received(cue)[0].system, /the standing role/);
    assert.match(JSON.stringify(model.received(cue)[0].body), /"effort":"high"/);

    const { pid } = live;
    const serverPid = ({ end }) => Number(/server pid (\d+)/.exec(end.text)[1]);
    const second = await live.turn(model.script({ mcp: "chat" }));
    assert.deepEqual(second.usage, first.usage);
    assert.equal(second.usage.costUsd > 0, recipe === claude);
    Deno.kill(serverPid(second), "SIGKILL");
    // A process shows as dead before its other threads have let go of its pipes.
    const ps = new Deno.Command("ps", { args: ["-p", String(serverPid(second))] });
    await until("the CLI has noticed that the server is gone", () => !ps.outputSync().success);
    const third = await live.turn(model.script({ mcp: "chat" }));
    assert.notEqual(serverPid(third), serverPid(second));
    assert.deepEqual([live.pid, live.session.usable], [pid, true]);
    session = live.stored;
  }
  {
    await using once = driver({ session });
    const { usage } = await once.oneShot({ text: model.script({ reply: "one-shot reply" }) });
    assert.equal(usage.inputTokens, 100);
    session = once.stored;
  }
  await using live = await driver({ session }).open();
  assert.equal((await live.turn("again")).usage.inputTokens, 100);
  assert.match(said(model.requests.at(-1), "assistant"), /first reply.*one-shot reply/s);
  assert.equal(live.stored.id, session.id);
  assert.equal(settings(), before);
  Deno.kill(live.pid, "SIGTERM");
  await until("its death is noticed", () => !live.session.usable);
}

async function steers({ team, model, recipe, driver }) {
  await using live = await driver({ allow: ["sh"] }).open();
  const times = (text) => said(model.requests.at(-1), "user").split(text).length - 1;
  const steered = (turn) => turn.of("steered").map(({ id }) => id);

  // Before the turn's first event.
  let cue = model.script({ reply: "steered early" });
  const first = held();
  let running = live.turn(model.script(first.step));
  await live.steer("early", cue);
  first.release();
  let turn = await running;
  assert.deepEqual([turn.end.text, steered(turn), times(cue)], ["steered early", ["early"], 1]);

  // During the last request.
  const last = held({ reply: "too soon" });
  const requests = model.requests.length;
  cue = model.script({ reply: "steered late" });
  running = live.turn(model.script(last.step));
  await last.arrived;
  await live.steer("late", cue);
  last.release();
  turn = await running;
  assert.deepEqual([turn.end.text, steered(turn), times(cue)], ["steered late", ["late"], 1]);
  if (recipe === claude) {
    assert.equal(turn.usage.inputTokens, 100 * (model.requests.length - requests));
  }

  // As the turn ends.
  cue = model.script({ reply: "steered at the end" });
  let sent = false;
  turn = await live.turn("go on", {
    text: () => sent ||= live.session.steer("end", cue) ?? true,
  });
  assert.equal(turn.end.text, steered(turn).length ? "steered at the end" : "ok");
  await live.turn("next");
  assert.equal(times(cue), steered(turn).length);

  // Just before an interrupt, while a command runs.
  const after = held();
  running = live.turn(model.script({ shell: "sh -c 'touch started; sleep 600'" }, after.step));
  await until("the command runs", () => team.exists("started"));
  live.session.steer("raced", "the raced text");
  live.session.interrupt();
  turn = await running;
  assert.equal(turn.end.kind, "interrupted");
  assert.equal(live.session.usable, recipe === claude);
  await live.host.close(true);
  await using next = await driver({ session: live.stored }).open();
  after.release();
  assert.equal((await next.turn("after")).end.type, "result");
  assert.deepEqual([times("the raced text"), times("go on")], [steered(turn).length, 1]);
}

async function approvals({ team, model, recipe, driver }) {
  const more = team.write("../more/.keep", "").replace("/.keep", "");
  await using live = await driver({ askPerson: true, allow: ["sh ok.sh"], writable: [more] })
    .open();
  team.write("ok.sh", "touch granted");
  // codex asks only when the model wants out of the sandbox.
  const input = recipe === claude
    ? {}
    : { sandbox_permissions: "require_escalated", justification: "why" };
  const [yes, no] = ["yes", "no"].map((name) => `sh -c 'touch "$HOME/${name}"'`);
  const cue = model.script(
    { shell: "sh ok.sh", input },
    recipe.write(team.path("inside"), "x"),
    recipe.write(`${more}/writable`, "x"),
    { shell: yes, input },
    recipe.write(team.path("../outside"), "x"),
    { shell: no, input },
  );
  const turn = await live.turn(cue, {
    approval: ({ id, command }) =>
      live.session.answer(id, { allow: command !== no, reason: "not today" }),
  });
  assert.deepEqual(turn.of("approval").map((a) => a.command ?? a.path), [
    yes,
    team.path("../outside"),
    no,
  ]);
  const files = [
    "granted",
    "inside",
    "../more/writable",
    "../home/yes",
    "../outside",
    "../home/no",
  ];
  assert.deepEqual(files.filter((file) => !team.exists(file)), ["../home/no"]);
  assert.deepEqual(turn.denied.map(({ detail }) => detail), [no]);
  assert.match(JSON.stringify(model.requests.at(-1).messages), /not today/);
  assert.deepEqual([turn.end.type, live.session.usable], ["result", true]);

  const stopped = await live.turn(model.script({ shell: no, input }), {
    approval: () => live.session.interrupt(),
  });
  assert.equal(stopped.of("approval_withdrawn")[0].id, stopped.of("approval")[0].id);
  assert.equal(stopped.end.kind, "interrupted");
  assert.ok(!team.exists("../home/no"));
}

async function reader({ team, model, recipe, driver }) {
  const path = team.write("../attached/notes.txt", "attached words");
  const settings = { access: "read", readable: [team.path("../attached")] };
  await using live = await driver(settings).open();
  const cue = model.script(
    recipe === claude ? { tool: "Read", input: { file_path: path } } : { shell: `cat ${path}` },
    recipe.write(team.path("by-tool"), "x"),
    recipe === claude
      ? { tool: "Bash", input: { command: "touch by-shell" } }
      : { shell: "touch by-shell" },
  );
  const turn = await live.turn(cue);
  assert.match(model.results(cue)[0], /attached words/);
  assert.deepEqual([team.exists("by-tool"), team.exists("by-shell")], [false, false]);
  assert.equal(turn.denied.length, 2);
  if (recipe === claude) return;
  const slow = await live.turn(model.script({ shell: "sleep 0.5; touch by-shell" }));
  assert.deepEqual([slow.denied.length, team.exists("by-shell")], [1, false]);
  team.write(".codex/rules/my.rules", 'prefix_rule(pattern=["touch"], decision="allow")');
  await using ruled = await driver(settings).open();
  assert.equal(ruled.session, undefined);
  Deno.removeSync(team.path(".codex"), { recursive: true });
}

async function richMessages({ team, model, recipe, driver }) {
  const path = team.write("pixel.png", Uint8Array.from(atob(PIXEL), (c) => c.charCodeAt(0)));
  const images = [{ path, mediaType: "image/png" }];
  const answer = { verdict: "good" };
  const step = recipe === claude
    ? { tool: "StructuredOutput", input: answer }
    : { reply: JSON.stringify(answer) };
  for (const isLive of [true, false]) {
    await using member = driver({ schema: STRICT });
    const message = { text: model.script(step), images };
    const { end } = isLive
      ? await (await member.open()).turn(message)
      : await member.oneShot(message);
    assert.deepEqual(JSON.parse(end.text), answer);
    const [request] = model.received(message.text);
    assert.deepEqual(request.images, [PIXEL]);
    assert.match(JSON.stringify(request.body), /"required":\["verdict"\]/);
    assert.doesNotMatch(said(request, "user"), /verdict/);
  }
  await using live = await driver({ schema: { type: "array" } }).open();
  await live.turn("list them");
  assert.match(
    said(model.requests.at(-1), "user"),
    /list them\n\n.*JSON Schema.*\n\{"type":"array"\}/,
  );
}

async function failures({ team, model, driver }) {
  const session = { id: "0199aaaa-bbbb-4ccc-8ddd-eeeeffff0000", dir: team.dir };
  await using unknown = await driver({ session }).open();
  assert.equal((await unknown.turn("hello")).end.kind, "session_not_found");
  await using live = await driver().open();
  assert.equal((await live.turn(model.script({ status: 401 }))).end.kind, "auth_required");
  assert.deepEqual([unknown.session.usable, live.session.usable], [false, false]);
}
