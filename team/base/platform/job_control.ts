/** This process as a job of the shell that started it. */
import { childEnv } from "./programs.ts";

/** Does what Ctrl-Z does, and returns once the shell lets the job go on. */
export function suspendJob(): void {
  // Process 0 is the whole job, so `kill` itself ends only after `fg`.
  runInJob("kill", ["-s", "TSTP", "0"]);
}

/** Whether the job may read the terminal. One in the background would be frozen for trying. */
export function isInForeground(): boolean {
  return runInJob("ps", ["-o", "stat=", "-p", String(Deno.pid)]).includes("+");
}

/** Gives the program's output, which is empty if it isn't installed. */
function runInJob(program: "kill" | "ps", args: string[]): string {
  try {
    const command = new Deno.Command(program, { args, clearEnv: true, env: childEnv() });
    return new TextDecoder().decode(command.outputSync().stdout);
  } catch {
    return "";
  }
}
