import { needsYou, statusOf, watchChanges } from "../../team/observe/mod.ts";
import { senderOf } from "../../team/programs/runtime/mod.ts";
import { defineCommand, JSON_FLAG } from "../command.ts";
import { printJson, printLines } from "../output/channel.ts";
import { styled, type Text } from "../output/text.ts";
import { ageIn } from "./age.ts";
import { needJson, statusJson } from "./status_json.ts";
import { type Overview, statusLines } from "./status_lines.ts";

const WEEK_MS = 7 * 24 * 60 * 60 * 1000;

export default defineCommand({
  usage: "",
  about: "Inside a turn, it shows what concerns that member. Undelivered mail always shows, with " +
    "the command that moves it.",
  examples: ["lmctl status --since 1d", "lmctl status --watch"],
  flags: {
    since: { value: "DURATION", help: "Leave out teams unused for longer (default 7d)" },
    watch: { help: "Keep it up to date, until Ctrl-C" },
    json: { ...JSON_FLAG, help: "Print JSON; with --watch, one line for each change" },
  },
  arity: [0, 0],
  async run(args, { channel, cwd, caller: open }): Promise<void> {
    const age = ageIn(args, "since") ?? WEEK_MS;
    const caller = await open();
    const read = (): Overview => {
      const [since, viewer] = [Date.now() - age, senderOf(caller)];
      const needs = viewer ? [] : needsYou(caller, { since, cwd });
      return { ...statusOf(caller, { since, viewer }), needs };
    };
    const lines = (status: Overview): Text[] =>
      statusLines(status, { cwd, columns: channel.columns });
    const json = (status: Overview): object => (
      { ...statusJson(status), needsYou: status.needs.map(needJson) }
    );
    const print = (status: Overview): void =>
      args.has("json") ? printJson(channel, json(status)) : printLines(channel, lines(status));
    if (!args.has("watch")) return print(read());

    const inPlace = channel.interactive && Deno.stdout.isTerminal() && !args.has("json");
    let printed = "";
    try {
      for await (const _ of watchChanges(caller)) {
        if (channel.gone.aborted) return;
        const status = read();
        const now = JSON.stringify(json(status));
        if (inPlace) channel.live(topOf(lines(status)));
        else if (now !== printed) print(status);
        printed = now;
      }
    } catch (thrown) {
      if (!caller.signal.aborted) throw thrown;
    }
  },
});

/** As many of the first lines as the window holds, since what needs you comes first. */
function topOf(lines: Text[]): Text[] {
  const room = (Deno.consoleSize().rows || 24) - 1;
  if (lines.length <= room) return lines;
  return [...lines.slice(0, room - 1), styled("dim", `… ${lines.length - room + 1} more lines`)];
}
