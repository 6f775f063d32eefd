import { LmctlError } from "../../team/error.ts";
import { createInbox, inboxFile, namesOf, splitNames } from "../../team/talk/inbox/mod.ts";
import { shortPath } from "../../team/base/platform/mod.ts";
import { defineCommand, JSON_FLAG } from "../command.ts";
import { printJson, printLines } from "../output/channel.ts";
import { inboxJson } from "./view.ts";

export default defineCommand({
  usage: "NAME -m A,B,…",
  about: "A teamfile needs none: it has one already, whose members are its aliases.",
  examples: ["lmctl team create docs-pass -m writer,editor"],
  flags: {
    members: { short: "m", value: "NAMES", help: "Its members, separated by commas" },
    json: JSON_FLAG,
  },
  arity: [1, 1],
  async run(args, { channel, cwd, caller: open }): Promise<void> {
    const members = splitNames(args.text("members") ?? "");
    if (members.length === 0) throw new LmctlError("usage", "--members needs at least one name");
    const caller = await open();
    const inbox = createInbox(caller, args.positionals[0], members);
    if (args.has("json")) return printJson(channel, inboxJson(inbox));
    printLines(channel, [
      `Created team '${inbox.name}' (${inbox.id})`,
      `  Members: ${namesOf(inbox).join(", ")}`,
      `  File: ${shortPath(inboxFile(caller), cwd)}`,
    ]);
  },
});
