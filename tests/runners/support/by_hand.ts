/**
 * `deno run -A tests/runners/support/by_hand.ts KIND… -- COMMAND…` starts the rigs of these kinds,
 * runs the command with their clients on PATH and a config.toml that names them, and stops them.
 */
import { Sandbox } from "../../support/sandbox.ts";
import { Kubernetes } from "./kubernetes.ts";
import { Podman } from "./podman.ts";
import { SshHosts } from "./ssh_hosts.ts";

const RIGS = { ssh: SshHosts, podman: Podman, kubernetes: Kubernetes };

const split = Deno.args.indexOf("--");
const [program, ...args] = Deno.args.slice(split + 1);
await using box = new Sandbox();
await using rigs = new AsyncDisposableStack();
let config = "";
for (const kind of Deno.args.slice(0, split)) {
  const rig = rigs.use(await RIGS[kind].start());
  for (const [name, command] of Object.entries(rig.programs)) box.program(name, command);
  // `on-build1 ip link set cable down` cuts that host's link.
  for (const { name, machine } of rig.hosts ?? [{ name: kind, machine: rig.machine }]) {
    box.program(`on-${name}`, machine.inside());
  }
  config += `[runners.${kind}]\n${rig.table}\nslots = 2\n`;
}
box.write(`${box.lmctlHome}/config.toml`, config);
const env = { PATH: `${box.bin}:${Deno.env.get("PATH")}`, LMCTL_HOME: box.lmctlHome };
Deno.exitCode = (await new Deno.Command(program, { args, env }).spawn().status).code;
