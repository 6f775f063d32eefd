/** Whether a shell command line has an `&` that may leave a job running after the line has ended. */
export function startsBackgroundJob(command: string): boolean {
  return /(?<![&<>|])&(?![&>])/.test(command);
}
