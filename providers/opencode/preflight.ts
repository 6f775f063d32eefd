/** Checks for what opencode would get wrong without a word. */
import { ask } from "../adapter/ask.ts";
import { failure } from "../adapter/failure.ts";
import { wrongFolder } from "../adapter/session_folder.ts";
import type { Failure, Host, Session, Turn } from "../contract.ts";
import type { Cli } from "./dialect.ts";
import { folderOf } from "./store.ts";

/** The effort that has been checked. Kept with the session, as the check starts the CLI again. */
export function checkedEffortMemo({ model, effort }: Turn): string {
  return `${model} ${effort}`;
}

export async function preflight(
  turn: Turn,
  cli: Cli,
  session?: Session,
): Promise<Failure | undefined> {
  // A session from another folder runs its turn there, prints nothing and never exits.
  const misplaced = session &&
    wrongFolder({ ...session, dir: Deno.realPathSync(turn.dir) }, folderOf(session.id, cli));
  if (misplaced || session?.memo === checkedEffortMemo(turn)) return misplaced;
  return await checkEffort(turn, cli.host);
}

/** An effort that isn't one of the model's variants is dropped. */
async function checkEffort({ model, effort }: Turn, host: Host): Promise<Failure | undefined> {
  if (!model || !effort) return undefined;
  const { stdout } = await ask(host, { args: ["models", "--verbose", model.split("/")[0]] });
  // Each model's name is on a line of its own, above its indented JSON.
  const details = `\n${stdout}`.split(`\n${model}\n`)[1]?.match(/^[^]*?\n\}/)?.[0];
  if (!details) return undefined;
  const variants = host.parseJson(details).entries("variants").map(([name]) => name);
  if (variants.includes(effort)) return undefined;
  const choice = variants.length > 0 ? `it takes ${variants.join(", ")}` : "it has no tiers";
  return failure(`${model} can't honour effort "${effort}": ${choice}`, { kind: "provider_error" });
}
