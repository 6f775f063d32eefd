/** A script's calls each open a runtime of their own, unless it has asked for one to be shared. */
import type { Runtime } from "../../programs/runtime/mod.ts";
import { openRuntime, type Program } from "./open_runtime.ts";

interface Shared {
  /** Opened by the first call that needs it. */
  runtime?: Promise<Runtime>;
  /** How many calls and `shareRuntime`s hold it. The last closes it. */
  holders: number;
}

let shared: Shared | undefined;

/** Has calls share one runtime, with its warm processes, until the result is disposed of. */
export function shareRuntime(): AsyncDisposable {
  const held = shared ??= { holders: 0 };
  held.holders++;
  let released = false;
  return {
    async [Symbol.asyncDispose](): Promise<void> {
      if (released) return;
      released = true;
      if (--held.holders > 0) return;
      shared = undefined;
      await (await held.runtime)?.[Symbol.asyncDispose]();
    },
  };
}

/** Runs work in the shared runtime, or else in a new one that is closed afterwards. */
export async function withRuntime<T>(
  program: Program,
  work: (runtime: Runtime) => Promise<T>,
): Promise<T> {
  await using held = new AsyncDisposableStack();
  const sharing = shared;
  if (!sharing) return await work(held.use(await openRuntime(program)));
  held.use(shareRuntime());
  sharing.runtime ??= openRuntime(program).catch((thrown) => {
    sharing.runtime = undefined;
    throw thrown;
  });
  const runtime = await sharing.runtime;
  await runtime.liveSettings.refresh();
  return await work(runtime);
}
