import { statusOf } from "../../team/observe/mod.ts";
import { senderOf } from "../../team/runtime/mod.ts";
import { defineCommand, JSON_FLAG } from "../command.ts";
import { printJson, printLines } from "../output/channel.ts";
import { ageIn } from "./age.ts";
import { statusJson } from "./status_json.ts";
import { statusLines } from "./status_lines.ts";

const WEEK_MS = 7 * 24 * 60 * 60 * 1000;

export default defineCommand({
  usage: "",
  about: "Inside a turn, it shows what concerns that member. Undelivered mail always shows, with " +
    "the command that moves it.",
  examples: ["lmctl status --since 1d"],
  flags: {
    since: { value: "DURATION", help: "Leave out teams unused for longer (default 7d)" },
    json: JSON_FLAG,
  },
  arity: [0, 0],
  async run(args, { channel, cwd, caller: open }): Promise<void> {
    const since = Date.now() - (ageIn(args, "since") ?? WEEK_MS);
    const caller = await open();
    const status = statusOf(caller, { since, viewer: senderOf(caller) });
    if (args.has("json")) printJson(channel, statusJson(status));
    else printLines(channel, statusLines(status, { cwd, columns: channel.columns }));
  },
});
