/** Takes the place of the runners: a check's command is the seconds to wait, and it always passes. */
import type { Runner, Runners } from "../../team/gate/runner/mod.ts";
import { sleep } from "../../team/time.ts";

const runner: Runner = {
  async run({ command, signal, started }) {
    started?.({ where: "simulated", log: "/dev/null" });
    await sleep(Number(command) * 1000, signal);
    return { exitCode: 0, output: "", timedOut: false };
  },
  runHooks: ({ tree = "", message }) => Promise.resolve({ tree, message }),
  tryHooks: () => Promise.resolve(undefined),
};

export function openRunners(): Promise<Runners> {
  return Promise.resolve({
    slots: undefined,
    hasLocal: false,
    isConfined: false,
    at: () => runner,
    [Symbol.asyncDispose]: async () => {},
  });
}
