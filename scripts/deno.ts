import { dirname } from "node:path";

/** The checkout. */
export const ROOT: string = dirname(import.meta.dirname ?? "");

/** Runs this Deno in the checkout, and gives its output. Its errors go to the terminal. */
export async function deno(args: string[]): Promise<string> {
  const command = new Deno.Command(Deno.execPath(), { args, cwd: ROOT, stderr: "inherit" });
  const { success, stdout } = await command.output();
  if (!success) throw new Error(`deno ${args[0]} failed`);
  return new TextDecoder().decode(stdout);
}
