/** Without a working sandbox nothing runs and nothing is spent. These need no bubblewrap. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { fixFor, installLine } from "../../team/programs/sandbox/fix.ts";
import { Repository } from "../support/repository.ts";

const linuxOnly = { ignore: Deno.build.os !== "linux" };
const TEAM = '_MEMBER_ alias=Coder provider=mock check="touch $HOME/checked"\n';
const SKIP_OPTIONS = 'until [ "$1" = --chdir ]; do shift; done; cd "$2"; shift 2';

const BWRAPS: Record<string, [script: string | undefined, found: RegExp]> = {
  "is missing": [undefined, /bubblewrap isn't installed/],
  "is broken": [
    "echo 'bwrap: setting up uid map: Permission denied' >&2; exit 1",
    /ran no command: bwrap: setting up uid map/,
  ],
  "runs nothing": ["exit 0", /ran no command: it exited with 0/],
  "confines nothing": [`${SKIP_OPTIONS}; exec "$@"`, /let a command write outside its folder/],
  "hides nothing": [
    `${SKIP_OPTIONS}; "$@"; /bin/rm ../written`,
    /let a command read a hidden file/,
  ],
};

async function withoutSandbox(script?: string, team = TEAM) {
  const box = await Repository.with(team);
  delete box.env.LMCTL_SANDBOX;
  if (script) box.writeScript(join(box.bin, "bwrap"), `#!/bin/sh\n${script}\n`);
  return box;
}

function assertNothingRan(box: Repository) {
  assert.ok(!box.exists(join(box.home, "checked")));
  assert.deepEqual(
    box.query("SELECT kind, prompt FROM turns WHERE prompt != '' AND kind != 'seed'"),
    [],
  );
}

for (const [name, [script, found]] of Object.entries(BWRAPS)) {
  Deno.test(`a task run spends nothing if bwrap ${name}`, linuxOnly, async () => {
    await using box = await withoutSandbox(script);
    await box.add("a", "!write a.txt yes");
    const { errorKind, message } = await box.json(["task", "run"]);
    assert.equal(errorKind, "no_sandbox");
    assert.match(message, found);
    assertNothingRan(box);
    assert.deepEqual(await box.states(), { a: "queued" });
    const { sandbox } = await box.json(["diagnose"]);
    assert.equal(sandbox.state, "broken");
    assert.match(sandbox.message, found);
  });
}

Deno.test(
  "a checked chat or flow, and lmctl check, run nothing without a sandbox",
  linuxOnly,
  async () => {
    await using box = await withoutSandbox();
    await box.ok(["seed", "team.lmctl"]);
    const said = await box.fails(["chat", "team.lmctl:Coder", "!write a.txt yes"]);
    assert.match(said, /bubblewrap isn't installed\nhint: .*bubblewrap.*`sandbox = false`/);
    const flow = await box.json(["flow", "team.lmctl", "Write a file"]);
    assert.equal(flow.errorKind, "no_sandbox");
    assert.equal((await box.json(["check"])).errorKind, "no_sandbox");
    assertNothingRan(box);
  },
);

Deno.test("a checked merge changes nothing without a sandbox", linuxOnly, async () => {
  await using box = await withoutSandbox(
    undefined,
    "_MEMBER_ alias=Coder provider=mock worktree=yes\n",
  );
  await box.ok(["seed", "team.lmctl"]);
  await box.ok(["chat", "team.lmctl:Coder", "!write a.txt yes"]);
  const { errorKind } = await box.json(["merge", "team.lmctl:Coder", "--check", "true"]);
  assert.equal(errorKind, "no_sandbox");
  assert.ok(!box.exists("a.txt"));
});

Deno.test("a chat that runs no command never starts bwrap", linuxOnly, async () => {
  await using box = await withoutSandbox("", "_MEMBER_ alias=Coder provider=mock\n");
  box.writeScript(join(box.bin, "bwrap"), `#!/bin/sh\necho >${box.home}/started\n`);
  await box.ok(["seed", "team.lmctl"]);
  assert.equal(await box.ok(["chat", "team.lmctl:Coder", "!say hello"]), "hello");
  assert.ok(!box.exists(join(box.home, "started")));
});

Deno.test("only the settings turn the sandbox off, and report and diagnose say so", async () => {
  await using box = await withoutSandbox();
  box.write(join(box.lmctlHome, "config.toml"), "sandbox = false\n");
  await box.add("a", "!write a.txt yes");
  await box.ok(["task", "run"]);
  assert.ok(box.exists(join(box.home, "checked")));
  assert.equal((await box.ok(["report"])).match(/sandbox is off/g)?.length, 1);
  assert.match(await box.ok(["diagnose"]), /^Sandbox: off/m);
});

Deno.test("the fix is the one for that system", () => {
  const [ubuntu, fedora] = [{ release: "ID=ubuntu\nID_LIKE=debian" }, { release: "ID=fedora" }];
  const denied = "bwrap: setting up uid map: Permission denied";
  assert.equal(installLine("bubblewrap", ubuntu), "run `sudo apt-get install bubblewrap`");
  assert.equal(installLine("socat", fedora), "run `sudo dnf install socat`");
  assert.match(
    fixFor("/usr/bin/bwrap", denied, ubuntu),
    /profile bwrap \/usr\/bin\/bwrap .*userns/,
  );
  assert.match(
    fixFor("bwrap", denied, { ...ubuntu, container: "docker" }),
    /systempaths=unconfined/,
  );
  assert.match(fixFor("bwrap", "Creating new namespace failed", fedora), /max_user_namespaces/);
  assert.match(fixFor("bwrap", "let a command read a hidden file", fedora), /real bubblewrap/);
});
