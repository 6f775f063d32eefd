import { findRelay } from "../../team/talk/mail/mod.ts";
import { defineCommand, JSON_FLAG } from "../command.ts";
import { relayJson, relayLine } from "./view.ts";
import { printJson } from "../output/channel.ts";

export default defineCommand({
  usage: "",
  examples: ["lmctl serve status"],
  flags: { json: JSON_FLAG },
  arity: [0, 0],
  run(args, { channel }): void {
    if (args.has("json")) printJson(channel, relayJson(findRelay()));
    else channel.out(relayLine(findRelay()));
  },
});
