import { exportInbox, findInbox, namesOf, readThread } from "../../team/talk/inbox/mod.ts";
import { defineCommand } from "../command.ts";
import { printJson } from "../output/channel.ts";
import { styled } from "../output/text.ts";
import { body, heading, TEAM_FLAG } from "./view.ts";

export default defineCommand({
  usage: "TEAM",
  about: "It marks nothing as read.",
  examples: ["lmctl team show docs-pass", "lmctl team show docs-pass --json > docs-pass.json"],
  flags: { team: TEAM_FLAG, json: { help: "Print lionagi's file format" } },
  arity: [0, 1],
  async run(args, { channel, caller: open }): Promise<void> {
    const caller = await open();
    const inbox = await findInbox(caller, args.positionals[0] ?? args.text("team"));
    if (args.has("json")) return printJson(channel, exportInbox(caller, inbox));

    const thread = readThread(caller, inbox).map(({ message, readBy }, i) => {
      const readers = Object.keys(readBy).join(", ");
      const read = readers && styled("dim", `  (read by: ${readers})`);
      return [i > 0 ? "\n\n  " : "\n  ", heading(message), read, "\n", body(message, "    ")];
    });
    channel.out(`Team: ${inbox.name} (${inbox.id})`);
    channel.out(`Created: ${inbox.createdAt}`);
    channel.out(`Members: ${namesOf(inbox).join(", ")}\n`);
    channel.out(thread.length > 0 ? [styled("dim", "─".repeat(60)), thread] : "No messages.");
  },
});
