import { LmctlError } from "../../team/error.ts";
import { findInbox } from "../../team/inbox/mod.ts";
import { removeInbox } from "../../team/store/mod.ts";
import { count } from "../../team/words.ts";
import { defineCommand, JSON_FLAG } from "../command.ts";
import { printJson } from "../output/channel.ts";
import { inboxJson, TEAM_FLAG } from "./view.ts";

/** A mistyped name such as `b` is likely to be the start of some id. */
const SHORTEST_PREFIX = 4;

export default defineCommand({
  usage: "TEAM",
  about: "Of a teamfile, it removes only the thread.",
  examples: ["lmctl team delete docs-pass"],
  flags: { team: { ...TEAM_FLAG, help: "The same as TEAM" }, json: JSON_FLAG },
  arity: [0, 1],
  async run(args, { channel, caller: open }): Promise<void> {
    const word = args.positionals[0] ?? args.text("team");
    if (word === undefined) throw new LmctlError("usage", "Name the team to delete");
    const caller = await open();
    if (caller.turn && caller.turn.grant.access !== "full") {
      throw new LmctlError("access_denied", "Deleting a team from a turn needs access=full", {
        hint: "ask the operator to do it",
      });
    }
    const inbox = await findInbox(caller, word);
    if (word.length < SHORTEST_PREFIX && ![inbox.id, inbox.name].includes(word)) {
      throw new LmctlError("invalid", `No team is named "${word}", so none was deleted`, {
        hint: `for '${inbox.name}', give its id: ${inbox.id}`,
      });
    }
    removeInbox(caller.runtime.store, inbox.id);
    if (args.has("json")) return printJson(channel, inboxJson(inbox));
    const thread = count(inbox.messages, "message");
    channel.out(`Deleted team '${inbox.name}' (${inbox.id}) and its ${thread}`);
  },
});
