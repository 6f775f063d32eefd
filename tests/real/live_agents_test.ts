/** The live sessions of pi and of the CLIs that speak ACP. They start slowly, so steps share a process. */
import assert from "node:assert/strict";
import { BUILT_IN } from "../../providers/load.ts";
import { isRunning } from "../support/processes.ts";
import { until } from "../support/sandbox.ts";
import { copilot } from "./support/clis/copilot.ts";
import { gemini } from "./support/clis/gemini.ts";
import { kimi } from "./support/clis/kimi.ts";
import { opencode } from "./support/clis/opencode.ts";
import { pi } from "./support/clis/pi.ts";
import { qwen } from "./support/clis/qwen.ts";
import { LiveDriver } from "./support/live.ts";
import { held } from "./support/script.ts";
import { RealTeam, said } from "./support/team.ts";

const PIXEL =
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";

const READ_TOOLS = new Map([
  [pi, (path) => ({ tool: "read", input: { path } })],
  [qwen, (path) => ({ tool: "read_file", input: { file_path: path } })],
  [copilot, (path) => ({ tool: "view", input: { path } })],
  [kimi, (path) => ({ tool: "Read", input: { path } })],
]);

for (const [recipe, read] of READ_TOOLS) {
  Deno.test(`${recipe.name} holds a live session`, async (t) => {
    const { default: provider } = await BUILT_IN.get(recipe.name)();
    await using team = await RealTeam.create([recipe], []);
    // copilot may use the temporary folder, where the sandbox is, whatever its grant.
    const outside = Deno.realPathSync(Deno.makeTempDirSync({ dir: "/var/tmp", prefix: "lmctl-" }));
    using _ = { [Symbol.dispose]: () => Deno.removeSync(outside, { recursive: true }) };
    team.write(`${outside}/attached files/notes.txt`, "attached words");
    team.write(`${outside}/attached files/pixel.png`, Uint8Array.fromBase64(PIXEL));
    const settings = {
      model: recipe.model,
      allow: ["sh"],
      readable: [`${outside}/attached files`],
    };
    const driver = (changes) => new LiveDriver(team, provider, { ...settings, ...changes });
    await using live = await driver({ askPerson: true }).open();
    const run = { team, model: team.model, recipe, provider, read, outside, driver, live };
    await t.step("turns share a process, and each has its own usage", () => manyTurns(run));
    await t.step("only calls beyond the grant are asked about", () => approvals(run));
    if (provider.live.steer) {
      await t.step("steering arrives once, or not at all", () => steers(run));
    }
    if (provider.images) await t.step("an image arrives", () => image(run, (m) => live.turn(m)));
    await t.step("an interrupt ends the command, and not the session", () => interrupts(run));
    await t.step("a 2 MB message arrives whole", () => bigPrompt(run));
    await t.step("a one-shot turn and another process go on from it", () => resumes(run));
    if (provider.access.includes("read")) {
      await t.step("a reader changes nothing", () => reader(run));
    }
  });
}

const ONE_SHOT_READ_TOOLS = new Map([
  [gemini, (path) => ({ tool: "read_file", input: { file_path: path } })],
  [opencode, (path) => ({ tool: "read", input: { filePath: path } })],
]);

for (const [recipe, read] of ONE_SHOT_READ_TOOLS) {
  Deno.test(`${recipe.name} reads an attached file and gives a command's result, without being live`, async () => {
    const { default: provider } = await BUILT_IN.get(recipe.name)();
    await using team = await RealTeam.create([recipe], []);
    team.write("../attached/notes.txt", "attached words");
    team.write("fail.sh", "echo out; exit 3");
    const settings = { model: recipe.model, allow: ["sh"], readable: [team.path("../attached")] };
    await using member = new LiveDriver(team, provider, settings);
    const cue = team.model.script(read(team.path("../attached/notes.txt")), {
      shell: "sh fail.sh",
    });
    const turn = await member.oneShot({ text: cue });
    assert.match(team.model.results(cue)[0], /attached words/);
    const [{ exitCode, output }] = turn.of("tool_result");
    assert.match(output, /^out/);
    assert.equal(exitCode, recipe === opencode ? 3 : undefined);
  });
}

async function manyTurns({ team, model, read, outside, live }) {
  team.write("fail.sh", "echo out; exit 3");
  const cue = model.script({ shell: "sh fail.sh" }, { reply: "first reply" });
  const first = await live.turn(`/clear @fail.sh ${cue}`);
  assert.equal(first.end.text, "first reply", JSON.stringify(first.end));
  assert.equal(first.of("delta").map(({ text }) => text).join(""), "first reply");
  assert.deepEqual(first.of("tool").map(({ detail }) => detail), ["sh fail.sh"]);
  assert.match(first.of("tool_result")[0].output, /^out/);
  assert.equal(first.of("tool_result")[0].exitCode, 3);
  assert.deepEqual([first.usage.inputTokens, first.usage.outputTokens], [200, 20]);
  const [request] = model.received(cue);
  assert.ok(said(request, "user").includes(`/clear @fail.sh ${cue}`));
  assert.match(JSON.stringify(request.body), /the standing role/);

  const { pid } = live;
  const next = model.script({ mcp: "chat" }, read(`${outside}/attached files/notes.txt`));
  const second = await live.turn(next, { approval: () => live.session.interrupt() });
  assert.match(model.results(next).join(), /server pid.*attached words/s);
  assert.deepEqual([second.usage.inputTokens, second.end.model], [300, first.end.model]);
  assert.deepEqual([live.pid, live.session.usable], [pid, true]);
  assert.deepEqual([...first.of("retry"), ...second.of("retry")], []);
  assert.equal(model.requests.filter(({ side }) => !side).length, 5);
}

