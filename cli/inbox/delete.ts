import { LmctlError } from "../../team/error.ts";
import { deleteInbox } from "../../team/talk/inbox/mod.ts";
import { count } from "../../team/words.ts";
import { defineCommand, JSON_FLAG } from "../command.ts";
import { printJson } from "../output/channel.ts";
import { inboxJson, TEAM_FLAG } from "./view.ts";

export default defineCommand({
  usage: "TEAM",
  about: "Of a teamfile, it removes only the thread.",
  examples: ["lmctl team delete docs-pass"],
  flags: { team: { ...TEAM_FLAG, help: "The same as TEAM" }, json: JSON_FLAG },
  arity: [0, 1],
  async run(args, { channel, caller: open }): Promise<void> {
    const word = args.positionals[0] ?? args.text("team");
    if (word === undefined) throw new LmctlError("usage", "Name the team to delete");
    const inbox = await deleteInbox(await open(), word);
    if (args.has("json")) return printJson(channel, inboxJson(inbox));
    const thread = count(inbox.messages, "message");
    channel.out(`Deleted team '${inbox.name}' (${inbox.id}) and its ${thread}`);
  },
});
