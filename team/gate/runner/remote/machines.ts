/** The machines that a `[runners.NAME]` table stands for. Only a command that uses one loads this. */
import { parseExposeItem } from "../../../../grammar/expose.ts";
import type { LmctlError } from "../../../error.ts";
import type { RunnerSettings } from "../../../base/settings/mod.ts";
import type { JobSlot } from "../clean_checkouts.ts";
import type { JobPlace } from "../runner.ts";
import type { Machine } from "../slots.ts";
import { containerTransport } from "./container.ts";
import { kubernetesTransport } from "./kubernetes.ts";
import { openSlot } from "./remote_slot.ts";
import { sshTransport } from "./ssh.ts";
import { type Transport, trouble } from "./transport.ts";

/** `places` gives those that jobs have been asked for so far. */
export function machinesOf(
  name: string,
  runner: RunnerSettings & { slots: number },
  places: () => JobPlace[],
): Machine<JobSlot>[] {
  const needsNetwork = (): boolean =>
    places().some(({ setup, expose = [] }) =>
      setup || expose.map(parseExposeItem).some(({ kind }) => kind === "network")
    );
  return transportsOf(name, runner).map((transport) => ({
    where: transport.where,
    slots: runner.slots,
    refusal: (place) => refusalOf(name, place),
    open: (signal) => openSlot(transport, needsNetwork, signal),
  }));
}

function transportsOf(name: string, runner: RunnerSettings): Transport[] {
  if (runner.kind === "container") return [containerTransport(name, runner)];
  if (runner.kind === "kubernetes") return [kubernetesTransport(name, runner)];
  return runner.hosts.map((host) => sshTransport(name, host, runner.sandbox));
}

/** Without its database a check would fail there, and that would be taken for the work's fault. */
function refusalOf(name: string, { expose = [] }: JobPlace): LmctlError | undefined {
  const port = expose.find((item) => parseExposeItem(item).kind === "port");
  if (port === undefined) return undefined;
  const hint = "add `local` to the runners, or have the check start that service itself";
  return trouble(name, `expose= names port ${port}, which is this machine's`, hint);
}
