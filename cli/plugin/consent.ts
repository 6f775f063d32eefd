import { LmctlError } from "../../team/error.ts";
import type { Context } from "../command.ts";

/** Plugins are trusted code, so only the operator says which ones run. */
export function refuseInTurn({ inTurn }: Context, verb: string): void {
  if (!inTurn) return;
  throw new LmctlError("access_denied", `Cannot ${verb} a plugin from inside a turn`, {
    hint: "ask the operator to do it",
  });
}

/** Asks the person at the terminal, and throws unless they say yes. */
export async function agree({ channel }: Context, question: string): Promise<void> {
  if (!Deno.stdin.isTerminal() || !Deno.stdout.isTerminal()) {
    throw new LmctlError("invalid", "Nothing was added: there is no terminal to ask on", {
      hint: "if you trust this code, run the command again with --yes",
    });
  }
  await channel.flush();
  if (/^y(es)?$/i.test(prompt(`${question} [y/N]`)?.trim() ?? "")) return;
  throw new LmctlError("invalid", "Nothing was added");
}
