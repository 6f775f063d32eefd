/** The runners that one command of lmctl has chosen. */
import { asError, LmctlError } from "../../error.ts";
import { type RunnerSettings, settingsInUse } from "../../base/settings/mod.ts";
import type { Checkouts } from "./checkouts.ts";
import { CleanCheckouts, type JobSlot } from "./clean_checkouts.ts";
import { runHooks, tryHooks } from "./hooks.ts";
import type { JobListener, JobPlace, Runner } from "./runner.ts";
import { type Machine, Slots } from "./slots.ts";

export interface Runners extends AsyncDisposable {
  /** How many jobs can run at once, unless no chosen runner has a number of its own. */
  slots: number | undefined;
  /** Whether this machine is among them. */
  hasLocal: boolean;
  /** The same place gives the same runner, whose checkouts stay set up. */
  at(place: JobPlace): Runner;
}

export interface RunnersOptions {
  /** This process's liveness owner. */
  owner: string;
  listener?: JobListener;
  warned?(text: string): void;
}

/** What `diagnose` found of a host, an engine or a cluster. */
export interface RunnerCheck {
  name: string;
  where: string;
  state: "working" | "broken";
  message?: string;
  hint?: string;
}

const LOCAL = "local";
/** Beside a runner that has `slots`, one that doesn't has as many as `--parallel` by default. */
const SLOTS_BESIDE_OTHERS = 4;

/** Refuses names that it doesn't know, and connects to nothing yet. */
export async function openRunners(
  given: readonly string[] | undefined,
  options: RunnersOptions,
): Promise<Runners> {
  const settings = await settingsInUse();
  const names = [...new Set(given ?? settings.runner)];
  refuseUnknown(names, Object.keys(settings.runners));
  const places = new Map<string, { checkouts: CleanCheckouts; runner: Runner }>();
  const kept = new AsyncDisposableStack();
  const isNumbered = names.some((name) => name !== LOCAL && settings.runners[name].slots);
  const unnumbered = isNumbered ? SLOTS_BESIDE_OTHERS : Infinity;
  const machines: Machine<JobSlot>[] = [];
  const known = (): JobPlace[] => [...places.values()].map(({ checkouts }) => checkouts.options);
  for (const name of names) {
    if (name === LOCAL) machines.push(thisMachine(unnumbered));
    else {
      const { slots = unnumbered, ...runner } = settings.runners[name];
      machines.push(...await remoteMachines(name, { ...runner, slots }, known));
    }
  }
  const slots = new Slots(machines, options.warned);
  return {
    slots: isNumbered ? machines.reduce((sum, { slots }) => sum + slots, 0) : undefined,
    hasLocal: names.includes(LOCAL),
    at({ checkout, folder, setup, copy, expose }: JobPlace): Runner {
      const place = { checkout, folder, setup, copy, expose };
      const found = places.get(JSON.stringify(place));
      if (found) return found.runner;
      const checkouts = kept.use(new CleanCheckouts({ ...place, ...options }));
      const runner = runnerOn(slots, checkouts);
      places.set(JSON.stringify(place), { checkouts, runner });
      return runner;
    },
    async [Symbol.asyncDispose](): Promise<void> {
      await slots[Symbol.asyncDispose]();
      await kept.disposeAsync().catch((thrown) => options.warned?.(asError(thrown).explanation));
    },
  };
}

/** Opens and closes one slot on each host, engine and cluster in the settings. */
export async function tryRunners(signal: AbortSignal): Promise<RunnerCheck[]> {
  const tries: Promise<RunnerCheck>[] = [];
  for (const [name, runner] of Object.entries((await settingsInUse()).runners)) {
    for (const { where, open } of await remoteMachines(name, { ...runner, slots: 1 }, () => [])) {
      tries.push(
        open(signal).then((slot) => slot.close()).then(
          () => ({ name, where, state: "working" }),
          (thrown) => {
            const { message, hint } = asError(thrown);
            return { name, where, state: "broken", message, hint };
          },
        ),
      );
    }
  }
  return await Promise.all(tries);
}

/** The operator may have chosen a runner for how it confines, so a member gets the setting's. */
export function refuseChoiceOfMember(names: readonly string[] | undefined): void {
  if (names === undefined) return;
  throw new LmctlError("access_denied", "Only the operator may choose a runner", {
    hint: "leave --runner out",
  });
}

function refuseUnknown(names: readonly string[], known: readonly string[]): void {
  const unknown = names.find((name) => name !== LOCAL && !known.includes(name));
  if (unknown === undefined && names.length > 0) return;
  throw new LmctlError("usage", `There is no runner "${unknown ?? ""}"`, {
    hint: `choose from ${
      [LOCAL, ...known].join(", ")
    }, or add a [runners.NAME] table to config.toml`,
  });
}

function runnerOn(slots: Slots<JobSlot>, local: CleanCheckouts): Runner {
  const { options: place } = local;
  const anywhere: Checkouts = {
    options: place,
    source: () => local.source(),
    use: (job, work) => slots.use(place, job, (slot) => slot.at(local).use(job, work)),
  };
  return {
    run: (job) => slots.use(place, job, (slot) => slot.at(local).run(job)),
    runHooks: (job) => runHooks(anywhere, job),
    tryHooks: (job) => tryHooks(anywhere, job),
  };
}

/** Its slots only count jobs, since a place's pool chooses among its own checkouts. */
function thisMachine(slots: number): Machine<JobSlot> {
  const open = (): Promise<JobSlot> =>
    Promise.resolve({
      isOpen: true,
      readiness: () => 1,
      at: (local) => local,
      close: () => Promise.resolve(),
    });
  return { where: LOCAL, slots, open };
}

async function remoteMachines(
  name: string,
  runner: RunnerSettings & { slots: number },
  places: () => JobPlace[],
): Promise<Machine<JobSlot>[]> {
  return (await import("./remote/machines.ts")).machinesOf(name, runner, places);
}
