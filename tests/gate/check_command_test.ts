import assert from "node:assert/strict";
import { join } from "node:path";
import { isRunning } from "../support/processes.ts";
import { Repository } from "../support/repository.ts";
import { Sandbox, until } from "../support/sandbox.ts";
import { ScriptedProject, teamWith } from "../support/scripted_project.ts";
import { Terminal } from "../support/terminal.ts";

const team = (...keys: string[]) =>
  ["_MEMBER_ alias=Lead provider=mock\n"]
    .concat(keys.map((keys, at) => `_MEMBER_ alias=Coder${at + 1} provider=mock ${keys}\n`)).join(
      "",
    );

const checkouts = (box) => [...Deno.readDirSync(join(box.lmctlHome, "checkouts"))];

Deno.test("check runs set-up and the check on a commit every time, with no seed and no turn", async () => {
  const teamfile = team('setup="echo made > made" check="cat made a.txt; echo >> ~/runs"');
  await using box = await Repository.with(teamfile, { "a.txt": "old\n" });
  box.write("a.txt", "new\n");
  const { code, stdout, stderr } = await box.run(["check"]);
  assert.equal(code, 0);
  assert.match(
    stdout,
    /^setup: echo made > made\ncheck: cat .*\nmade\nold\n✓ \w{7} passed the check/,
  );
  assert.equal(stderr, "notice: uncommitted changes are left out: a.txt\n");
  assert.deepEqual((await box.json(["check"])).uncommitted, ["a.txt"]);
  await box.commit();
  const [now, before] = [await box.json(["check"]), await box.json(["check", "HEAD~"])];
  assert.deepEqual([now.status, now.commit], ["ok", await box.git(["rev-parse", "HEAD"])]);
  assert.deepEqual([now.check.output, before.check.output], ["made\nnew", "made\nold"]);
  assert.equal(box.read(now.log), "made\nnew\n");
  assert.equal(box.read(join(box.home, "runs")), "\n".repeat(4));
  assert.deepEqual([box.query("SELECT * FROM turns"), checkouts(box)], [[], []]);
  assert.equal(box.read("team.lmctl"), teamfile);
});

Deno.test("a failing check or set-up exits with 1, the cause and a hint", async () => {
  const files = { ".gitignore": "ignored\n", "ignored": "" };
  await using box = await Repository.with(team('check="cat ignored | head"'), files);
  const { code, stdout, stderr } = await box.run(["check"]);
  assert.equal(code, 1);
  assert.match(stdout, /ignored: No such file/);
  assert.match(
    stderr,
    /^error: \w{7} failed the check: `cat ignored \| head` exited with code 1\n/,
  );
  assert.match(stderr, /hint: .*setup=.*\nhint: `lmctl check --shell`/);
  box.edit("team.lmctl", "check=", 'setup="exit 3" check=');
  assert.match(await box.fails(["check"]), /^error: .* set-up: `exit 3` .*\nhint: correct setup=/);
  const { errorKind, check } = await box.json(["check"]);
  assert.deepEqual([errorKind, check.command, check.exitCode], ["check_failed", "exit 3", 3]);
  box.edit("team.lmctl", 'setup="exit 3"', "copy=ignored");
  await box.ok(["check"]);
});

Deno.test("each different check runs once, or only that of --for", async () => {
  await using box = await Repository.with(team("check=false", "check=true", "check=true", ""));
  const { checks } = await box.json(["check"]);
  assert.deepEqual(checks.map(({ members, status }) => `${members} ${status}`), [
    "Coder1 error",
    "Coder2,Coder3 ok",
  ]);
  assert.match(await box.fails(["check"]), /no check for Coder4\n[^]*--for Coder1 --shell/);
  await box.ok(["check", "--for", "Coder2", "--team", "../project/team.lmctl"], { cwd: box.home });
  assert.match(
    await box.fails(["check", "--for", "Coder4"]),
    /no check for Coder4\nhint: .*check=/,
  );
  assert.match(await box.fails(["check", "--for", "Nobody"]), /has no member "Nobody"/);
});

Deno.test("check says what is missing: a check, a commit or a repository", async () => {
  await using box = await Repository.with(team(""));
  assert.match(await box.fails(["check"]), /There is no check for Coder1/);
  for (const rev of ["nope", "HEAD^{tree}", "^HEAD", "--all", ""]) {
    assert.match(await box.fails(["check", "--", rev]), /has no commit "/);
  }
  assert.match(await box.fails(["check", "team.lmctl"]), /hint: name a teamfile with --team/);
  await using bare = new Sandbox();
  bare.write("team.lmctl", team("check=true"));
  assert.match(await bare.fails(["check"]), /Cannot find a commit to check in .*\nhint: /);
});

Deno.test("a check that changed since the team was confirmed doesn't run", async () => {
  await using box = await Repository.with(team("check=true"));
  await box.ok(["seed", "team.lmctl"]);
  box.edit("team.lmctl", "check=true", 'check="touch ~/ran"');
  for (const flags of [[], ["--shell"]]) {
    assert.match(await box.fails(["check", ...flags]), /more than was confirmed.*\nhint: .*seed/);
  }
  assert.ok(!box.exists(join(box.home, "ran")));
});

Deno.test("a member may run the check, but gets no shell", async () => {
  await using box = await ScriptedProject.with(teamWith("", "echo checked"));
  await box.ok(["seed", "team.lmctl"]);
  await box.turn("Coder", "try", "{ lmctl check; lmctl check --shell || true; } > ~/said 2>&1");
  assert.match(box.read(join(box.home, "said")), /checked\n✓[^]*A shell is for a person/);
});

Deno.test("a hook that would stop a run is named", async () => {
  await using box = await Repository.with(team("check=true"));
  box.writeScript(".git/hooks/pre-commit", "#!/bin/sh\nno-such-linter\n");
  const { code, stdout, stderr } = await box.run(["check"]);
  assert.equal(code, 0);
  assert.match(stdout, /no-such-linter: not found/);
  assert.match(stderr, /warning: the pre-commit hook fails .*--no-verify/);
});

Deno.test("output shows while the check runs, and Ctrl-C ends it and removes its checkout", async () => {
  await using box = await Repository.with(team('check="echo pid $$; exec sleep 600"'));
  const running = box.start(["check"]);
  const [, pid] = await until("it has printed", () => running.stdout.match(/^pid (\d+)\n/m));
  assert.equal((await running.end("SIGINT")).code, 130);
  assert.deepEqual([isRunning(Number(pid)), checkouts(box)], [false, []]);
});

Deno.test("--shell opens a shell in the set-up checkout, which outlives Ctrl-C", async () => {
  await using box = await Repository.with(team('setup="echo from-setup > made"', "setup=true"));
  assert.match(await box.fails(["check", "--shell"]), /aren't all set up alike\nhint: .*--for/);
  await using terminal = await Terminal.open(box);
  await terminal.enter("PS1='in> ' SHELL=/bin/sh lmctl check --shell --for Coder1; echo code $?");
  await terminal.shows(/^in>$/m);
  await terminal.press("C-c");
  await terminal.shows(/\^C\s+in>$/);
  await terminal.enter("cat made");
  await terminal.shows(/^from-setup$/m);
  await terminal.enter("exit");
  await terminal.shows(/^code 0$/m);
  assert.deepEqual(checkouts(box), []);
});
