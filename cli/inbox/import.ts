import { resolve } from "node:path";
import { LmctlError, onDisk } from "../../team/error.ts";
import { importInbox, readTeamFile, type TeamFile } from "../../team/talk/inbox/mod.ts";
import { count } from "../../team/words.ts";
import { type Context, defineCommand, JSON_FLAG } from "../command.ts";
import { printJson } from "../output/channel.ts";
import { fileText } from "../../team/base/platform/mod.ts";
import { inboxJson } from "./view.ts";

const MOST_MIB = 256;

export default defineCommand({
  usage: "FILE…",
  about: "It adds only what is new, so importing twice is safe. If one file is bad, none is " +
    "imported. `lmctl team show --json` writes the same format.",
  examples: ["lmctl team import ~/.lionagi/teams/*.json"],
  flags: { json: JSON_FLAG },
  arity: [1, Infinity],
  async run(args, context): Promise<void> {
    const { channel } = context;
    const files: TeamFile[] = [];
    for (const name of args.positionals) files.push(readTeamFile(await read(name, context), name));
    const caller = await context.caller();
    const teams: object[] = [];
    for (const file of files) {
      const { inbox, added } = await importInbox(caller, file);
      teams.push({ ...inboxJson(inbox), added });
      if (args.has("json")) continue;
      channel.out(`Imported team '${inbox.name}' (${inbox.id}): ${count(added, "new message")}`);
    }
    if (args.has("json")) printJson(channel, { teams });
  },
});

/** A long thread is far larger than the one message that a channel carries. */
async function read(name: string, { channel, cwd, inTurn }: Context): Promise<string> {
  const path = resolve(cwd, name);
  const file = inTurn || name === "-" ? undefined : await Deno.stat(path).catch(() => undefined);
  if (!file?.isFile) return await channel.read(name);
  if (file.size > MOST_MIB * 2 ** 20) {
    throw new LmctlError("invalid", `Cannot import ${name}: it is over ${MOST_MIB} MiB`);
  }
  return fileText(onDisk(`read ${name}`, () => Deno.readFileSync(path)), name);
}
