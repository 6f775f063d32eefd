/** Brings ports of the user's loopback into the sandbox's own, each through a Unix socket. */
import { findProgram } from "../../base/platform/mod.ts";
import { shellWord } from "../../words.ts";

/** Pieces of sh: lines to run before bubblewrap, its options, and lines to run inside it. */
export interface Bridge {
  outside: string[];
  options: string[];
  inside: string[];
}

const SOCKETS = "/run/lmctl-ports";
/** After one side has ended, socat would give the other only half a second to answer. */
const PATIENCE = "-t 600";

export function bridgePorts(ports: readonly number[]): Bridge {
  if (ports.length === 0) return { outside: [], options: [], inside: [] };
  const socat = `${shellWord(findProgram("socat") ?? "/usr/bin/socat")} ${PATIENCE}`;
  const outside = [
    `ports=$(PATH=/usr/bin:/bin:$PATH; d=$(mktemp -d) && mkfifo "$d/life" && echo "$d") || exit 126`,
    // bubblewrap holds the pipe open while the sandbox lives, so this ends however that does.
    `(PATH=/usr/bin:/bin:$PATH; trap 'kill $pids; rm -rf "$ports"' EXIT; trap exit HUP INT TERM`,
    ...ports.map((port) =>
      `${socat} "UNIX-LISTEN:$ports/${port},fork" TCP4:127.0.0.1:${port} & pids="$pids $!"`
    ),
    `read -r _ <"$ports/life") </dev/null >/dev/null 2>&1 &`,
    `exec 8>"$ports/life"`,
  ];
  const inside = ports.flatMap((port) => {
    const listening = `0100007F:${port.toString(16).toUpperCase().padStart(4, "0")} 00000000:0000`;
    return [
      `(PATH=$PATH:/usr/bin:/bin; n=0`,
      `${socat} TCP4-LISTEN:${port},bind=127.0.0.1,fork,reuseaddr,backlog=128 ` +
      `UNIX-CONNECT:${SOCKETS}/${port} </dev/null >/dev/null 2>&1 &`,
      `until [ -S ${SOCKETS}/${port} ] && grep -q '${listening}' /proc/net/tcp; do`,
      `[ $((n += 1)) -lt 5000 ] || { echo 'lmctl: socat did not open port ${port}' >&2; exit 1; }`,
      "sleep 0.002; done) || exit 126",
    ];
  });
  return { outside, options: ["--sync-fd", "8", "--ro-bind", '"$ports"', SOCKETS], inside };
}
