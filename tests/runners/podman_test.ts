import assert from "node:assert/strict";
import { conformance, imageConformance } from "./conformance.ts";
import { Podman } from "./support/podman.ts";

const test = conformance("podman", Podman.start);
imageConformance(test);

test("a container has its limits, and no host folder, privilege or network", async (box, rig) => {
  box.configure(`${rig.table}\ncpu = "500m"\nmemory = "1Gi"`);
  await box.prepare('check="sh check.sh"', { "check.sh": box.hold() });
  const run = box.start(["check"]);
  await box.untilHeld(run);
  const [{ HostConfig, Mounts }] = JSON.parse(await rig.records());
  const { NanoCpus, Memory, Privileged, NetworkMode } = HostConfig;
  assert.deepEqual([NanoCpus, Memory, Privileged, NetworkMode], [5e8, 2 ** 30, false, "none"]);
  assert.deepEqual(Mounts.filter(({ Type }) => Type === "bind"), []);
  await run.end();
});

test("a container that is killed in the middle of a check costs no round", async (box, rig) => {
  await box.prepare('check="sh check.sh"', { "check.sh": box.hold(0.5) });
  await box.addIndependentTasks(3);
  const run = box.startRun();
  await box.untilLanded(run, 1);
  await box.freezeCheck(run, /./);
  await rig.machine.run("podman kill --all");
  await box.assertAllLand(run);
});

test("a container with no network doesn't get the proxy's login", async (box) => {
  box.env.https_proxy = box.env.HTTP_PROXY = "http://me:made-up@127.0.0.1:9";
  await box.prepare('check="sh check.sh"', { "check.sh": "grep -c me:made /proc/1/environ || :" });
  assert.equal(await box.passes(), "0");
});
