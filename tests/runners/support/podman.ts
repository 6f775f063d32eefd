/** Podman on a machine of its own, with the test's images. */
import { bridgeNetwork, IMAGE, makeImages } from "./images.ts";
import { Machine, PRIVATE_FILE } from "./machine.ts";
import { lines, type Rig } from "./rig.ts";

/** runc works with either version of cgroups, and neither systemd nor a journal runs there. */
const CONFIG = `[containers]
default_sysctls = []
default_ulimits = ["nofile=4096:4096", "nproc=4096:4096"]
log_driver = "k8s-file"
[engine]
runtime = "runc"
cgroup_manager = "cgroupfs"
events_logger = "none"
[network]
network_backend = "cni"
`;

export class Podman implements Rig {
  readonly kind = "image";
  readonly privateFile = PRIVATE_FILE;
  readonly table = `image = "${IMAGE}"\nengine = "podman"`;
  readonly programs: Rig["programs"];

  constructor(readonly machine: Machine) {
    this.programs = { podman: machine.inside("podman") };
  }

  static async start() {
    await using stack = new AsyncDisposableStack();
    const machine = stack.use(await Machine.start({ forContainers: true }));
    await machine.run("for path in /etc/containers /etc/cni; do mount -t tmpfs tmpfs $path; done");
    await machine.write("/etc/containers/containers.conf", CONFIG);
    await machine.write(
      "/etc/containers/policy.json",
      '{"default":[{"type":"insecureAcceptAnything"}]}',
    );
    await machine.write("/etc/cni/net.d/podman.conflist", bridgeNetwork("podman"));
    for (const archive of await makeImages(machine)) {
      await machine.run(`podman load -qi ${archive}`);
    }
    stack.move();
    return new Podman(machine);
  }

  async leftovers() {
    return lines(
      await this.machine.run("podman ps -a --format '{{.Names}} {{.Status}}'; podman volume ls -q"),
    );
  }

  records() {
    return this.machine.run("podman ps -aq | xargs -r podman inspect");
  }

  filesWith(text: string) {
    return this.machine.filesWith(text);
  }

  [Symbol.asyncDispose]() {
    return this.machine[Symbol.asyncDispose]();
  }
}
