/** Checks for what opencode would get wrong without a word. */
import type { Host, Session, Turn } from "../contract.ts";
import { type Failure, failure } from "../failure.ts";
import { wrongFolder } from "../session_folder.ts";
import { ask } from "./ask.ts";
import { exported } from "./store.ts";

/** What has been checked. Kept with the session, since each check starts the CLI once more. */
export function checkedMemo({ dir, model, effort }: Turn): string {
  return JSON.stringify({ dir, model: effort && model, effort });
}

export async function preflight(
  turn: Turn,
  host: Host,
  session?: Session,
): Promise<Failure | undefined> {
  if (session?.memo === checkedMemo(turn)) return undefined;
  return session && await checkFolder(session, host) || await checkEffort(turn, host);
}

/** A session from another folder runs its turn there, prints nothing and never exits. */
async function checkFolder(session: Session, host: Host): Promise<Failure | undefined> {
  const home = (await exported(session, host))?.string("info.directory");
  if (home === Deno.realPathSync(session.dir)) return undefined;
  return wrongFolder(session, home) ??
    failure(`It has no session "${session.id}"`, { kind: "session_not_found" });
}

/** An effort that isn't one of the model's variants is dropped. */
async function checkEffort({ model, effort }: Turn, host: Host): Promise<Failure | undefined> {
  if (!model || !effort) return undefined;
  const { stdout } = await ask(host, ["models", "--verbose"]);
  // Each model's name is on a line of its own, above its indented JSON.
  const details = `\n${stdout}`.split(`\n${model}\n`)[1]?.match(/^[^]*?\n\}/)?.[0];
  if (!details) return undefined;
  const variants = host.parseJson(details).entries("variants").map(([name]) => name);
  if (variants.includes(effort)) return undefined;
  const choice = variants.length > 0 ? `it takes ${variants.join(", ")}` : "it has no tiers";
  return failure(`${model} can't honour effort "${effort}": ${choice}`, { kind: "provider_error" });
}
