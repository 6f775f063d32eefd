/** A check that fails at the start says that it was confined, and what may be missing. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { findProgram } from "../../team/base/platform/programs.ts";
import { Terminal } from "../support/terminal.ts";
import { confinedProject, IS_LINUX, prepare } from "./project.ts";

const CASES = [
  ["false", /hint: it ran confined, with only those of your files, ports and variables/],
  ["echo 'Error: connect ECONNREFUSED 127.0.0.1:5432'", /suggests expose=5432 in/],
  ["echo 'Failed to connect to localhost port 6379 after 0 ms'", /suggests expose=6379 in/],
  ['echo "${DATABASE_URL?}"', /suggests expose=\$DATABASE_URL in/],
  ["cat ~/data/set.csv", /suggests expose=~\/data\/set.csv in/],
  ['cat "$(cat where)"', /suggests expose=~\/data\/set.csv in/],
  ["cat ~/nowhere.csv", /it ran confined, with only/],
  ["echo 'getaddrinfo EAI_AGAIN registry.test'", /expose=network in the teamfile, or have setup=/],
  [
    "printf 'getaddrinfo \\033[31mENOTFOUND a.test'",
    /expose=network in the teamfile, or have setup=/,
  ],
  ["echo 'ModuleNotFoundError: No module named six'", /it ran confined, with only/],
  ["echo 'numberOfShops is 0 in ~/data/set.csv'", /it ran confined, with only/],
] as const;

for (const [check, hint] of CASES) {
  Deno.test(`the start check's hint for \`${check}\``, { ignore: !IS_LINUX }, async () => {
    await using box = await confinedProject({ "check.sh": `${check}; false` });
    box.write("where", box.write(join(box.home, "data/set.csv"), "1\n"));
    box.env.DATABASE_URL = "made-up";
    await prepare(box, 'check="sh check.sh"');
    assert.match(await box.fails(["task", "run"]), hint);
  });
}

Deno.test("diagnose shows a working sandbox, and report says nothing of it", async () => {
  await using box = await confinedProject();
  assert.match(await box.ok(["diagnose"]), /^Sandbox: working$/m);
  assert.doesNotMatch(await box.ok(["report"]), /sandbox/i);
});

Deno.test("an exposed port needs socat, and nothing else does", { ignore: !IS_LINUX }, async () => {
  await using box = await confinedProject();
  Deno.removeSync(join(box.bin, "socat"));
  await prepare(box, "check=true");
  await box.ok(["task", "run"]);
  box.edit("team.lmctl", "check=true", "check=true expose=5432");
  await box.ok(["seed", "team.lmctl"]);
  await box.add("b", "!write b.txt yes");
  const { errorKind, message } = await box.json(["task", "run"]);
  assert.equal(errorKind, "no_sandbox");
  assert.match(message, /port 5432: socat isn't installed/);
});

Deno.test("lmctl check gives the hint too, and its shell is confined", async () => {
  await using box = await confinedProject({ "check.sh": "cat ~/notes.txt" });
  const notes = box.write(join(box.home, "notes.txt"), "private\n");
  box.write(join(box.home, "open.txt"), "open\n");
  await prepare(box, 'check="sh check.sh" expose=~/open.txt');
  assert.match(await box.fails(["check"]), /suggests expose=~\/notes.txt in/);
  const seen = await box.ok(["check", "--shell"], { stdin: `cat ${notes}; cat ~/open.txt\n` });
  assert.match(seen, /^open$/m);
  assert.doesNotMatch(seen, /private/);
});

const hasTerminal = IS_LINUX && findProgram("tmux") && findProgram("script");
Deno.test(
  "Ctrl-C in the confined shell ends only its command",
  { ignore: !hasTerminal },
  async () => {
    await using box = await confinedProject();
    box.link("script");
    await prepare(box, "check=true");
    await using terminal = await Terminal.open(box);
    await terminal.enter("SHELL=/bin/sh lmctl check --shell; echo code $?");
    await terminal.enter("echo in $HOME; sleep 600");
    await terminal.shows(/in \/[^]*check-/);
    await terminal.press("C-c");
    await terminal.enter("echo still $((1 + 1)); exit");
    await terminal.shows(/still 2\n[^]*code 0/);
  },
);
