import { findRelay, type RelayInfo } from "../../team/mail/mod.ts";
import { isoTime, localTime } from "../../team/time.ts";
import { defineCommand, JSON_FLAG } from "../command.ts";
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

export function relayLine(relay: RelayInfo | undefined): string {
  if (!relay) return "The relay is not running.";
  const { pid, port, since, draining } = relay;
  const idle = draining ? "" : " Its queue is off.";
  return `The relay is running: pid ${pid}, port ${port}, since ${localTime(since)}.${idle}`;
}

export function relayJson(relay: RelayInfo | undefined): object {
  const { pid = null, port = null, draining = false } = relay ?? {};
  return { running: relay !== undefined, pid, port, draining, since: isoTime(relay?.since) };
}
