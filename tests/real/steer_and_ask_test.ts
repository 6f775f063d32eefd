import assert from "node:assert/strict";
import { lastJson, openAsk, supervisor } from "../turn/live/support.ts";
import { isRunning } from "../support/processes.ts";
import { until } from "../support/sandbox.ts";
import { claude } from "./support/clis/claude.ts";
import { codex } from "./support/clis/codex.ts";
import { held } from "./support/script.ts";
import { RealTeam, said } from "./support/team.ts";

for (const recipe of [claude, codex]) {
  Deno.test(`a turn on ${recipe.name} is steered, asks a person, and stays warm`, async (t) => {
    const line = `alias=Coder provider=${recipe.name} model=${recipe.model} allow="sh work.sh"`;
    await using team = await RealTeam.create([recipe], [line]);
    team.write("work.sh", 'echo $$ > "$1"; exec sleep 600');
    await team.seedAll();
    const run = { team, model: team.model, recipe };
    await t.step("steering reaches the model once", () => steers(run));
    await t.step("--now and stop end the command, and keep the session", () => interrupts(run));
    await t.step("commands are approved, denied, and approved for good", () => approvals(run));
    await t.step("a question is answered, and one answered late", () => questions(run));
    await t.step("a warm process misses no turn that another lmctl ran", () => staysWarm(run));
  });
}

const start = (team, text, ...flags) => team.start(["chat", "Coder", text, "--json", ...flags]);
/** How often the model's latest request has a text. */
const times = (model, text) =>
  JSON.stringify(model.requests.at(-1).messages).split(text).length - 1;

async function steers({ team, model }) {
  const first = held({ reply: "too soon" });
  const chat = start(team, model.script(first.step));
  await first.arrived;
  const cue = model.script({ reply: "steered" });
  const { status, route } = await team.json(["steer", "Coder", cue]);
  assert.equal(route, "next_step");
  first.release();
  assert.equal((await lastJson(chat)).replyText, "steered", status);
  await team.chat("Coder", "next");
  assert.equal(times(model, cue), 1);
}

async function interrupts({ team, model }) {
  const working = async (file: string) => {
    const cue = model.script({ shell: `sh work.sh ${file}` }, held().step);
    const chat = start(team, cue);
    await until("the command runs", () => team.exists(file) && team.read(file));
    return { chat, cue };
  };
  // A sandbox gives a command pids of its own, so it is known by its command line.
  const sleepers = async () => {
    const { stdout } = await team.spawn(`${team.bin}/ps`, ["axeww"]).done;
    return stdout.split("\n").filter((row) => / sleep 600 /.test(row) && row.includes(team.root));
  };
  const first = await working("now");
  // The script writes its file before it turns into `sleep`.
  assert.equal(await until("it sleeps", async () => (await sleepers()).length), 1);
  const reply = held({ reply: "went on" });
  const cue = model.script(reply.step);
  const steering = team.json(["steer", "Coder", cue, "--now", "--wait"]);
  await reply.arrived;
  assert.deepEqual([times(model, first.cue), await sleepers()], [1, []]);
  reply.release();
  assert.deepEqual(await steering, { alias: "Coder", status: "delivered", route: "interrupt" });
  const { replyText, usage } = await lastJson(first.chat);
  assert.deepEqual([replyText, usage.inputTokens], ["went on", 200]);

  const second = await working("stopped");
  await team.ok(["stop", "Coder"]);
  assert.deepEqual([(await lastJson(second.chat)).errorKind, await sleepers()], [
    "interrupted",
    [],
  ]);
  await team.chat("Coder", model.script({ reply: "whole" }));
  assert.deepEqual([first.cue, cue, second.cue].map((text) => times(model, text)), [1, 1, 1]);
}

async function approvals({ team, model, recipe }) {
  // codex asks only when the model wants out of the sandbox.
  const input = recipe === claude
    ? {}
    : { sandbox_permissions: "require_escalated", justification: "why" };
  team.write("mark.sh", 'echo x >> "$HOME/$1"');
  const step = (name: string) => ({ shell: `sh mark.sh ${name}`, input });
  const cue = model.script(...["once", "never", "always", "always"].map(step), { reply: "done" });
  const chat = start(team, cue, "--ask");
  await team.ok(["approve", (await openAsk(team, "sh mark.sh once")).id]);
  await team.ok(["deny", (await openAsk(team, "sh mark.sh never")).id, "not today"]);
  await team.ok(["approve", (await openAsk(team, "sh mark.sh always")).id, "--always"]);
  assert.equal((await lastJson(chat)).status, "ok");
  assert.equal(times(model, "not today"), 1);
  assert.equal(team.pair("Coder", "unconfined"), "sh mark.sh always");
  const again = start(team, model.script(step("always")), "--ask");
  assert.equal((await lastJson(again)).status, "ok");
  const marks = (name: string) => team.exists(`../home/${name}`) && team.read(`../home/${name}`);
  assert.deepEqual(["once", "never", "always"].map(marks), ["x\n", false, "x\nx\nx\n"]);
}

async function questions({ team, model }) {
  let cue = model.script({ mcp: "ask", input: { question: "Which?", choices: ["a, b", "c"] } });
  const chat = start(team, cue, "--ask");
  const { id, choices } = await openAsk(team, "Which?");
  assert.deepEqual(choices, ["a, b", "c"]);
  await team.ok(["answer", id, "the prompt answer"]);
  await chat.done;
  assert.match(model.results(cue)[0], /the prompt answer/);

  cue = model.script({ mcp: "ask", input: { question: "Anyone?" } });
  await team.chat("Coder", cue);
  assert.match(model.results(cue)[0], /Nobody is there/);
  await team.ok(["answer", (await openAsk(team, "Anyone?")).id, "the late answer"]);
  for (const text of ["go on", "and on"]) await team.chat("Coder", text);
  assert.equal(times(model, "the late answer"), 1);
  assert.doesNotMatch(said(model.requests.at(-1), "user"), /the prompt answer/);
}

async function staysWarm({ team, model }) {
  const holder = supervisor(team);
  const children = async () => {
    const args = ["-o", "pid=", "-o", "ppid=", "-o", "command=", "ax"];
    const rows = (await team.spawn(`${team.bin}/ps`, args).done).stdout.trim().split("\n");
    // The shell that cleans up after a kill is a child too, and rightly lasts as long as lmctl.
    return rows.filter((row) => !row.includes("$WATCHER")).map((row) =>
      row.trim().split(/ +/).map(Number)
    )
      .filter(([, parent]) => parent === holder.running.pid).map(([pid]) => pid);
  };
  await holder.chat("Coder", "warm one");
  const [pid] = await children();
  assert.match(await holder.chat("Coder", model.script({ mcp: "health" })), /Coder/);
  assert.deepEqual(await children(), [pid]);
  await team.chat("Coder", "from outside");
  assert.ok(!isRunning(pid));
  await holder.chat("Coder", "warm two");
  const [next] = await children();
  holder.running.closeStdin();
  await holder.running.done;
  assert.ok(!isRunning(next));
  await team.chat("Coder", "last");
  assert.match(said(model.requests.at(-1), "user"), /warm one.*from outside.*warm two.*last/s);
}
