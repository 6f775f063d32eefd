import assert from "node:assert/strict";
import { join } from "node:path";
import * as library from "../../mod.ts";
import { LAUNCHER, writeLauncher } from "../../team/programs/launcher/launcher.ts";
import { permissionFlags } from "../../team/base/platform/deno_arguments.ts";
import { examplesIn } from "../programs/plugins/support.ts";
import { isRunning } from "../support/processes.ts";
import { ROOT, Sandbox } from "../support/sandbox.ts";
import { StandIn } from "../support/stand_in.ts";
import { assertDelegated, project, TASK } from "./support.ts";

const MOD = join(ROOT, "mod.ts");
const RUN = ["run", "-q", "--no-config", ...permissionFlags()];

/** Writes a script that prints the value of an expression, and gives its command line. */
function script(box: Sandbox, expression: string) {
  const source = `import { ${Object.keys(library)} } from ${JSON.stringify(MOD)};
    console.log(JSON.stringify(await (${expression})));`;
  return [Deno.execPath(), ...RUN, box.write("script.ts", source)];
}

async function evaluate(box: Sandbox, expression: string, env = {}) {
  const [program, ...args] = script(box, expression);
  const { code, stdout, stderr } = await box.spawn(program, args, { env }).done;
  assert.deepEqual({ code, stderr }, { code: 0, stderr: "" });
  return JSON.parse(stdout);
}

Deno.test("the library exports these functions, and no others", () => {
  assert.equal(
    Object.keys(library).join(" "),
    "addTask answer approve chat deny keepWarm lint listAsks listTasks parseTeamfile runTasks seed " +
      "steer streamChat",
  );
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
  const args = [
    "test",
    "-q",
    "--doc",
    ...config,
    ...permissionFlags(),
    join(ROOT, "team", "api", "library"),
  ];
  const { stdout, stderr } = await box.spawn(Deno.execPath(), args, { env: { NO_COLOR: "1" } })
    .done;
  assert.match(stdout, /10 passed \| 0 failed/, stdout + stderr);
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

Deno.test("a script's work is checked, and its tasks land", async () => {
  await using box = new Sandbox();
  // A file that this process has written may not run, so the launcher is copied into place.
  box.writeScript(join(box.bin, LAUNCHER), box.read(writeLauncher(box.root)));
  await box.git(["init"]);
  await box.git(["commit", "--allow-empty", "-m", "start"]);
  await box.seed("team.lmctl", "_MEMBER_ alias=Lead provider=mock\n");
  const [passed, failed, mismatch, missing, , , run] = await evaluate(
    box,
    `(async () => [
      await chat("Lead", "!spend 2\\n!say hi", { check: "true" }),
      await chat("Lead", "hi", { check: "false", rounds: 1 }),
      await chat("Lead", "!say 1.5", { schema: { type: "integer" }, rounds: 1 }),
      await chat("Lead", "hi", { attach: ["missing.png"] }),
      await addTask("team.lmctl", "Good\\n!write a.txt a"),
      await addTask("team.lmctl", "Bad\\n!write b.txt b", { check: "test ! -e b.txt" }),
      await runTasks("team.lmctl", { rounds: 1 }),
    ])()`,
  );
  assert.deepEqual([passed.rounds, passed.totalCostUsd], [1, 2], passed.message);
  assert.deepEqual([failed.errorKind, mismatch.errorKind], ["check_failed", "schema_mismatch"]);
  assert.match(missing.message, /^Cannot attach missing.png/);
  assert.equal(run.status, "error");
  assert.deepEqual(run.tasks.map((task) => task.errorKind ?? task.state), [
    "landed",
    "check_failed",
  ]);
});

Deno.test("a stream has teammates' events too, in a turn as well, and leaving it ends the turn", async () => {
  await using box = await StandIn.seeded();
  box.write("notes.txt", "notes");
  const events =
    `Array.fromAsync(streamChat("Mock", "!ask Coder %say hi", { attach: ["notes.txt"] }))`;
  const ran = await box.ok(["chat", "Lead", `%shell ${JSON.stringify(script(box, events))}`]);
  for (const all of [JSON.parse(JSON.parse(ran).stdout), await evaluate(box, events)]) {
    const bounds = all.filter(({ type }) => type === "start" || type === "end");
    assert.deepEqual(bounds.map(({ member, depth }) => member + depth), [
      "Mock0",
      "Coder1",
      "Coder1",
      "Mock0",
    ]);
    assert.equal(all.at(-1).result.status, "ok");
  }
  const next = await evaluate(
    box,
    `(async () => {
      for await (const _ of streamChat("Mock", "!sleep 600")) break;
      return chat("Mock", "!say free");
    })()`,
  );
  assert.equal(next.replyText, "free");
});

Deno.test("a script answers a member's question, and a member's script can't", async () => {
  await using box = await StandIn.seeded();
  const asking = `%shell ${JSON.stringify(["lmctl", "ask", "Which colour?"])}`;
  const [open, { replyText }] = await evaluate(
    box,
    `(async () => {
      let open;
      for await (const event of streamChat("Lead", ${
      JSON.stringify(asking)
    }, { askMs: Infinity })) {
        if (event.type === "asked") await answer((open = await listAsks()).asks[0].id, "teal");
        if (event.type === "result") return [open, event.result];
      }
    })()`,
  );
  assert.equal(open.asks[0].text, "Which colour?");
  assert.match(replyText, /teal/);
  const calls =
    `Promise.all([approve("ask_1"), chat("Mock", "hi", { askMs: 1 }), runTasks("team.lmctl")])`;
  const ran = await box.ok(["chat", "Lead", `%shell ${JSON.stringify(script(box, calls))}`]);
  const kinds = JSON.parse(JSON.parse(ran).stdout).map(({ errorKind }) => errorKind);
  assert.deepEqual(kinds, Array(3).fill("access_denied"));
});
