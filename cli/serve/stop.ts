import { findRelay, stopRelay } from "../../team/talk/mail/mod.ts";
import { defineCommand, JSON_FLAG } from "../command.ts";
import { printJson } from "../output/channel.ts";
import { labelled } from "../output/text.ts";

export default defineCommand({
  usage: "",
  about: "It interrupts the turns that the relay is running. Their mail is queued again.",
  examples: ["lmctl serve stop"],
  flags: { json: JSON_FLAG },
  arity: [0, 0],
  async run(args, { channel, caller }): Promise<void> {
    const relay = findRelay();
    const end = relay && await stopRelay(relay, (await caller()).signal);
    if (end === "killed") {
      channel.err(labelled("warning", "the relay didn't end when asked, so it was killed"));
    }
    if (args.has("json")) printJson(channel, { stopped: relay !== undefined });
    else channel.out(relay ? `Stopped the relay (pid ${relay.pid}).` : "The relay is not running.");
  },
});
