import type { Running } from "./running.ts";

/** Whether a process exists and is no zombie. */
export function isRunning(pid: number) {
  try {
    // Most that are asked about are gone, and `ps` would read every process to tell that.
    Deno.kill(pid, 0);
  } catch (thrown) {
    if (thrown instanceof Deno.errors.NotFound) return false;
  }
  const { stdout } = new Deno.Command("ps", { args: ["-o", "stat=", "-p", String(pid)] })
    .outputSync();
  return /^\s*[^Z\s]/.test(new TextDecoder().decode(stdout));
}

/** Kills an lmctl and the watcher that would clean up after it, which leaves that to the next command. */
export function killWithWatcher(lmctl: Running) {
  const { stdout } = new Deno.Command("ps", { args: ["ax", "-o", "pid=,ppid=,command="] })
    .outputSync();
  const watcher = new TextDecoder().decode(stdout)
    .match(new RegExp(`^ *(\\d+) +${lmctl.pid} .*\\$WATCHER`, "m"));
  if (watcher) Deno.kill(Number(watcher[1]), "SIGKILL");
  return lmctl.end("SIGKILL");
}