async function approvals({ team, model, recipe, outside, live }) {
  const cue = model.script(
    recipe.write(team.path("inside"), "x"),
    { shell: "touch yes" },
    { shell: "touch no" },
    recipe.write(`${outside}/approved`, "x"),
    { reply: "went on" },
  );
  const turn = await live.turn(cue, {
    approval: ({ id, command }) =>
      live.session.answer(id, { allow: command !== "touch no", reason: "not today" }),
  });
  const asked = turn.of("approval").map(({ command, path }) => command ?? path);
  assert.deepEqual([...new Set(asked)], ["touch yes", "touch no", `${outside}/approved`]);
  const files = ["inside", "yes", "no", `${outside}/approved`];
  assert.deepEqual(files.filter((file) => !team.exists(file)), ["no"]);
  assert.deepEqual(turn.denied.map(({ detail }) => detail), ["touch no"]);
  if (recipe !== kimi) assert.match(said(model.requests.at(-1), "user"), /not today/);
  assert.deepEqual([turn.end.text, turn.usage.inputTokens], ["went on", 500]);

  const stopped = await live.turn(model.script({ shell: "touch no" }), {
    approval: () => live.session.interrupt(),
  });
  assert.equal(stopped.of("approval_withdrawn")[0].id, stopped.of("approval")[0].id);
  assert.deepEqual([stopped.end.kind, team.exists("no")], ["interrupted", false]);
}

async function steers({ model, live }) {
  const times = (text) => said(model.requests.at(-1), "user").split(text).length - 1;
  let cue = model.script({ reply: "steered early" });
  // qwen takes steering only after a tool call.
  const first = held({ shell: "sh -c true" });
  let running = live.turn(model.script(first.step));
  await live.steer("early", cue);
  first.release();
  let turn = await running;
  assert.deepEqual([turn.end.text, turn.of("steered")[0].id, times(cue)], [
    "steered early",
    "early",
    1,
  ]);

  const last = held({ reply: "too soon" });
  cue = model.script({ reply: "steered late" });
  running = live.turn(model.script(last.step));
  await last.arrived;
  live.session.steer("late", cue);
  last.release();
  turn = await running;
  const taken = turn.of("steered").length;
  assert.equal(turn.end.text, taken ? "steered late" : "too soon");
  // A CLI that may still hold the text says so, and lmctl then starts another.
  if (!live.session.usable) await live.reopen();
  await live.turn(model.script({ shell: "sh fail.sh" }));
  assert.equal(times(cue), taken);
}

async function image({ model, outside }, send) {
  const images = [{ path: `${outside}/attached files/pixel.png`, mediaType: "image/png" }];
  const before = model.requests.at(-1).images.length;
  const text = model.script({ reply: "a pixel" });
  assert.equal((await send({ text, images })).end.text, "a pixel");
  assert.deepEqual(model.received(text)[0].images.slice(before), [PIXEL]);
}

async function interrupts({ team, model, live }) {
  team.write("wait.sh", "echo $$ > pid.tmp; cat pid.tmp > pid; exec sleep 600");
  const running = live.turn(model.script({ shell: "sh wait.sh" }));
  await until("the command runs", () => team.exists("pid") && team.read("pid"));
  live.session.steer?.("raced", "the raced text");
  live.session.interrupt();
  const turn = await running;
  assert.deepEqual([turn.end.kind, turn.usage.inputTokens], ["interrupted", 100]);
  await until("the command is gone", () => !isRunning(Number(team.read("pid"))));
  const next = await live.turn(model.script({ reply: "after" }));
  assert.deepEqual([next.end.text, next.usage.inputTokens], ["after", 100]);
  const heard = said(model.requests.at(-1), "user").includes("the raced text");
  assert.equal(heard, turn.of("steered").length > 0);
}

async function bigPrompt({ model, live }) {
  const text = Array.from({ length: 60_000 }, (_, n) => `line ${n} of a long "text": é $x \\ ✓`)
    .join("\n");
  const { end } = await live.turn(text);
  assert.equal(end.type, "result", end.message);
  assert.ok(model.requests.some((request) => said(request, "user").includes(text)));
}

async function reader({ team, model, recipe, read, outside, driver, live }) {
  const session = live.stored;
  await using member = await driver({ session, access: "read", readable: [] }).open();
  const cue = model.script(
    { mcp: "chat" },
    read(`${outside}/attached files/notes.txt`),
    recipe.write(team.path("by-reader"), "x"),
    { shell: "touch by-reader" },
  );
  const turn = await member.turn(cue);
  const [answer, notes] = model.results(cue);
  assert.match(answer, /server pid/);
  // pi reads anywhere. The others must have forgotten the folder of the earlier grant.
  assert.equal(notes.includes("attached words"), recipe === pi);
  assert.deepEqual([turn.end.type, team.exists("by-reader")], ["result", false]);
  assert.match(JSON.stringify(turn.denied), /write|by-reader/);
}

async function resumes(run) {
  const { model, provider, driver, live, team } = run;
  await live.host.close(false);
  {
    await using once = driver({ session: live.stored });
    if (provider.images) await image(run, (message) => once.oneShot(message));
    else await once.oneShot({ text: model.script({ reply: "a pixel" }) });
  }
  await using again = await driver({ session: live.stored }).open();
  const turn = await again.turn(model.script({ shell: "touch no" }, { reply: "went on" }));
  assert.deepEqual([turn.end.text, turn.usage.inputTokens, turn.denied.length], [
    "went on",
    200,
    1,
  ]);
  assert.deepEqual([again.stored.id, team.exists("no")], [live.stored.id, false]);
  assert.match(said(model.requests.at(-1), "assistant"), /first reply.*a pixel/s);
  assert.equal((await again.turn(model.script({ status: 401 }))).end.kind, "auth_required");
}
