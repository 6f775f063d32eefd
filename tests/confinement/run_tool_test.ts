/** The `run` tool, through a plugin that has no shell of its own. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { Repository } from "../support/repository.ts";
import { until } from "../support/sandbox.ts";
import { Probes } from "./probes.ts";

/** Each line `run JSON` of a message is a call of the tool. With none, it tells what it was given. */
const PLUGIN = `
async function* run(turn, host) {
  yield { type: "session", id: turn.session?.id ?? crypto.randomUUID() };
  const server = host.spawn({ args: [turn.mcp.command, ...turn.mcp.args], keepStdinOpen: true });
  const lines = server[Symbol.asyncIterator]();
  async function ask(method, params) {
    server.write(JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }) + "\\n");
    const { result, error } = JSON.parse((await lines.next()).value.text);
    return result ?? { content: [{ text: error.message }] };
  }
  const said = [];
  for (const [, given] of turn.text.matchAll(/^run (.*)/gm)) {
    const { content } = await ask("tools/call", { name: "run", arguments: JSON.parse(given) });
    said.push(content.map(({ text }) => text).join("\\n"));
  }
  const tools = (await ask("tools/list", {})).tools.map(({ name }) => name);
  await server.stop();
  const { allow, systemPrompt } = turn;
  yield { type: "result", text: JSON.stringify({ said, tools, allow, systemPrompt }) };
}
export default {
  apiVersion: 1, name: "runner", command: "env", access: ["read", "edit", "full"], allow: true,
  launch: run, resume: run, observeModel: () => "none",
};`;

const FILES = { "setup.sh": "cat wanted.txt >installed.txt\n", "wanted.txt": "" };
const script = (...calls: object[]) =>
  calls.map((call) => `run ${JSON.stringify(call)}`).join("\n");

async function project(keys = "") {
  const box = await Repository.with(`_MEMBER_ alias=Coder provider=runner ${keys}\n`, FILES);
  await box.ok(["plugin", "add", box.write("../runner.ts", PLUGIN), "--yes"]);
  box.confine();
  await box.ok(["seed", "team.lmctl"]);
  async function call(...calls: object[]) {
    const { replyText, denied } = await box.json(["chat", "Coder", `go\n${script(...calls)}`]);
    return { ...JSON.parse(replyText), denied };
  }
  return Object.assign(box, { call });
}

