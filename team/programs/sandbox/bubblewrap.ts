/** The sandbox on Linux. It uses nothing that bubblewrap 0.6.1, Ubuntu 22.04's, doesn't have. */
import { findProgram } from "../../base/platform/mod.ts";
import { shellWord } from "../../words.ts";
import { findBash } from "../launcher/mod.ts";
import { look, placeOf } from "./paths.ts";
import { exposedPorts, hasNetwork, type Policy } from "./policy.ts";
import { bridgePorts } from "./ports.ts";
import type { View } from "./view.ts";

export const ISOLATION: readonly string[] = [
  ...["--unshare-all", "--die-with-parent", "--cap-drop", "ALL"],
  // Otherwise it could type into the terminal that lmctl runs in.
  "--new-session",
];

export const OWN_FOLDERS: readonly string[] = [
  ...["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp", "--tmpfs", "/var/tmp"],
  // Runtimes count processors and memory there.
  ...["/sys/devices/system", "/sys/fs/cgroup"].flatMap((path) => ["--ro-bind-try", path, path]),
];

/** Lines of sh that run `inside` in the sandbox, with the script's own arguments. */
export function bubblewrapScript(policy: Policy, view: View, inside: string[]): string[] {
  const bridge = bridgePorts(exposedPorts(policy));
  const start = [
    findProgram("bwrap") ?? "/usr/bin/bwrap",
    ...ISOLATION,
    ...hasNetwork(policy) ? ["--share-net"] : [],
    ...OWN_FOLDERS,
    ...mounts(view),
  ];
  const script = [...bridge.inside, ...inside].join("\n");
  const end = ["--remount-ro", "/", "--chdir", placeOf(policy.dir), "/bin/sh", "-c", script, "sh"];
  const words = [...start.map(shellWord), ...bridge.options, ...end.map(shellWord)];
  return [
    "exec 3>&- 4>&- 5>&- 6>&- 7>&- 8>&- 9>&-",
    ...bridge.outside,
    `set -- ${words.join(" ")} "$@"`,
    `for f in /proc/$$/fd/??*; do [ ! -L "$f" ] || exec ${closeHighFiles()} sh "$@"; done`,
    'exec "$@"',
  ];
}

/** bubblewrap passes on the open files that lmctl inherited, and dash can't close those above 9. */
function closeHighFiles(): string {
  const script = 'for f in /proc/$$/fd/??*; do eval "exec ${f##*/}>&-"; done; exec "$@"';
  return [findBash() ?? "/bin/sh", "-c", script].map(shellWord).join(" ");
}

function mounts({ rules, links }: View): string[] {
  const emptied: string[] = [];
  const mounted = rules.flatMap(({ path, access }) => {
    if (access === "read") return ["--ro-bind", path, path];
    if (access === "write") return ["--bind", path, path];
    if (access === "hidden" && !look(path)?.isDirectory) return ["--dev-bind", "/dev/null", path];
    emptied.push(path);
    return ["--tmpfs", path];
  });
  return [
    ...mounted,
    ...links.flatMap(({ path, target }) => ["--symlink", target, path]),
    // Only now, since what is shown inside them needed a place to be mounted.
    ...emptied.flatMap((path) => ["--remount-ro", path]),
  ];
}
