/** Each lmctl that outlasts an edit of config.toml. The dashboard and a conversation have their own. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { permissionFlags } from "../../team/base/platform/deno_arguments.ts";
import { Repository } from "../support/repository.ts";
import { ROOT, Sandbox, until } from "../support/sandbox.ts";
import { supervisor } from "../turn/live/support.ts";

const configure = (box: Sandbox, text: string) => box.write(`${box.lmctlHome}/config.toml`, text);

Deno.test("the MCP server obeys a cap that is set and raised, and keeps it through a slip", async () => {
  await using box = await Sandbox.seeded();
  const { chat, running } = supervisor(box);
  await chat("Coder", "!spend 3");
  configure(box, "daily_budget_usd = 2");
  assert.match(await chat("Coder", "!say sent"), /daily_budget_usd of \$2\.00 is reached/);
  configure(box, "daily_budget_usd = 5");
  assert.match(await chat("Coder", "!say sent"), /^sent/);
  configure(box, "daily_budget_usd = 1");
  assert.match(await chat("Coder", "!say sent"), /of \$1\.00 is reached/);
  configure(box, "daily_budget_usd = ");
  assert.match(await chat("Coder", "!say sent"), /of \$1\.00 is reached/);
  running.closeStdin();
  assert.match((await running.done).stderr, /earlier settings stayed in force.*config\.toml:1/);
});

Deno.test("a script that keeps its processes warm obeys a cap that is set meanwhile", async () => {
  await using box = await Sandbox.seeded();
  box.write(
    "script.ts",
    `import { chat, keepWarm } from ${JSON.stringify(join(ROOT, "mod.ts"))};
    await using _warm = keepWarm();
    await chat("team.lmctl:Coder", "!spend 3");
    Deno.writeTextFileSync(${
      JSON.stringify(`${box.lmctlHome}/config.toml`)
    }, "daily_budget_usd = 2");
    console.log(JSON.stringify(await chat("team.lmctl:Coder", "hi").catch(String)));`,
  );
  const args = ["run", "-q", "--no-config", ...permissionFlags(), "script.ts"];
  const { stdout, stderr } = await box.spawn(Deno.execPath(), args).done;
  assert.match(stdout, /daily_budget_usd of \$2\.00 is reached/, stderr);
});

Deno.test("task run --follow starts no task under a cap that was set while it waited", async () => {
  await using box = await Repository.with("_MEMBER_ alias=Coder provider=mock worktree=yes\n");
  await box.add("first", "!write a.txt a\n!spend 3");
  const run = box.start(["task", "run", "--follow"]);
  await until("it lands", () => box.query("SELECT 1 FROM tasks WHERE state = 'landed'").length);
  configure(box, "daily_budget_usd = 2");
  await box.add("second", "!write b.txt b");
  const { stdout, stderr } = await run.done;
  assert.match(stdout + stderr, /daily_budget_usd of \$2\.00 is reached/);
  assert.deepEqual(box.prompts("Coder/second"), []);
});

Deno.test("the relay starts and stops delivering as the queue is turned on and off", async () => {
  await using box = await Sandbox.seeded();
  const relay = box.start(["serve", "start", "--port", "0"]);
  const drains = () => JSON.parse(box.read(`${box.lmctlHome}/relay.json`)).draining;
  await until("it is idle", () => relay.stderr.includes("the mail queue is off"));
  configure(box, "mailbox_queue_enabled = true");
  await until("it drains", drains);
  await box.ok(["chat", "Lead", "!ask Coder !ask Lead !say queued"]);
  await until("it delivers", () => /delivered msg_\d+: \S+Coder → \S+Lead/.test(relay.stderr));
  configure(box, "mailbox_queue_enabled = false");
  await until("it no longer drains", () => !drains());
});

Deno.test("a cap that is set while a turn runs stops that turn", async () => {
  await using box = await Sandbox.seeded();
  const text = `!write began x\n${"!spend 1\n!sleep 0.1\n".repeat(200)}`;
  const chat = box.start(["chat", "Coder", text]);
  await until("it has begun", () => box.exists("began"));
  configure(box, "daily_budget_usd = 0.5");
  assert.match((await chat.done).stderr, /daily_budget_usd of \$0\.50 is reached/);
});
