/** sshd on two hosts, each with a link of its own to a third machine, where the client is. */
import { join } from "node:path";
import { findProgram } from "../../../team/base/platform/programs.ts";
import { Machine } from "./machine.ts";
import { lines, type Rig, standIns } from "./rig.ts";

const USER = "builder";
const UID = 54322;
const PRIVATE_FILE = `/home/${USER}/private.txt`;
/** Where the user can write. */
const WRITABLE = `/home/${USER} /tmp /var/tmp /dev/shm`;

export class SshHost {
  constructor(readonly name: string, readonly machine: Machine) {}

  /** Packets are lost from now on, and neither end is told. */
  cut() {
    return this.machine.run("ip link set cable down");
  }

  mend() {
    return this.machine.run("ip link set cable up");
  }

  /** Makes a program seem not to be installed, until the result is disposed of. */
  async without(program: string) {
    await this.machine.run(`mount --bind /dev/null /usr/bin/${program}`);
    return { [Symbol.asyncDispose]: () => this.machine.run(`umount /usr/bin/${program}`) };
  }

  /** Leaves the user so much room in /tmp, until the result is disposed of. */
  async withRoom(size: string) {
    const resize = (to: string) => this.machine.run(`mount -o remount,size=${to} /tmp`);
    await resize(size);
    return { [Symbol.asyncDispose]: () => resize("50%") };
  }

  /** The command lines of the user's processes, but for sshd's, which outlast a cut link. */
  async processes() {
    const all = lines(await this.machine.run(`ps -ww -u ${UID} -o args= || true`));
    return all.filter((line) => !line.startsWith("sshd"));
  }

  /** The user's new files and folders. */
  async files() {
    return lines(
      await this.machine.run(
        `find ${WRITABLE} -mindepth 1 -maxdepth 2 ! -path ${PRIVATE_FILE} || true`,
      ),
    );
  }
}

export class SshHosts implements Rig {
  readonly kind = "ssh";
  readonly privateFile = PRIVATE_FILE;
  readonly hosts: SshHost[] = [];
  readonly table = 'ssh = ["build1", "build2"]';
  programs: Rig["programs"] = {};
  #machines = new AsyncDisposableStack();

  static async start() {
    await using machines = new AsyncDisposableStack();
    const rig = new SshHosts();
    const client = machines.use(await Machine.start());
    const at = (name: string) => join(client.folder, name);
    await client.run(`for key in user host; do ssh-keygen -q -t ed25519 -N "" -f ${at("$key")}; done
      echo "* $(cat ${at("host.pub")})" >${at("known_hosts")}`);
    let config = `User ${USER}\nIdentityFile ${at("user")}\nIdentitiesOnly yes\n` +
      `IdentityAgent none\nUserKnownHostsFile ${at("known_hosts")}\nUpdateHostKeys no\n`;
    for (const n of [1, 2]) {
      const host = new SshHost(`build${n}`, machines.use(await Machine.start()));
      const [near, far] = [`203.0.113.${4 * n + 1}`, `203.0.113.${4 * n + 2}`];
      const [ip, ...args] = client.onNetwork("ip", "link", "add", host.name, "type", "veth");
      // The link is made from inside, so no end of it is ever on the real machine's network.
      args.push("peer", "name", "cable", "netns", String(host.machine.pid));
      await new Deno.Command(ip, { args, stderr: "inherit" }).output();
      await client.run(`ip address add ${near}/30 dev ${host.name}; ip link set ${host.name} up`);
      await startSshd(host, far, client.folder);
      config += `Host ${host.name}\nHostName ${far}\n`;
      rig.hosts.push(host);
    }
    Deno.writeTextFileSync(at("config"), config);
    rig.programs = { ssh: client.onNetwork(findProgram("ssh")!, "-F", at("config")) };
    rig.#machines = machines.move();
    return rig;
  }

  async leftovers() {
    const found = await Promise.all(
      this.hosts.map(async (host) =>
        [...await host.processes(), ...await host.files()].map((item) => `${host.name}: ${item}`)
      ),
    );
    return found.flat();
  }

  async records() {
    const logs = this.hosts.map(({ machine }) => machine.run("cat /var/log/sshd.log"));
    return (await Promise.all(logs)).join("\n");
  }

  async filesWith(text: string) {
    const found = this.hosts.map(({ machine }) => machine.filesWith(text, `${WRITABLE} /var/log`));
    return (await Promise.all(found)).flat();
  }

  [Symbol.asyncDispose]() {
    return this.#machines.disposeAsync();
  }
}

/** The account exists only there, and the real /tmp, which has the test's project, is out of sight. */
async function startSshd({ name, machine }: SshHost, address: string, keys: string) {
  await machine.write(
    "/run/sshd_config",
    `ListenAddress ${address}\nHostKey /run/host\nAuthorizedKeysFile /run/user.pub\n` +
      "PasswordAuthentication no\nKbdInteractiveAuthentication no\nPermitRootLogin no\n",
  );
  await machine.run(`
    hostname ${name}
    ip address add ${address}/30 dev cable
    ip link set cable up
    cp ${keys}/host ${keys}/user.pub /run
    { grep -E '^(root|sshd):' /etc/passwd; echo '${USER}:*:${UID}:${UID}::/home/${USER}:/bin/sh'; } >/run/passwd
    chmod 644 /run/passwd /run/user.pub
    mount --bind /run/passwd /etc/passwd
    mount -t tmpfs -o mode=755 tmpfs /home
    install -d -m 700 -o ${UID} -g ${UID} /home/${USER}
    echo made up >${PRIVATE_FILE}
    mkdir -m 755 /run/sshd
    mount -t tmpfs -o mode=755 tmpfs /usr/local
    mount -t tmpfs tmpfs /tmp`);
  await machine.install("/usr/local/bin", standIns("ssh"));
  await machine.serve(
    ["/usr/sbin/sshd", "-D", "-e", "-f", "/run/sshd_config"],
    "ss -Hltn | grep :22",
  );
}
