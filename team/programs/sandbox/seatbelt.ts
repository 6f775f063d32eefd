/**
 * The sandbox on macOS, by sandbox-exec. It was written from the profiles that Apple and codex
 * publish, and has never been run. macOS has no private ports, /tmp or list of processes.
 */
import { dirname, join } from "node:path";
import { shellWord } from "../../words.ts";
import { placeOf } from "./paths.ts";
import { hasNetwork, type Policy } from "./policy.ts";
import type { View } from "./view.ts";

export const SANDBOX_EXEC = "/usr/bin/sandbox-exec";

const BASE = `(version 1)
(deny default)
(allow process-fork process-exec pseudo-tty ipc-posix-sem ipc-posix-shm)
(allow signal process-info* (target same-sandbox))
(allow sysctl-read)
(deny sysctl-read (sysctl-name-prefix "kern.procargs"))
(allow iokit-open (iokit-registry-entry-class "RootDomainUserClient"))
(allow file-read* (literal "/"))
(allow file-read-metadata (literal "/dev") (literal "/tmp") (literal "/var") (literal "/etc"))
(allow file-read* file-write-data file-ioctl
  (regex #"^/dev/(null|zero|u?random|ptmx|dtracehelper|autofs_nowait|std(in|out|err)|fd(/[0-9]+)?)$"))
(allow file-read* file-write* file-ioctl
  (require-all (regex #"^/dev/ttys[0-9]+$") (extension "com.apple.sandbox.pty")))`;

/** What libc asks for users, logs and the time. The keychain and the launcher of apps aren't here. */
const SERVICES = [
  "com.apple.system.opendirectoryd.libinfo",
  "com.apple.system.opendirectoryd.membership",
  "com.apple.system.notification_center",
  "com.apple.system.logger",
  "com.apple.logd",
  "com.apple.bsd.dirhelper",
  "com.apple.PowerManagement.control",
];

const NETWORK_SERVICES = [
  "com.apple.SystemConfiguration.configd",
  "com.apple.SystemConfiguration.DNSConfiguration",
  "com.apple.networkd",
  "com.apple.ocspd",
  "com.apple.trustd.agent",
];

const LOOPBACK = `(allow network-bind network-inbound (local ip "localhost:*"))
(allow network-outbound (remote ip "localhost:*"))`;

const NETWORK = `(allow system-socket)
(allow network-bind network-inbound (local ip "*:*"))
(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))`;

/** sandbox-exec doesn't end with its parent, so this ends the command's process group. */
const END_WITH_LMCTL = "(while kill -0 $$; do kill -0 $PPID || kill -s KILL -- -$$ $$; " +
  "/bin/sleep 1 || exit; done) </dev/null >/dev/null 2>&1 &";

/** Lines of sh that run `inside` in the sandbox, with the script's own arguments. */
export function seatbeltScript(policy: Policy, view: View, inside: string[]): string[] {
  const temporary = shellWord(join(policy.home, ".tmp"));
  const script = [`export TMPDIR=${temporary}; /bin/mkdir -p "$TMPDIR"`, ...inside].join("\n");
  const start = [SANDBOX_EXEC, "-p", seatbeltProfile(policy, view), "/bin/sh", "-c", script, "sh"];
  return [
    END_WITH_LMCTL,
    `cd ${shellWord(placeOf(policy.dir))} || exit 126`,
    `exec ${start.map(shellWord).join(" ")} "$@"`,
  ];
}

/** Of the rules that match, the last one decides, as in a view. */
function seatbeltProfile(policy: Policy, { rules, links }: View): string {
  const services = [...SERVICES, ...hasNetwork(policy) ? NETWORK_SERVICES : []];
  const shown = rules.filter(({ access }) => access !== "hidden");
  const ways = new Set([...shown, ...links].flatMap(({ path }) => wayTo(path)));
  const sockets = policy.expose.flatMap((item) => item.kind === "path" ? [placeOf(item.path)] : []);
  return [
    BASE,
    `(allow mach-lookup ${services.map((name) => `(global-name "${name}")`).join(" ")})`,
    hasNetwork(policy) ? NETWORK : LOOPBACK,
    ...rules.map(({ path, access }) => {
      const [below, itself] = [`(subpath ${quoted(path)})`, `(literal ${quoted(path)})`];
      if (access === "hidden") return `(deny file-read* file-write* network-outbound ${below})`;
      const read = `(allow file-read* file-map-executable ${below})`;
      if (access !== "write") return `${read}\n(deny file-write* ${below})`;
      // A folder that could be renamed would take the read-only files in it out of their rules.
      return `${read}\n(allow file-write* network-bind network-outbound ${below})\n` +
        `(deny file-write-unlink ${itself})`;
    }),
    ...sockets.map((path) => `(allow network-outbound (subpath ${quoted(path)}))`),
    ...[...ways].map((path) => `(allow file-read-metadata (literal ${quoted(path)}))`),
  ].join("\n");
}

function wayTo(path: string): string[] {
  return path === "/" ? [] : [...wayTo(dirname(path)), path];
}

function quoted(path: string): string {
  return `"${path.replace(/["\\]/g, "\\$&")}"`;
}
