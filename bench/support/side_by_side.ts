/** Runs the same measure on several installs, which take turns round by round. */

/** Resumes each run that is waiting for its turn, the longest waiting first. */
const waiting: (() => void)[] = [];

/** Runs one measure for each launcher, with `LMCTL_BIN` set to it. Only one works at a time. */
export async function sideBySide<T>(runs: { launcher: string; run(): Promise<T> }[]): Promise<T[]> {
  const results = runs.map(async ({ launcher, run }) => {
    await waitForTurn(launcher);
    try {
      return await run();
    } finally {
      waiting.shift()?.();
    }
  });
  waiting.shift()?.();
  // If one fails, the others must still end, so that they stop their processes.
  await Promise.allSettled(results);
  return Promise.all(results);
}

/** Lets each other install run a round. Resolves at once if there is no other. */
export async function letOthersRun(): Promise<void> {
  const next = waiting.shift();
  if (!next) return;
  const turn = waitForTurn(Deno.env.get("LMCTL_BIN") ?? "");
  next();
  await turn;
}

async function waitForTurn(launcher: string): Promise<void> {
  await new Promise<void>((resolve) => waiting.push(resolve));
  Deno.env.set("LMCTL_BIN", launcher);
}
