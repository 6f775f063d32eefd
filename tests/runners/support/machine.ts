/** A machine for a test's servers: its own network, processes and state folders. It needs root. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { findProgram } from "../../../team/base/platform/programs.ts";
import { shellWord } from "../../../team/words.ts";
import { Running } from "../../support/running.ts";
import { lines } from "./rig.ts";

/** Nothing of this process's environment reaches a server, such as a proxy or a login. */
const ENV = { PATH: "/usr/sbin:/usr/bin:/sbin:/bin", HOME: "/var/lib" };

/**
 * kubelet and container engines like to change the kernel's settings, which belong to the real
 * machine. Only those of the network are the namespace's own.
 */
const GUARD_KERNEL = `
  mount --bind /proc/sys /proc/sys
  mount --bind /proc/sys/net /proc/sys/net
  mount -o remount,bind,ro /proc/sys
  mount -o remount,bind,ro /sys`;

export const PRIVATE_FILE = "/var/lib/private.txt";

export class Machine {
  /** A folder on the real machine, which goes when this one does. */
  readonly folder = Deno.makeTempDirSync({ dir: "/tmp", prefix: "lmctl-machine-" });
  /** Its first process, by its id on the real machine. */
  pid = 0;
  readonly #holder: Deno.ChildProcess;

  private constructor(forContainers: boolean) {
    this.#holder = new Deno.Command("/bin/sh", {
      args: [join(import.meta.dirname!, "machine.sh"), this.folder, forContainers ? "yes" : ""],
      env: ENV,
      clearEnv: true,
      stdin: "piped",
      stdout: "piped",
      // Ctrl-C must not reach it, or it couldn't clear up.
      detached: true,
    }).spawn();
  }

  static async start({ forContainers = false } = {}) {
    assert.equal(Deno.uid(), 0, "the tests of runners make namespaces, which takes root on Linux");
    const machine = new Machine(forContainers);
    const output = machine.#holder.stdout.getReader();
    machine.pid = Number(new TextDecoder().decode((await output.read()).value));
    await output.cancel();
    assert.ok(machine.pid, "can't make namespaces here");
    await machine.write(PRIVATE_FILE, "made up\n");
    if (forContainers) await machine.run(GUARD_KERNEL);
    return machine;
  }

  /** The command line that runs a program here. To kill it kills the program. */
  inside(...command: string[]) {
    const enter = `exec nsenter -t ${this.pid} -m -u -i -n -p -C setpriv --pdeathsig KILL "$@"`;
    return [
      "/bin/sh",
      "-ec",
      `PATH=${ENV.PATH}; . ${this.folder}/join; ${enter}`,
      "sh",
      ...command,
    ];
  }

  /** The command line that runs a client on this machine's network, and otherwise as it is. */
  onNetwork(...command: string[]) {
    return [findProgram("nsenter")!, "-t", String(this.pid), "-n", ...command];
  }

  /** Runs a script here, expects exit code 0, and gives its output. */
  async run(script: string, stdin?: string) {
    const [program, ...args] = this.inside("sh", "-ec", script);
    const { code, stdout, stderr } = await new Running(program, args, { env: ENV, stdin }).done;
    assert.equal(code, 0, `${script}\n${stdout}${stderr}`);
    return stdout.trim();
  }

  write(path: string, text: string) {
    return this.run(`mkdir -p "$(dirname ${path})"; cat >${path}`, text);
  }

  /** Puts scripts into a folder, by their names. */
  async install(folder: string, scripts: Record<string, string>) {
    for (const [name, script] of Object.entries(scripts)) {
      await this.run(`install -D -m 755 /dev/stdin ${folder}/${name}`, script);
    }
  }

  async filesWith(text: string, folders = "/run /var/lib /var/log /var/tmp /dev/shm") {
    return lines(await this.run(`grep -rlsF -D skip -f - ${folders} || true`, text));
  }

  /** Starts a server, and waits until a script passes. If it doesn't, its log is shown. */
  async serve(command: string[], isReady: string) {
    const log = `/var/log/${command[0].split("/").at(-1)}.log`;
    const pid = await this.run(`setsid ${command.map(shellWord).join(" ")} >${log} 2>&1 & echo $!`);
    await this.run(`
      for _ in $(seq 240); do
        if (${isReady}) >/dev/null 2>&1; then exit; fi
        kill -0 ${pid} || break
        sleep 0.5
      done
      tail -n 30 ${log}; exit 1`);
  }

  async [Symbol.asyncDispose]() {
    await this.#holder.stdin.close();
    await this.#holder.status;
  }
}
