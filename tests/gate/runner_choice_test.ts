import assert from "node:assert/strict";
import { byShell, StandIn } from "../support/stand_in.ts";
import { Driver } from "./driver.ts";

const linuxOnly = { ignore: Deno.build.os !== "linux" };
const TEAM = `_MEMBER_ alias=Lead provider=claude
_MEMBER_ alias=Coder provider=mock worktree=yes check="pwd"\n`;

async function project() {
  return (await Driver.with({ "team.lmctl": TEAM })).onHost();
}

Deno.test("only the operator chooses a runner, and only one that exists", linuxOnly, async () => {
  await using box = await project();
  assert.match(await box.ok(["check"]), /^check on lab:host: pwd\n.*lmctl-slot/m);
  assert.match(await box.ok(["check", "--runner", "local"]), /^check: pwd\n.*checkouts/m);
  const { code, stderr } = await box.run(["check", "--runner", "lab,lob"]);
  assert.equal(code, 2);
  assert.match(stderr, /no runner "lob"\nhint: choose from local, lab/);
  new StandIn(box);
  await box.ok(["seed", "team.lmctl"]);
  for (const command of [["check"], ["merge", "Coder"]]) {
    const said = await box.ok(["chat", "Lead", byShell(...command, "--runner", "local")]);
    assert.match(said, /Only the operator may choose a runner/);
  }
});

Deno.test(
  "a machine with no sandbox can have its tasks checked on a runner",
  linuxOnly,
  async () => {
    await using box = await project();
    delete box.env.LMCTL_SANDBOX;
    await box.add("a", "!write a.txt yes");
    assert.equal(
      (await box.json(["task", "run", "--runner", "lab,local"])).errorKind,
      "no_sandbox",
    );
    await box.ok(["task", "run", "--runner", "lab"]);
    assert.deepEqual(await box.states(), { a: "landed" });
    assert.match(await box.ok(["diagnose"]), /^Sandbox: broken.*\nRunner lab:host: working/m);
  },
);

Deno.test(
  "work whose check always ends its slot fails, and the run goes on",
  linuxOnly,
  async () => {
    await using box = (await Driver.with({
      "team.lmctl": '_MEMBER_ alias=Coder provider=mock check=". ./check.sh" rounds=1\n',
      "check.sh": "[ ! -e fatal.txt ] || kill -9 $PPID\n",
    })).onHost();
    await box.add("fatal", "!write fatal.txt x");
    await box.add("fine", "!write fine.txt x");
    await box.run(["task", "run"]);
    assert.deepEqual(await box.states(), { fatal: "failed check_failed", fine: "landed" });
    assert.match((await box.tasks()).fatal.reason, /lost its runner's slot[^]*lab:host/);

    await box.change({ "fatal.txt": "the base's" });
    await box.add("later", "!write later.txt x");
    const { stderr } = await box.run(["task", "run", "--allow-failing"]);
    assert.match(stderr, /Cannot run on lab:host/);
    assert.equal((await box.states()).later, "queued");
  },
);

Deno.test("a host whose sandbox confines nothing runs no check", linuxOnly, async () => {
  await using box = (await project()).onHost("sandbox = true");
  box.writeScript(
    `${box.bin}/bwrap`,
    '#!/bin/sh\nuntil [ "$1" = --chdir ]; do shift; done; shift 2; exec "$@"\n',
  );
  const { errorKind, message } = await box.json(["check"]);
  assert.equal(errorKind, "no_sandbox");
  assert.match(message, /lab:host: .*bwrap let a command out of its folder/);
});

Deno.test("a rebuild checks another team's commit on that team's runner", linuxOnly, async () => {
  await using box = (await Driver.with({
    "team.lmctl": "_MEMBER_ alias=Coder provider=mock check=true\n",
    "other/team.lmctl": '_MEMBER_ alias=Coder provider=mock check=". ./check.sh"\n',
    "other/check.sh": "case $PWD in *lmctl-slot*) exit 1 ;; esac\n",
  })).onHost();
  const other = ["--team", "other/team.lmctl"];
  await box.add("a", "!write a.txt a");
  await box.ok(["task", "run", "--into", "shared", "--runner", "lab"]);
  await box.add("b", "!write b.txt b", ...other);
  await box.ok(["task", "run", "--into", "shared", "--runner", "local", ...other]);
  await box.ok(["task", "drop", "a"]);
  assert.equal(await box.git(["log", "--format=", "--name-only", "main..shared"]), "other/b.txt");
});
