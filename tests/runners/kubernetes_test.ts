import assert from "node:assert/strict";
import { assertUnusable, conformance, imageConformance } from "./conformance.ts";
import { Kubernetes } from "./support/kubernetes.ts";

const test = conformance("kubernetes", Kubernetes.start);
imageConformance(test);

test(
  "a Job has a deadline and its limits, and its pod no host folder or token",
  async (box, rig) => {
    box.configure(`${rig.table}\ncpu = "500m"\nmemory = "1Gi"`);
    await box.prepare('check="sh check.sh"', { "check.sh": box.hold() });
    const run = box.start(["check"]);
    await box.untilHeld(run);
    const { items: [job, { spec: pod }] } = JSON.parse(await rig.kubectl("get jobs,pods -o json"));
    assert.ok(job.spec.activeDeadlineSeconds > 0);
    const { cpu, memory } = pod.containers[0].resources.limits;
    assert.deepEqual([cpu, memory], ["500m", "1Gi"]);
    assert.deepEqual((pod.volumes ?? []).filter((volume) => !volume.emptyDir), []);
    assert.ok(!pod.hostNetwork && !pod.hostPID && !pod.containers[0].securityContext?.privileged);
    await run.end();
  },
);

test(
  "a pod that is deleted in a run of 30 tasks costs no round, and all land",
  async (box, rig) => {
    box.configure(`${rig.table}\nslots = 4`);
    await box.prepare('check="sh check.sh"', { "check.sh": box.hold(0.5) });
    await box.addIndependentTasks(30);
    const run = box.startRun();
    await box.untilLanded(run, 8);
    const { host: pod } = await box.freezeCheck(run, /./);
    await rig.kubectl(`delete pod ${pod}`);
    await box.assertAllLand(run);
  },
);

test("a namespace that doesn't exist is named", async (box, rig) => {
  box.configure(rig.table.replace('"agents"', '"nowhere"'));
  await assertUnusable(box, /nowhere/);
});

test("the cluster removes the Jobs of an lmctl that sleeps, which then goes on", async (box) => {
  await box.prepare('check="sh check.sh"', { "check.sh": box.hold(0.5) });
  await box.addIndependentTasks(3);
  const run = box.startRun();
  await box.untilLanded(run, 1);
  await box.freezeCheck(run, /./);
  Deno.kill(run.pid, "SIGSTOP");
  await box.assertNothingLeft(5 * 60_000).finally(() => Deno.kill(run.pid, "SIGCONT"));
  await box.assertAllLand(run);
});
