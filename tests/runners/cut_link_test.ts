/** It waits for silence to be noticed, and in a file of its own it does so beside the other tests. */
import assert from "node:assert/strict";
import { Project } from "./support/project.ts";
import { SshHosts } from "./support/ssh_hosts.ts";

Deno.test("a link that is cut in a run of 30 tasks costs no round, and nothing goes on behind it", async () => {
  await using rig = await SshHosts.start();
  await using box = await Project.on(rig, 2);
  await box.prepare('check="sh check.sh" copy=".env"', {
    "check.sh": box.hold(0.5),
    ".gitignore": ".env\n",
  });
  box.write(".env", "PASSWORD=made-up-for-this-test\n");
  await box.addIndependentTasks(30);
  const run = box.startRun();
  await box.untilLanded(run, 8);
  await box.freezeCheck(run, /^build2$/);
  await rig.hosts[1].cut();
  await box.assertAllLand(run);
  assert.match(run.stdout + run.stderr, /build2/);
  await box.assertNothingLeft();
});
