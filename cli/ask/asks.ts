import { listAsks } from "../../team/turn/ask/mod.ts";
import { shortPath } from "../../team/base/platform/mod.ts";
import { formatDuration } from "../../team/time.ts";
import { defineCommand, JSON_FLAG } from "../command.ts";
import { printJson, printLines } from "../output/channel.ts";
import { styled } from "../output/text.ts";
import { answerHint, askLines } from "./view.ts";

export default defineCommand({
  usage: "",
  about:
    "It lists those of every team. A question, or an approval of finished work, stays open after its turn has ended.",
  examples: ["lmctl asks", "lmctl asks --json"],
  flags: { json: JSON_FLAG },
  arity: [0, 0],
  async run(args, { channel, caller: open, cwd }): Promise<void> {
    const asks = listAsks(await open());
    if (args.has("json")) return printJson(channel, { asks });
    if (asks.length === 0) return channel.out("Nothing is open");
    for (const [index, ask] of asks.entries()) {
      const waits = ask.until
        ? `it waits ${formatDuration(Date.parse(ask.until) - Date.now())} more`
        : ask.kind === "approval"
        ? "that work lands only if you approve"
        : "the answer comes with its next turn";
      if (index > 0) channel.out("");
      printLines(channel, [
        ...askLines(ask, `${shortPath(ask.team, cwd)}:${ask.member}`),
        styled(
          "dim",
          `  asked ${formatDuration(Date.now() - Date.parse(ask.since))} ago; ${waits}`,
        ),
        answerHint(ask),
      ]);
    }
  },
});
