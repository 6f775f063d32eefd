/** The runners that one command of lmctl has chosen. */
import { asError } from "../../error.ts";
import { type Settings, settingsInUse } from "../../base/settings/mod.ts";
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

/** The machines of some runners as the settings had them at one moment, and the jobs on them. */
interface Choice extends Pick<Runners, "slots" | "hasLocal" | "isConfined"> {
  pool: Slots<JobSlot>;
  jobs: Set<Promise<unknown>>;
}

/**
 * Refuses names that it doesn't know, and connects to nothing yet. Each job goes to the runners as
 * the settings have them when it starts.
 */
export async function openRunners(
  given: readonly string[] | undefined,
  options: RunnersOptions,
): Promise<Runners> {
  const places = new Map<string, { checkouts: CleanCheckouts; runner: Runner }>();
  const kept = new AsyncDisposableStack();
  const warn = (thrown: unknown): void => options.warned?.(asError(thrown).explanation);
  const known = (): JobPlace[] => [...places.values()].map(({ checkouts }) => checkouts.options);
  const choose = (settings: Settings): Promise<Choice> =>
    choiceOf([...new Set(given ?? settings.runner)], settings, { ...options, known });
  const keyOf = ({ runner, runners, sandbox }: Settings): string =>
    JSON.stringify([sandbox, (given ?? runner).map((name) => [name, runners[name]])]);
  const first = await settingsInUse();
  let [key, choice] = [keyOf(first), await choose(first)];
  let following: Promise<void> = Promise.resolve();
  const retiring: Promise<void>[] = [];
  const followSettings = async (): Promise<void> => {
    const settings = await settingsInUse();
    if (keyOf(settings) === key) return;
    key = keyOf(settings);
    const { pool, jobs } = choice;
    choice = await choose(settings);
    retiring.push(Promise.allSettled(jobs).then(() => pool[Symbol.asyncDispose]()).catch(warn));
  };
  const use: Slots<JobSlot>["use"] = async (place, job, work) => {
    // If a runner that `--runner` named has left the settings, it stays as it was.
    await (following = following.then(followSettings).catch(warn));
    const { pool, jobs } = choice;
    const running = pool.use(place, job, work);
    jobs.add(running);
    return await running.finally(() => jobs.delete(running));
  };
  return {
    slots: choice.slots,
    get isConfined(): boolean {
      return choice.isConfined;
    },
    get hasLocal(): boolean {
      return choice.hasLocal;
    },
    at({ checkout, folder, setup, copy, expose }: JobPlace): Runner {
      const place = { checkout, folder, setup, copy, expose };
      const found = places.get(JSON.stringify(place));
      if (found) return found.runner;
      const checkouts = kept.use(new CleanCheckouts({ ...place, ...options }));
      const runner = runnerOn({ use }, checkouts);
      places.set(JSON.stringify(place), { checkouts, runner });
      return runner;
    },
    async [Symbol.asyncDispose](): Promise<void> {
      await Promise.all([choice.pool[Symbol.asyncDispose](), ...retiring]);
      await kept.disposeAsync().catch(warn);
    },
  };
}

async function choiceOf(
  names: readonly string[],
  settings: Settings,
  { known, warned }: RunnersOptions & { known(): JobPlace[] },
): Promise<Choice> {
  refuseUnknown(names, Object.keys(settings.runners));
  const isNumbered = names.some((name) => name !== LOCAL && settings.runners[name].slots);
  const unnumbered = isNumbered ? SLOTS_BESIDE_OTHERS : Infinity;
  const machines: Machine<JobSlot>[] = [];
  for (const name of names) {
    if (name === LOCAL) machines.push(thisMachine(unnumbered));
    else {
      const { slots = unnumbered, ...runner } = settings.runners[name];
      const { machinesOf } = await import("./remote/machines.ts");
      machines.push(...machinesOf(name, { ...runner, slots }, known));
    }
  }
  return {
    pool: new Slots(machines, warned),
    jobs: new Set(),
    slots: isNumbered ? machines.reduce((sum, { slots }) => sum + slots, 0) : undefined,
    isConfined: names.every((name) => {
      const runner = settings.runners[name];
      return name === LOCAL ? settings.sandbox : runner.kind !== "ssh" || runner.sandbox;
    }),
    hasLocal: names.includes(LOCAL),
  };
}

function runnerOn(slots: Pick<Slots<JobSlot>, "use">, local: CleanCheckouts): Runner {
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
