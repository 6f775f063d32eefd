import { asError, LmctlError } from "../../error.ts";
import { settingsInUse } from "../../base/settings/mod.ts";
import { formatDuration } from "../../time.ts";
import type { Machine, Slot } from "./slots.ts";

/** What `diagnose` found of a host, an engine or a cluster. */
export interface RunnerCheck {
  name: string;
  where: string;
  state: "working" | "broken";
  message?: string;
  hint?: string;
}

/** A run waits longer for an image or a node, but here a person is waiting. */
const LIMIT_MS = 2 * 60_000;

/** Opens and closes one slot on each host, engine and cluster in the settings. */
export async function tryRunners(signal: AbortSignal): Promise<RunnerCheck[]> {
  const runners = Object.entries((await settingsInUse()).runners);
  if (runners.length === 0) return [];
  const { machinesOf } = await import("./remote/machines.ts");
  return await Promise.all(
    runners.flatMap(([name, runner]) =>
      machinesOf(name, { ...runner, slots: 1 }, () => [])
        .map(async (machine) => ({ name, ...await tryMachine(machine, signal) }))
    ),
  );
}

async function tryMachine(
  { where, open }: Machine<Slot>,
  signal: AbortSignal,
): Promise<Omit<RunnerCheck, "name">> {
  const late = new AbortController();
  const tooSlow = new LmctlError(
    "no_runner",
    `It gave no slot within ${formatDuration(LIMIT_MS)}`,
    {
      hint: "if its image is still being pulled, try again",
    },
  );
  const limit = setTimeout(() => late.abort(tooSlow), LIMIT_MS);
  try {
    await (await open(AbortSignal.any([signal, late.signal]))).close();
    return { where, state: "working" };
  } catch (thrown) {
    signal.throwIfAborted();
    const { message, hint } = asError(thrown);
    return { where, state: "broken", message, hint };
  } finally {
    clearTimeout(limit);
  }
}
