/** The real docker client, with Podman for its engine. That pair gives 0 for a container that failed. */
import assert from "node:assert/strict";
import { findProgram } from "../../team/base/platform/programs.ts";
import { IMAGE } from "./support/images.ts";
import { Podman } from "./support/podman.ts";
import { Project } from "./support/project.ts";

const DOCKER = findProgram("docker");
const SOCKET = "/run/engine.sock";

Deno.test(
  "docker is the default engine, and an exit code is the check's",
  { ignore: !DOCKER },
  async () => {
    await using rig = await Podman.start();
    await rig.machine.serve(
      ["podman", "system", "service", "--time=0", `unix://${SOCKET}`],
      `test -S ${SOCKET}`,
    );
    await using box = await Project.on(rig);
    Deno.removeSync(`${box.bin}/podman`);
    box.program("docker", rig.machine.inside(DOCKER!));
    box.env.DOCKER_HOST = `unix://${SOCKET}`;
    box.configure(`image = "${IMAGE}"\nmemory = "1Gi"`);
    await box.prepare(['check="whereami; exit 3"', "check=whereami"]);
    const result = await box.check();
    const checks = result.checks?.map(({ exitCode, output }) => [exitCode, output]);
    assert.deepEqual(checks, [[3, "image"], [0, "image"]], JSON.stringify(result));
    await box.assertNothingLeft();
  },
);
