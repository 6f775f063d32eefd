import type { Exit, Host } from "../contract.ts";

/** Runs one of the CLI's commands that only print something, to its end. */
export async function ask(host: Host, args: readonly string[]): Promise<Exit & { stdout: string }> {
  const program = host.spawn({ args });
  const lines: string[] = [];
  for await (const line of program) if (line.stream === "stdout") lines.push(line.text);
  return { ...await program.finish(), stdout: lines.join("\n") };
}

/** The JSON in a command's output, past any lines that a plugin printed first. */
export function jsonIn(stdout: string): string {
  return stdout.slice(Math.max(0, stdout.search(/^(\{|\[$|\[[{\]])/m)));
}
