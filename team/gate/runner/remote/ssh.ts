/** A slot on one of the user's own machines. */
import { SHELL, type Transport } from "./transport.ts";

const OPTIONS = [
  // Whatever the user's config says, there is no terminal, and nothing of theirs is forwarded.
  ...["-T", "-a", "-x", "-k"],
  ...[
    ...["ClearAllForwardings=yes", "Tunnel=no", "RemoteCommand=none", "PermitLocalCommand=no"],
    // A shared connection may have forwards already, and would outlive the slot.
    "ControlPath=none",
    // Nobody is there to type a password, or to accept a host's key.
    ...["BatchMode=yes", "ConnectTimeout=15"],
  ].flatMap((option) => ["-o", option]),
];

export function sshTransport(name: string, host: string, sandbox: boolean): Transport {
  return {
    where: `${name}:${host}`,
    program: "ssh",
    confinement: sandbox ? "sandbox" : "none",
    startLimitMs: 30_000,
    // The login shell reads this, and it may be fish or csh.
    command: () => ["ssh", ...OPTIONS, "--", host, `exec /bin/sh -c '${SHELL}'`],
  };
}
