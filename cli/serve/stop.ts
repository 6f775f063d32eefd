import { findRelay, stopRelay } from "../../team/mail/mod.ts";
import { defineCommand, JSON_FLAG } from "../command.ts";
import { printJson } from "../output/channel.ts";

export default defineCommand({
  usage: "",
  about: "It interrupts the turns that the relay is running. Their mail is queued again.",
  examples: ["lmctl serve stop"],
  flags: { json: JSON_FLAG },
  arity: [0, 0],
  async run(args, { channel, caller }): Promise<void> {
    const relay = findRelay();
    if (relay) await stopRelay(relay, (await caller()).signal);
    if (args.has("json")) printJson(channel, { stopped: relay !== undefined });
    else channel.out(relay ? `Stopped the relay (pid ${relay.pid}).` : "The relay is not running.");
  },
});
