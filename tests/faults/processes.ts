import { sleep } from "../../team/time.ts";
import type { Sandbox } from "../support/sandbox.ts";
import type { Dice } from "./dice.ts";

/** The live processes that have a sandbox's HOME: all of them, or those among some pids. */
export async function processesOf({ home }: Sandbox, among?: number[]) {
  // A storm asks this many times a second, and mostly about processes that have ended.
  const live = among?.filter((pid) => signal(pid, 0));
  if (live?.length === 0) return [];
  const scope = live ? ["eww", "-p", live.join(",")] : ["axeww"];
  const args = [...scope, "-o", "pid=", "-o", "command="];
  const { stdout } = await new Deno.Command("ps", { args }).output();
  return new TextDecoder().decode(stdout).split("\n")
    .filter((row) => `${row} `.includes(` HOME=${home} `))
    .map((row) => ({
      pid: parseInt(row),
      command: row.trim().slice(0, 120),
      detached: row.includes(" internal-worker "),
    }));
}

/** Gives false if the process has ended. */
export function signal(pid: number, name: Deno.Signal | 0) {
  try {
    Deno.kill(pid, name);
    return true;
  } catch (thrown) {
    // The id of a process that has ended may have gone to another user's.
    if (thrown instanceof Deno.errors.NotFound || thrown instanceof Deno.errors.PermissionDenied) {
      return false;
    }
    throw thrown;
  }
}

/** Waits until a sandbox's processes have ended, and gives those that haven't by the limit. */
export async function processesLeft(box: Sandbox, limitMs = 20_000) {
  for (const deadline = Date.now() + limitMs;;) {
    const left = await processesOf(box);
    if (left.length === 0 || Date.now() > deadline) return left;
    // Signal 0 costs far less than `ps`, but takes a zombie for alive.
    for (let looks = 0; looks < 40 && left.some(({ pid }) => signal(pid, 0)); looks++) {
      await sleep(25);
    }
  }
}

/**
 * Stops one of a sandbox's processes for a while, as Ctrl-Z does, or all, as a laptop's lid does. It
 * gives whether it has stopped any.
 */
export async function freezeSome(box: Sandbox, dice: Dice) {
  const all = await processesOf(box);
  const frozen = all.length === 0 || dice.chance(0.3) ? all : [dice.pick(all)];
  const stopped = frozen.filter(({ pid }) => signal(pid, "SIGSTOP"));
  await sleep(dice.upTo(2000));
  for (const { pid } of stopped) signal(pid, "SIGCONT");
  return stopped.length > 0;
}
