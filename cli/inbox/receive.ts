import {
  findInbox,
  messageJson,
  ownName,
  receiveFromInbox,
  type ThreadEntry,
} from "../../team/talk/inbox/mod.ts";
import { count } from "../../team/words.ts";
import { defineCommand, JSON_FLAG, waitFlag } from "../command.ts";
import { printJson } from "../output/channel.ts";
import type { Text } from "../output/text.ts";
import { body, heading, TEAM_FLAG } from "./view.ts";

export default defineCommand({
  usage: "-t TEAM --as NAME",
  about: "They are marked only once they were written out, and for that member alone. " +
    "Without --as it prints every message and marks none.",
  examples: ["lmctl team receive -t docs-pass --as editor --wait 10m"],
  flags: {
    team: TEAM_FLAG,
    as: { value: "NAME", help: "The reader. Inside a turn, you" },
    peek: { help: "Leave them unread" },
    wait: waitFlag("Wait until there is one"),
    json: JSON_FLAG,
  },
  arity: [0, 0],
  async run(args, { channel, caller: open }): Promise<void> {
    const waitMs = args.duration("wait");
    const caller = await open();
    const inbox = await findInbox(caller, args.text("team"));
    const reader = args.text("as") ?? ownName(caller);
    await receiveFromInbox(caller, inbox, {
      reader,
      waitMs,
      peek: args.has("peek"),
      gone: channel.gone,
      show(messages): void {
        if (args.has("json")) printJson(channel, { messages: messages.map(messageJson) });
        else if (messages.length > 0) channel.out(listing(messages));
        else channel.out(reader === undefined ? "No messages." : "No new messages.");
      },
      arrived: () => channel.flush(),
    });
  },
});

function listing(messages: readonly ThreadEntry[]): Text {
  const each = messages.map(({ message }) => [heading(message), "\n", body(message, "  "), "\n\n"]);
  return [each, `(${count(messages.length, "message")})`];
}
