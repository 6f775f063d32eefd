/** The runners that one command of lmctl has chosen. */
import { asError, LmctlError } from "../../error.ts";
import { CleanCheckouts } from "./clean_checkouts.ts";
import { runHooks, tryHooks } from "./hooks.ts";
import type { JobListener, JobPlace, Runner } from "./runner.ts";

export interface Runners extends AsyncDisposable {
  /** How many jobs can run at once, unless no chosen runner has a number of its own. */
  slots: number | undefined;
  /** The same place gives the same runner, whose checkouts stay set up. */
  at(place: JobPlace): Runner;
}

export interface RunnersOptions {
  /** This process's liveness owner. */
  owner: string;
  listener?: JobListener;
  warned?(text: string): void;
}

/** Refuses names that it doesn't know, and connects to nothing yet. */
export function openRunners(
  names: readonly string[] | undefined,
  { owner, listener, warned }: RunnersOptions,
): Promise<Runners> {
  const unknown = names?.find((name) => name !== "local");
  if (unknown) return Promise.reject(new LmctlError("usage", `There is no runner "${unknown}"`));
  const pools = new AsyncDisposableStack();
  const runners = new Map<string, Runner>();
  return Promise.resolve({
    slots: undefined,
    at({ checkout, folder, setup, copy, expose }: JobPlace): Runner {
      const place = { checkout, folder, setup, copy, expose };
      const known = runners.get(JSON.stringify(place));
      if (known) return known;
      const pool = pools.use(new CleanCheckouts({ ...place, owner, listener }));
      const runner: Runner = {
        run: (job) => pool.run(job),
        runHooks: (job) => runHooks(pool, job),
        tryHooks: (job) => tryHooks(pool, job),
      };
      runners.set(JSON.stringify(place), runner);
      return runner;
    },
    [Symbol.asyncDispose]: () =>
      pools.disposeAsync().catch((thrown) => warned?.(asError(thrown).explanation)),
  });
}
