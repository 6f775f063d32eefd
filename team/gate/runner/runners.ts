/** The runners that one command of lmctl has chosen. */
import { asError } from "../../error.ts";
import { settingsInUse } from "../../base/settings/mod.ts";
import type { Checkouts } from "./checkouts.ts";
import { LOCAL, refuseUnknown } from "./choice.ts";
import { CleanCheckouts, type JobSlot } from "./clean_checkouts.ts";
import { runHooks, tryHooks } from "./hooks.ts";
import type { JobListener, JobPlace, Runner } from "./runner.ts";
import { type Machine, Slots } from "./slots.ts";

export interface Runners extends AsyncDisposable {
  /** How many jobs can run at once, unless no chosen runner has a number of its own. */
  slots: number | undefined;
  /** Whether this machine is among them. */
  hasLocal: boolean;
  /** Whether each keeps its jobs from one another's ports and files. */
  isConfined: boolean;
  /** The same place gives the same runner, whose checkouts stay set up. */
  at(place: JobPlace): Runner;
}

export interface RunnersOptions {
  /** This process's liveness owner. */
  owner: string;
  listener?: JobListener;
  warned?(text: string): void;
}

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
      const { machinesOf } = await import("./remote/machines.ts");
      machines.push(...machinesOf(name, { ...runner, slots }, known));
    }
  }
  const slots = new Slots(machines, options.warned);
  return {
    slots: isNumbered ? machines.reduce((sum, { slots }) => sum + slots, 0) : undefined,
    isConfined: names.every((name) => {
      const runner = settings.runners[name];
      return name === LOCAL ? settings.sandbox : runner.kind !== "ssh" || runner.sandbox;
    }),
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
