/** It waits for silence to be noticed, and in a file of its own it does so beside the other tests. */
import { Project } from "./support/project.ts";
import { SshHosts } from "./support/ssh_hosts.ts";

Deno.test("with every host gone the run stops with the cause, and the next lands the rest", async () => {
  await using rig = await SshHosts.start();
  await using box = await Project.on(rig);
  await box.prepare('check="sh check.sh"', { "check.sh": box.hold(0.5) });
  await box.addIndependentTasks(6);
  const run = box.startRun();
  await box.untilLanded(run, 1);
  await box.freezeCheck(run, /./);
  for (const host of rig.hosts) await host.cut();
  await box.assertStops(run, /build[12]/);
  await box.assertNothingLeft();
  for (const host of rig.hosts) await host.mend();
  await box.assertAllLand(box.startRun());
});
