import assert from "node:assert/strict";
import { assertUnusable, conformance } from "./conformance.ts";
import { SshHosts } from "./support/ssh_hosts.ts";

const test = conformance("ssh", SshHosts.start);

for (const [program, cause] of [["tar", /\btar\b/], ["bwrap", /bubblewrap|bwrap/]] as const) {
  test(`a missing ${program} is named`, async (box, { hosts: [host] }) => {
    box.configure(`ssh = ["${host.name}"]`);
    await using _ = await host.without(program);
    await assertUnusable(box, cause);
  });
}

test("with sandbox = false a host needs no bubblewrap, and hides nothing", async (box, rig) => {
  box.configure('ssh = ["build1"]\nsandbox = false');
  await using _ = await rig.hosts[0].without("bwrap");
  await box.prepare(`check="cat ${rig.privateFile}"`);
  assert.equal(await box.passes(), "made up");
});

test("a check has no network but its own loopback, and set-up has the host's", async (box) => {
  const links = "grep -c cable /proc/net/dev";
  await box.prepare(`setup="${links} >links || :" check="cat links; ${links} || :"`);
  assert.equal(await box.passes(), "1\n0");
});

for (
  const [when, command] of [["the files arrive", "true"], [
    "the check runs",
    "cat big big big >out",
  ]]
) {
  test(`a disk that fills up while ${when} costs no round`, async (box, rig) => {
    await using _ = await rig.hosts[0].withRoom(command === "true" ? "256k" : "4m");
    await box.prepare(`check="${command}"`, { big: "x".repeat(1_500_000) });
    await box.addIndependentTasks(3);
    await box.assertAllLand(box.startRun());
  });
}

test("--runner chooses for check, task run and merge", async (box) => {
  box.edit(`${box.lmctlHome}/config.toml`, 'runner = "there"', 'runner = "local"');
  await box.prepare('check="sh check.sh" worktree=yes', { "check.sh": "whereami | grep ssh" });
  await box.fails(["check"]);
  await box.ok(["check", "--runner", "there"]);
  await box.addIndependentTasks(1);
  await box.assertAllLand(box.startRun("--runner", "there"));
  await box.ok(["seed", "team.lmctl"]);
  await box.commit();
  await box.run(["chat", "M0", "!write a.txt a", "--rounds", "1"]);
  await box.ok(["merge", "M0", "--runner", "there"]);
  assert.ok(box.exists("a.txt"));
});
