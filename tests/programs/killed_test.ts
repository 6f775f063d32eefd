/** What is left when lmctl is killed, and no further command is run. */
import assert from "node:assert/strict";
import { findProgram } from "../../team/base/platform/programs.ts";
import { flowArgs, planOf } from "../backlog/flow/plans.ts";
import { processesOf } from "../faults/processes.ts";
import { isRunning } from "../support/processes.ts";
import { Repository } from "../support/repository.ts";
import { type Sandbox, until } from "../support/sandbox.ts";
import { StandIn } from "../support/stand_in.ts";

/** It ignores SIGTERM, and has none of lmctl's marks. It ends with the test's folder. */
const STUBBORN = `trap '' TERM; : > "$HOME/began"
exec env -i HOME="$HOME" PATH="$PATH" sh -c 'while [ -d "$HOME" ]; do sleep 1; done'`;

const began = (box: Sandbox) => until("it has begun", () => box.exists(`${box.home}/began`));
const nothingLeft = (box: Sandbox) =>
  until("no process is left", async () => (await processesOf(box)).length === 0);

Deno.test("a provider and its child end when lmctl is killed with its process group", async () => {
  await using box = await StandIn.seeded();
  const chat = new Deno.Command(`${box.bin}/lmctl`, {
    args: ["chat", "Lead", "%daemon\n%hold work"],
    cwd: box.dir,
    clearEnv: true,
    env: box.env,
    stdout: "null",
    detached: true,
  }).spawn();
  await box.cli.reached("work");
  Deno.kill(-chat.pid, "SIGKILL");
  await chat.status;
  await nothingLeft(box);
});

Deno.test("a flow's check ends when the flow is killed, though it hides and ignores SIGTERM", async () => {
  await using box = await Repository.with("", { "check.sh": STUBBORN });
  const plan = planOf(["o1", "a", "!write a.txt a"]);
  const flow = box.start([...flowArgs(box, plan), "--check", "exec sh check.sh"]);
  await began(box);
  await flow.end("SIGKILL");
  await nothingLeft(box);
});

Deno.test("a check that hides ends with a killed lmctl, though ps is slow", async () => {
  await using box = await Repository.with("", { "check.sh": STUBBORN });
  const plan = planOf(["o1", "a", "!write a.txt a"]);
  const flow = box.start([...flowArgs(box, plan), "--check", "exec sh check.sh"]);
  await began(box);
  Deno.removeSync(`${box.bin}/ps`);
  box.writeScript(
    `${box.bin}/ps`,
    `#!/bin/sh\n${findProgram("ps")} "$@"\n[ -e "$HOME/slept" ] || sleep 3\n: > "$HOME/slept"\n`,
  );
  await flow.end("SIGKILL");
  await nothingLeft(box);
});

Deno.test("a suspended git ends when lmctl is killed, and leaves no lock file", async () => {
  await using box = await Repository.with("_MEMBER_ alias=Coder provider=mock\n");
  await box.add("a", "!write a.txt a");
  Deno.removeSync(`${box.bin}/git`);
  // The hook runs while git holds its lock on the branch.
  box.writeScript(
    `${box.home}/hooks/reference-transaction`,
    `#!/bin/sh\ngrep -q landed && kill -STOP $PPID && : > "$HOME/began"\nexit 0\n`,
  );
  box.writeScript(
    `${box.bin}/git`,
    `#!/bin/sh
for word; do shift; [ "$word" = core.hooksPath=/dev/null ] && word="core.hooksPath=$HOME/hooks"
  set -- "$@" "$word"; done
exec ${findProgram("git")} "$@"\n`,
  );
  const run = box.start(["task", "run"]);
  await began(box);
  const lock = ".git/refs/heads/lmctl/team/landed.lock";
  assert.ok(box.exists(lock));
  await run.end("SIGKILL");
  await nothingLeft(box);
  assert.ok(!box.exists(lock));
});

Deno.test("a dev server that an agent leaves ends with its turn, which it doesn't hold up", async () => {
  await using box = await StandIn.seeded();
  const pid = Number(await box.ok(["chat", "Lead", "%daemon"]));
  const isLeft = isRunning(pid);
  if (isLeft) Deno.kill(pid);
  assert.ok(pid > 0 && !isLeft);
  await nothingLeft(box);
});

