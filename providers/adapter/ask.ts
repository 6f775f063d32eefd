import type { Exit, Host, Invocation } from "../contract.ts";

/** Runs one of the CLI's commands that only print something, to its end. */
export async function ask(host: Host, invocation: Invocation): Promise<Exit & { stdout: string }> {
  const program = host.spawn(invocation);
  const lines: string[] = [];
  for await (const line of program) if (line.stream === "stdout") lines.push(line.text);
  return { ...await program.finish(), stdout: lines.join("\n") };
}
