/** A git that hangs can be ended, and holds up nothing but its own work. */
import assert from "node:assert/strict";
import { gitOutput } from "../../team/base/git/mod.ts";
import { listProcesses } from "../../team/base/platform/mod.ts";
import { findProgram } from "../../team/base/platform/programs.ts";
import { isRunning } from "../support/processes.ts";
import { Repository } from "../support/repository.ts";
import { until } from "../support/sandbox.ts";

const TEAM = "_MEMBER_ alias=Coder provider=mock worktree=yes check=true\n";

/** Suspends the next git with one of these commands in the project. It gives the wait for that. */
function suspendGit(box: Repository, commands: string) {
  Deno.removeSync(`${box.bin}/git`);
  box.writeScript(
    `${box.bin}/git`,
    `#!/bin/sh
for word; do case $word in ${commands})
  [ -e "$HOME/pid" ] || { echo $$ >"$HOME/pid"; kill -STOP $$; } ;; esac; done
exec ${findProgram("git")} "$@"\n`,
  );
  const file = `${box.home}/pid`;
  return () => until("git is suspended", () => box.exists(file) && Number(box.read(file)));
}

/** A failed test must not wait for ever on a git that nothing has ended. */
async function assertEnds(pid: number, run: { exited: boolean }) {
  try {
    await until("lmctl and its git have ended", () => run.exited && !isRunning(pid));
  } finally {
    if (isRunning(pid)) Deno.kill(pid, "SIGKILL");
  }
}

const WAYS = {
  "SIGTERM": { flags: [], stop: (_, chat) => void chat.end("SIGTERM"), said: /SIGTERM/ },
  "--timeout": { flags: ["--timeout", "1s"], stop: () => {}, said: /git didn't finish/ },
  "stop": { flags: [], stop: (box) => box.start(["stop", "Coder"]), said: /`lmctl stop`/ },
};

for (const [way, { flags, stop, said }] of Object.entries(WAYS)) {
  Deno.test(`${way} ends a chat whose git is suspended`, async () => {
    await using box = await Repository.with(TEAM);
    await box.ok(["seed"]);
    const suspended = suspendGit(box, "write-tree");
    const chat = box.start(["chat", "Coder", "!write a.txt a", ...flags]);
    const pid = await suspended();
    stop(box, chat);
    await assertEnds(pid, chat);
    assert.match((await chat.done).stderr, said);
    await box.ok(["chat", "Coder", "!write a.txt a"]);
  });
}

Deno.test("a run says which git it waits for, other repositories go on, and stop --all ends it", async () => {
  await using box = await Repository.with(TEAM);
  await box.add("a", "!write a.txt a");
  box.write("../other/team.lmctl", TEAM);
  for (const args of ["init -q", "add .", "commit -qm Start"]) {
    await box.git(args.split(" "), { cwd: "../other" });
  }
  const suspended = suspendGit(box, "read-tree|worktree");
  const run = box.start(["task", "run"]);
  const pid = await suspended();
  try {
    const other = box.start(["seed"], { cwd: "../other" });
    await until("the other team is seeded", () => other.code === 0);
    await until(
      "the run says why it waits",
      () => run.stderr.includes(`(pid ${pid}), which is susp`),
    );
  } finally {
    box.start(["stop", "--all"]);
    await assertEnds(pid, run);
  }
  await box.ok(["task", "run"]);
  assert.deepEqual(await box.states(), { a: "landed" });
});

Deno.test("a git that is killed has given no answer", async () => {
  await using box = await Repository.with(TEAM);
  await box.ok(["seed"]);
  const suspended = suspendGit(box, "merge-base");
  const diff = box.start(["diff", "Coder"]);
  Deno.kill(await suspended(), "SIGKILL");
  assert.match((await diff.done).stderr, /git merge-base in .* was ended by SIGKILL/);
});

Deno.test("a git that only looks is run again if a signal to the process group ends it", async () => {
  await using box = await Repository.with(TEAM);
  await box.ok(["seed"]);
  const suspended = suspendGit(box, "rev-parse");
  const chat = box.start(["chat", "Coder", "!write a.txt a"]);
  const pid = await suspended();
  for (const signal of ["SIGTERM", "SIGCONT"]) Deno.kill(pid, signal);
  const { code, stderr } = await chat.done;
  assert.equal(code, 0, stderr);
  assert.doesNotMatch(stderr, /SIGTERM/);
});

Deno.test("a git that only looks lets a partial clone fetch, outside lmctl's process group", async () => {
  await using box = await Repository.with(TEAM);
  box.write("team.lmctl", "second\n");
  await box.git(["commit", "-qam", "Second"]);
  await box.git(["config", "uploadpack.allowFilter", "true"]);
  const [clone, groups] = [`${box.root}/partial`, `${box.root}/groups`];
  await box.git(["clone", "-q", "--filter=blob:none", `file://${box.dir}`, clone]);
  const serve = `ps -o pgid= -p $$ >>${groups}; git upload-pack`;
  await box.git(["config", "remote.origin.uploadpack", serve], { cwd: clone });
  assert.equal(await gitOutput(clone, ["cat-file", "blob", "HEAD^:team.lmctl"]), TEAM.trim());
  const own = (await listProcesses()).find(({ pid }) => pid === Deno.pid).group;
  assert.deepEqual(box.read(groups).trim().split("\n").map((group) => Number(group) === own), [
    false,
  ]);
});
