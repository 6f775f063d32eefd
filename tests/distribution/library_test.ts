import assert from "node:assert/strict";
import { join } from "node:path";
import { permissionFlags } from "../../team/supervisor/deno_arguments.ts";
import * as library from "../../mod.ts";
import { examplesIn } from "../plugins/support.ts";
import { isRunning } from "../support/processes.ts";
import { ROOT, Sandbox } from "../support/sandbox.ts";
import { StandIn } from "../support/stand_in.ts";
import { assertDelegated, cacheWithoutLockfile, project, TASK } from "./support.ts";

const MOD = join(ROOT, "mod.ts");
const RUN = ["run", "-q", "--no-config", ...permissionFlags()];

await cacheWithoutLockfile(MOD);
// Members run the program beside mod.ts, which needs more packages.
await cacheWithoutLockfile(join(ROOT, "cli", "main.ts"));

/** Writes a script that prints the value of an expression, and gives its command line. */
function script(box: Sandbox, expression: string) {
  const source = `import { chat, lint, seed } from ${JSON.stringify(MOD)};
    console.log(JSON.stringify(await (${expression})));`;
  return [Deno.execPath(), ...RUN, box.write("script.ts", source)];
}

async function evaluate(box: Sandbox, expression: string, env = {}) {
  const [program, ...args] = script(box, expression);
  const { code, stdout, stderr } = await box.spawn(program, args, { env }).done;
  assert.deepEqual({ code, stderr }, { code: 0, stderr: "" });
  return JSON.parse(stdout);
}

Deno.test("the library exports four functions", () => {
  assert.deepEqual(Object.keys(library), ["chat", "lint", "parseTeamfile", "seed"]);
});

Deno.test("the manual's script runs a team from outside the checkout", async () => {
  await using box = project();
  box.write("script.ts", examplesIn("library.md")[0].replace("/path/to/lmctl/mod.ts", MOD));
  const { stdout, stderr } = await box.spawn(Deno.execPath(), [...RUN, "script.ts", TASK]).done;
  assert.equal(stderr, "");
  assertDelegated(stdout);
});

Deno.test("the examples in the doc comments run", async () => {
  await using box = new Sandbox();
  const config = ["--config", join(ROOT, "deno.json"), "--no-check"];
  const args = ["test", "-q", "--doc", ...config, ...permissionFlags(), MOD];
  const { stdout, stderr } = await box.spawn(Deno.execPath(), args, { env: { NO_COLOR: "1" } })
    .done;
  assert.match(stdout, /4 passed \| 0 failed/, stdout + stderr);
});

Deno.test("a failure is a result that says what went wrong", async () => {
  await using box = await Sandbox.seeded();
  box.write("bad.lmctl", "_MEMBER_ alias=Lead provider=claude\n");
  const [failed, nobody, limit, unseeded, missing, unread] = await evaluate(
    box,
    `Promise.all([
      chat("team.lmctl:Lead", "!fail auth_required"),
      chat("team.lmctl:Nobody", "hi"),
      chat("team.lmctl:Coder", "hi", { timeoutMs: -1 }),
      seed("bad.lmctl"),
      seed("missing.lmctl"),
      lint("missing.lmctl"),
    ])`,
  );
  assert.deepEqual([failed.status, failed.errorKind], ["error", "auth_required"]);
  assert.match(nobody.message, /no member "Nobody"/);
  assert.match(limit.message, /^--timeout is "-1ms", but must be a duration/);
  assert.deepEqual([unseeded.status, unseeded.errorKind], ["error", "not_installed"]);
  assert.match(missing.message, /missing\.lmctl/);
  assert.deepEqual([unread.ok, unread.diagnostics[0].code], [false, "unreadable"]);
});

Deno.test("a held member is busy, and a signal ends its turn and its process", async () => {
  await using box = await StandIn.seeded();
  const [busy, stopped, next] = await evaluate(
    box,
    `(async () => {
      const stop = new AbortController();
      const held = chat("Lead", "%hold gate", { signal: stop.signal });
      const reached = Deno.env.get("HOME") + "/stand_in/gate.reached";
      while (!await Deno.stat(reached).catch(() => false)) await new Promise((r) => setTimeout(r, 20));
      const busy = await chat("Lead", "hi");
      const next = chat("Lead", "%say free", { waitMs: Infinity });
      stop.abort();
      return [busy, await held, await next];
    })()`,
  );
  assert.deepEqual([busy.status, stopped.errorKind, next.replyText], [
    "busy",
    "interrupted",
    "free",
  ]);
  assert.equal(isRunning(box.cli.calls()[0].pid), false);
});

Deno.test("inside a turn a script is that member, never an operator", async () => {
  await using box = await StandIn.seeded();
  box.edit("team.lmctl", "alias=Coder", "alias=Coder access=full");
  const calls = `(async () => [
    await chat("Mock", "hello"), await chat("Lead", "hi"), await seed("team.lmctl"), await chat("Coder", "hi"),
  ])()`;
  const ran = JSON.parse(
    await box.ok(["chat", "Lead", `%shell ${JSON.stringify(script(box, calls))}`]),
  );
  const [mock, itself, , widened] = JSON.parse(ran.stdout);
  assert.match(mock.replyText, /Message from Lead:\nhello$/);
  assert.deepEqual([itself.errorKind, widened.errorKind], ["cycle", "access_denied"]);

  const { LMCTL_TURN } = box.cli.calls()[0].env;
  const late = await evaluate(box, 'chat("Mock", "hello")', { LMCTL_TURN });
  assert.equal(late.status, "error");
  assert.match(late.message, /Cannot reach the turn/);
});

Deno.test("a script in a turn gets its limits checked, and isn't owed a reply that it took", async () => {
  await using box = await StandIn.seeded();
  const calls = `(async () => [
    await chat("Mock", "!say pelican", { waitMs: Infinity }), await chat("Mock", "hi", { budgetUsd: NaN }),
  ])()`;
  const ran = await box.ok(["chat", "Lead", `%shell ${JSON.stringify(script(box, calls))}`]);
  const [taken, refused] = JSON.parse(JSON.parse(ran).stdout);
  assert.equal(taken.replyText, "pelican");
  assert.match(refused.message, /^--budget is "NaN"/);
  await box.ok(["chat", "Lead", "%say next"]);
  const { turns } = await box.json(["tail", "Lead", "-n", "1"]);
  assert.equal(turns[0].prompt, "%say next");
});