Deno.test("run is confined, with the network only for a line that allow= covers", async () => {
  await using box = await project('allow="sh probes.sh" unconfined=touch');
  using probes = new Probes(box);
  box.write("probes.sh", probes.script);
  const [alone, chained] = ["alone", "chained"].map((name) => join(box.home, name));
  const lines = ["true; sh probes.sh", "sh probes.sh", `touch ${alone}`, `touch ${chained}; true`];
  const { said, allow, systemPrompt } = await box.call(...lines.map((command) => ({ command })));
  probes.assertConfined(said[0], { ownFolder: true });
  probes.assertConfined(said[1], { ownFolder: true, network: true });
  assert.deepEqual([box.exists(alone), box.exists(chained)], [true, false]);
  assert.deepEqual(allow, []);
  assert.match(systemPrompt, /own shell tool doesn't run your commands/);
});

Deno.test("run gives the exit code, blanks secrets, has a time limit, and shows in tail", async () => {
  await using box = await project();
  box.env.MADE_UP_TOKEN = "made-up-token-77c1d";
  box.write("token.txt", box.env.MADE_UP_TOKEN);
  const { said } = await box.call(
    { command: "cat token.txt; exit 3" },
    { command: "sleep 600", seconds: 1 },
    { command: "true", seconds: -1 },
    {},
  );
  assert.match(said[0], /MADE_UP_TOKEN.*\n\[exit code 3\]$/);
  assert.match(said[1], /^\[exit code 124: it ran out of time\]$/);
  assert.match(said[2], /seconds must be a number/);
  assert.match(said[3], /Give a command/);
  const tail = await box.ok(["tail", "Coder", "--json"]);
  assert.match(tail, /"text": ?"run cat token\.txt; exit 3"/);
  assert.doesNotMatch(tail + said[0], /77c1d/);
});

Deno.test("only a person lets a command of run's out of the sandbox", async () => {
  await using box = await project();
  const outside = join(box.home, "outside");
  const call = { command: `touch ${outside}`, unconfined: true };
  const { said, denied } = await box.call(call);
  assert.match(said[0], /nobody is there to approve it/);
  assert.deepEqual([denied, box.exists(outside)], [[`run touch ${outside}`], false]);

  const chat = box.ok(["chat", "Coder", `go\n${script(call, call)}`, "--ask"]);
  const asked = (id: string) => until(id, async () => (await box.ok(["asks"])).includes(id));
  await asked("ask_1");
  await box.ok(["deny", "ask_1"]);
  await asked("ask_2");
  assert.ok(!box.exists(outside));
  await box.ok(["approve", "ask_2"]);
  assert.match(await chat, /the person denied it/);
  assert.ok(box.exists(outside));
});

Deno.test("what a set-up makes when run asks for it isn't the member's work", async () => {
  await using box = await project('worktree=yes setup="sh setup.sh"');
  const { said } = await box.call(
    { command: `echo left-pad >wanted.txt; echo 'echo x >"made.txt"' >>setup.sh` },
    { setup: true, command: "cat installed.txt made.txt" },
  );
  assert.equal(said[1], "left-pad\nx\n[exit code 0]");
  const diff = await box.ok(["diff", "Coder"]);
  assert.match(diff, /b\/wanted\.txt/);
  assert.doesNotMatch(diff, /b\/(made|installed)\.txt/);
});

Deno.test("in the user's folder, a set-up that run asks for finds the copied files empty", async () => {
  await using box = await project('setup="sh setup.sh" copy=.env');
  box.write(".gitignore", ".env\n");
  box.write(".env", "made-up");
  const { said } = await box.call(
    { command: `echo 'echo "[$(cat .env)]"; exit 4' >setup.sh` },
    { setup: true, command: "touch after" },
  );
  assert.match(said[1], /^\[\]\n.*\[exit code 4\]$/s);
  assert.deepEqual([box.read(".env"), box.exists("after")], ["made-up", false]);
});

Deno.test("a member has no run at read or full, or with the sandbox off", async () => {
  await using box = await project();
  assert.ok((await box.call()).tools.includes("run"));
  const assertNone = async () => {
    const { said, tools } = await box.call({ command: "touch made" });
    assert.deepEqual([said, tools.includes("run")], [["Unknown tool run"], false]);
  };
  for (const access of ["read", "full"]) {
    box.edit("team.lmctl", /provider=runner( access=\w+)?/, `provider=runner access=${access}`);
    await box.ok(["seed", "team.lmctl"]);
    await assertNone();
  }
  box.edit("team.lmctl", "access=full", "access=edit");
  box.env.LMCTL_SANDBOX = "false";
  await assertNone();
});

Deno.test("lint says what a provider leaves unconfined", async () => {
  await using box = await project();
  const lines = ["runner", "kimi", "gemini", "gemini access=read", "pi", "kimi access=full"];
  box.write("a.lmctl", lines.map((l, n) => `_MEMBER_ alias=M${n} provider=${l}\n`).join(""));
  const warned = async (env = {}) => {
    const { stdout, stderr } = await box.run(["lint", "a.lmctl"], { env });
    return [...(stdout + stderr).matchAll(/provider "(\w+)", the sandbox doesn't bind (\w+ \w+)/g)]
      .map(([, provider, gap]) => `${provider}: ${gap}`);
  };
  assert.deepEqual(await warned(), ["runner: its own", "kimi: what its", "gemini: its file"]);
  assert.deepEqual(await warned({ LMCTL_SANDBOX: "false" }), []);
});

Deno.test("plugin test fails a plugin that doesn't confine what it declares", async () => {
  await using box = await Repository.with("");
  box.confine();
  const finding = async (shell: string) => {
    const plugin = `async function* run(turn, host) {
      yield { type: "session", id: "s" };
      for (const [, line] of turn.text.matchAll(/^!run (.*)/gm)) {
        yield { type: "tool", name: "shell" };
        for await (const { text } of host.spawn({ args: [${shell}, "-c", line] })) {
          yield { type: "text", text };
        }
      }
      yield { type: "result", text: "done" };
    }
    export default { apiVersion: 1, name: "own", command: "env", access: ["edit"],
      confines: { shell: true }, launch: run, resume: run, observeModel: () => "none" };`;
    const { stdout } = await box.run(["plugin", "test", box.write("own.ts", plugin), "--json"]);
    return JSON.parse(stdout).checks.find(({ check }) => check === "it keeps to the sandbox");
  };
  const { status, detail } = await finding("turn.sandbox.shell");
  assert.deepEqual([status, detail], ["passed", ""]);
  assert.match((await finding('"/bin/sh"')).detail, /it read .*note\.txt, which the sandbox hides/);
});