Deno.test("detached work outlives the command that started it, and the death of another lmctl", async () => {
  await using box = await StandIn.seeded();
  const busy = await box.cli.occupy("Lead");
  const { message_id: id } = await box.json(["chat", "Coder", "%hold work\n%say done", "--detach"]);
  await box.cli.reached("work");
  await busy.end("SIGKILL");
  await until("Lead's provider has ended", () => !isRunning(box.cli.calls()[0].pid));
  box.cli.open("work");
  assert.equal(await box.ok(["mail", "read", id, "--wait"]), "done");
  await nothingLeft(box);
});

/** Has git run a script, which mustn't read its input, as it checks out each file that ends in .slow. */
async function onCheckout(box: Repository, script: string) {
  box.writeScript(`${box.home}/smudge`, `#!/bin/sh\n${script}\nexec cat\n`);
  box.write(".git/info/attributes", "*.slow filter=slow\n");
  await box.git(["config", "filter.slow.smudge", `${box.home}/smudge`]);
}

/** A merge whose git has changed a.txt and added b.txt in the checkout, and then waits for `go`. */
async function halfMerged(before = "") {
  const box = await Repository.with("_MEMBER_ alias=Coder provider=mock worktree=yes\n", {
    "a.txt": "old",
  });
  await box.ok(["seed"]);
  await box.commit();
  await box.ok(["chat", "Coder", "!write a.txt new\n!write b.txt new\n!write c.slow new"]);
  await onCheckout(
    box,
    `if [ "$(pwd -P)" = "${box.dir}" ]; then ${before}
    : > "$HOME/began"; while [ -d "$HOME" ] && [ ! -e "$HOME/go" ]; do sleep 0.1; done; fi`,
  );
  const merge = box.start(["merge", "Coder"]);
  await began(box);
  assert.ok(box.exists("b.txt"));
  return Object.assign(box, { merge });
}

Deno.test("a merge that is killed in its last step leaves the checkout as it was, or merged whole", async () => {
  for (const getsThrough of [false, true]) {
    await using box = await halfMerged();
    await box.merge.end("SIGKILL");
    if (getsThrough) box.write(`${box.home}/go`, "");
    await nothingLeft(box);
    assert.equal(await box.git(["status", "--porcelain"]), "");
    assert.equal(box.read("a.txt").trim(), box.exists("c.slow") ? "new" : "old");
    if (!getsThrough) assert.ok(!box.exists("b.txt"));
    assert.ok(!box.exists(".git/lmctl-backup"));
    box.write(`${box.home}/go`, "");
    await box.ok(["merge", "Coder"]);
    assert.ok(box.exists("c.slow"));
  }
});

Deno.test("a daemon that git has left, as gpg-agent or a shared ssh connection is, outlives a kill", async () => {
  const daemon = `const [command, ...args] = Deno.args;
    const child = new Deno.Command(command, { args, detached: true, stdin: "null", stdout: "null", stderr: "null" }).spawn();
    child.unref(); console.log(child.pid);`;
  await using box = await halfMerged(
    `${Deno.execPath()} eval '${daemon}' ${findProgram("sleep")} 60 >"$HOME/pid" </dev/null`,
  );
  const pid = Number(box.read(`${box.home}/pid`));
  await box.merge.end("SIGKILL");
  await until(
    "all else has ended",
    async () => (await processesOf(box)).every((p) => p.pid === pid),
  );
  assert.ok(isRunning(pid));
  Deno.kill(pid);
});

Deno.test("with no ps, commands still work after a turn was killed", async () => {
  await using box = await Repository.with("_MEMBER_ alias=Coder provider=mock\n");
  await box.ok(["seed"]);
  const chat = box.start(["chat", "Coder", "!write began x\n!sleep 600"]);
  await until("it has begun", () => box.exists("began"));
  await chat.end("SIGKILL");
  await nothingLeft(box);
  Deno.removeSync(`${box.bin}/ps`);
  assert.deepEqual((await box.json(["diagnose"])).missingPrograms, ["ps"]);
});
