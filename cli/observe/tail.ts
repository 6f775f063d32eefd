import { reasonOf } from "../../team/error.ts";
import { followTurns, mergeTurns, outsideTurns, tailTurns } from "../../team/observe/mod.ts";
import { resolveAddress } from "../../team/members/teamfile/mod.ts";
import { addressIn } from "../arguments.ts";
import { defineCommand } from "../command.ts";
import { withSessionAddress } from "../other_tools.ts";
import { printJson } from "../output/channel.ts";
import { labelled } from "../output/text.ts";
import { turnJson, TurnPrinter } from "./turn_view.ts";

export default defineCommand({
  usage: "MEMBER",
  about:
    "It doesn't wake the member. Turns typed in the provider's own interface show too, where " +
    "lmctl can read them. A member's tasks show with it, and a task's id shows that one alone.",
  examples: ["lmctl tail team.lmctl:Coder -n 3 --watch", "lmctl tail t3"],
  flags: {
    turns: { short: "n", value: "N", help: "How many turns (default 5)" },
    watch: { help: "Go on, and show what happens as it happens" },
    json: { help: "Print JSON; with --watch, one line for each change of a turn" },
  },
  arity: [1, 2],
  translate: withSessionAddress,
  async run(args, { channel, caller: open }): Promise<void> {
    const limit = args.count("turns") ?? 5;
    const caller = await open();
    const { member } = resolveAddress(caller, addressIn(args.positionals));
    const stored = tailTurns(caller, member, limit);
    const outside = await outsideTurns(caller, member, { stored, limit }).catch((thrown) => {
      channel.err(
        labelled("warning", `Cannot read the provider's transcript: ${reasonOf(thrown)}`),
      );
      return [];
    });
    const turns = mergeTurns(stored, outside, limit);
    const json = args.has("json");
    if (json && !args.has("watch")) {
      return printJson(channel, { alias: member.alias, turns: turns.map(turnJson) });
    }
    const printer = new TurnPrinter(channel, member, json);
    for (const turn of turns) printer.show(turn);
    if (turns.length === 0 && !json) channel.out(`${member.alias} has had no turns yet`);
    if (!args.has("watch")) return;
    try {
      for await (const latest of followTurns(caller, member, turns[0]?.startedAt ?? 0)) {
        if (channel.gone.aborted) return;
        for (const turn of latest) printer.show(turn);
      }
    } catch (thrown) {
      if (!caller.signal.aborted) throw thrown;
    }
  },
});
