/** A slot in a container of Docker's or Podman's. It ends, and is removed, when its input does. */
import { findProgram } from "../../../base/platform/mod.ts";
import type { RunnerSettings } from "../../../base/settings/mod.ts";
import { CONTAINER_FOLDERS, LABEL, SHELL, SLOT_VARIABLE, type Transport } from "./transport.ts";

const OPTIONS = [
  ...["--interactive", "--rm", "--label", `${LABEL.key}=${LABEL.value}`],
  ...["--cap-drop", "ALL", "--security-opt", "no-new-privileges", "--ipc", "private"],
  // Otherwise one check could change the image's programs for the next.
  "--read-only",
  ...CONTAINER_FOLDERS.flatMap((folder) => ["--volume", folder]),
  // The engine's log would keep the output with its secrets in it.
  ...["--log-driver", "none"],
  ...["--no-healthcheck", "--entrypoint", "/bin/sh"],
];
/** Both engines hand the user's proxies to a container, and a proxy's address may have a login. */
const NO_PROXIES = ["http_proxy", "https_proxy", "ftp_proxy", "all_proxy"]
  .flatMap((name) => ["--env", `${name}=`, "--env", `${name.toUpperCase()}=`]);

export function containerTransport(
  where: string,
  { image, engine, cpu, memory }: RunnerSettings & { kind: "container" },
): Transport {
  const program = engine ?? (findProgram("docker") ? "docker" : "podman");
  return {
    where,
    program,
    confinement: "container",
    canBeOffline: true,
    // The image may have to be pulled.
    startLimitMs: 10 * 60_000,
    removal: (name) => [program, "rm", "--force", "--volumes", name],
    command: ({ name, network }) => [
      ...[program, "run", ...OPTIONS, "--name", name, "--env", `${SLOT_VARIABLE}=${name}`],
      // Podman's config can make the host's processes the default, and Docker has no such value.
      ...program === "podman" ? ["--pid", "private"] : [],
      ...network ? [] : ["--network", "none", ...NO_PROXIES],
      ...cpu ? ["--cpus", cpu] : [],
      ...memory ? ["--memory", memory] : [],
      ...[image, "-c", SHELL],
    ],
  };
}
