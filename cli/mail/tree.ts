import { type MessageTree, messageTrees } from "../../team/talk/mail/mod.ts";
import { defineCommand, JSON_FLAG } from "../command.ts";
import { sinceIn } from "../observe/age.ts";
import { stateText } from "../output/cells.ts";
import { printJson, printLines } from "../output/channel.ts";
import { fit, table } from "../output/layout.ts";
import type { Text } from "../output/text.ts";
import { SINCE_FLAG } from "./filter_flags.ts";
import { messageJson, nameOf } from "./message_view.ts";

export default defineCommand({
  usage: "",
  about: "Under each message are its reply and the messages that its receiver sent while it " +
    "worked on it.",
  examples: ["lmctl mail tree --root Lead --since 3d"],
  flags: {
    root: { value: "MEMBER", help: "Begin at the messages that this member sent or got" },
    since: SINCE_FLAG,
    limit: { short: "n", value: "N", help: "How many of the latest to look at (default 100)" },
    json: JSON_FLAG,
  },
  arity: [0, 0],
  async run(args, { channel, caller }): Promise<void> {
    const among = { since: sinceIn(args), limit: args.count("limit") ?? 100 };
    const roots = messageTrees(await caller(), { ...among, root: args.text("root") });
    if (args.has("json")) return printJson(channel, { roots: roots.map(treeJson) });
    if (roots.length === 0) return channel.out("No messages.");
    const lines = table(roots.flatMap((tree) => rowsOf(tree, 0)));
    printLines(
      channel,
      channel.interactive ? lines.map((line) => fit(line, channel.columns)) : lines,
    );
  },
});

function treeJson({ message, children }: MessageTree): object {
  return { ...messageJson(message), children: children.map(treeJson) };
}

function rowsOf({ message, children }: MessageTree, depth: number): Text[][] {
  const { name, state, sender, receiver, preview } = message;
  const lane = `${nameOf(sender)} → ${nameOf(receiver)}`;
  return [
    ["  ".repeat(depth) + name, stateText(state), lane, fit(preview, 200)],
    ...children.flatMap((child) => rowsOf(child, depth + 1)),
  ];
}
