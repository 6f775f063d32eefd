/** Whether a process exists and is no zombie. */
export function isRunning(pid: number) {
  const { stdout } = new Deno.Command("ps", { args: ["-o", "stat=", "-p", String(pid)] })
    .outputSync();
  return /^\s*[^Z\s]/.test(new TextDecoder().decode(stdout));
}
