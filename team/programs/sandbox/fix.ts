/** What to do on this system to get a working sandbox. */
import { look, textOf } from "./paths.ts";

/** What the fix depends on. */
export interface Machine {
  /** The text of /etc/os-release. */
  release: string;
  container?: "docker" | "podman";
}

const INSTALLERS: [systems: RegExp, command: string][] = [
  [/debian|ubuntu/, "apt-get install"],
  [/fedora|rhel|centos|amzn/, "dnf install"],
  [/arch/, "pacman -S"],
  [/alpine/, "apk add"],
  [/suse/, "zypper install"],
];

const CONTAINER_FLAGS = {
  docker: "--security-opt seccomp=unconfined --security-opt apparmor=unconfined " +
    "--security-opt systempaths=unconfined",
  podman: "--security-opt unmask=ALL --security-opt label=disable",
};

export function installLine(name: string, { release }: Machine = thisMachine()): string {
  const installer = INSTALLERS.find(([systems]) => systems.test(namesIn(release)))?.[1];
  return installer ? `run \`sudo ${installer} ${name}\`` : `install the package ${name}`;
}

/** The fix for a bubblewrap at `program` that failed with the words `said`. */
export function fixFor(program: string, said: string, machine: Machine = thisMachine()): string {
  if (!/namespace|not permitted|permission denied|uid map|mount|pivot_root/i.test(said)) {
    return `see that ${program} is the real bubblewrap, 0.6 or later: ` +
      installLine("bubblewrap", machine);
  }
  if (machine.container) return `start this container with ${CONTAINER_FLAGS[machine.container]}`;
  if (/ubuntu/.test(namesIn(machine.release)) && /uid map|RTM_NEW|permission denied/i.test(said)) {
    const profile = `abi <abi/4.0>, profile bwrap ${program} flags=(unconfined) { userns, }`;
    return `let AppArmor allow it: \`echo '${profile}' | sudo tee /etc/apparmor.d/bwrap && ` +
      "sudo apparmor_parser -r /etc/apparmor.d/bwrap`";
  }
  return "allow user namespaces: `sudo sysctl user.max_user_namespaces=15000`, and if this " +
    "system has that key, `sudo sysctl kernel.unprivileged_userns_clone=1`";
}

function thisMachine(): Machine {
  const isDocker = look("/.dockerenv") || Deno.env.has("KUBERNETES_SERVICE_HOST");
  return {
    release: textOf("/etc/os-release") ?? "",
    container: look("/run/.containerenv") ? "podman" : isDocker ? "docker" : undefined,
  };
}

function namesIn(release: string): string {
  return release.match(/^ID(_LIKE)?=.*/gm)?.join(" ") ?? "";
}
