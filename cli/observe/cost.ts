import { LmctlError } from "../../team/error.ts";
import { type CostReport, costReport } from "../../team/observe/mod.ts";
import { shortPath } from "../../team/platform/mod.ts";
import { findTeamfile, splitTeamWords } from "../../team/teamfile/mod.ts";
import { localTime } from "../../team/time.ts";
import { count, dollars } from "../../team/words.ts";
import { defineCommand, JSON_FLAG } from "../command.ts";
import { headings, NOT_KNOWN } from "../output/cells.ts";
import { printJson, printLines } from "../output/channel.ts";
import { table } from "../output/layout.ts";
import { labelled, styled, type Text } from "../output/text.ts";
import { ageIn } from "./age.ts";

export default defineCommand({
  usage: "[FILE]",
  about: "With no FILE, it covers every team. A cost is the provider's own figure where it gives " +
    "one, and otherwise an estimate from list prices.",
  examples: ["lmctl cost team.lmctl --since 7d --by day"],
  flags: {
    since: { value: "DURATION", help: "Only turns that began within this time (default: all)" },
    by: { value: "member|model|day", help: "What a row is (default: member)" },
    json: JSON_FLAG,
  },
  arity: [0, 1],
  async run(args, { channel, cwd, caller: open }): Promise<void> {
    const by = args.choice("by", ["member", "model", "day"]) ?? "member";
    const since = Math.max(0, Date.now() - (ageIn(args, "since") ?? Infinity));
    const caller = await open();
    const [alias] = splitTeamWords(caller, args.positionals).aliases;
    if (alias !== undefined) {
      throw new LmctlError("usage", `"${args.positionals[0]}" is not a teamfile`, {
        hint: "`lmctl cost` has a row for each member",
      });
    }
    const [team] = args.positionals.map((file) => findTeamfile(caller, file));
    const { rows, total, prunedUntil: pruned } = costReport(caller, { by, since, team });
    if (pruned > since) {
      const gap = `turns up to ${localTime(pruned)} were pruned, and are not counted`;
      channel.err(labelled("notice", gap));
    }
    if (args.has("json")) {
      const json = rows.map(({ name, team, ...usage }) => ({
        [by]: name,
        ...team && { team },
        ...usage,
      }));
      return printJson(channel, { totalUsd: rows.length > 0 ? total.costUsd : 0, rows: json });
    }
    if (rows.length === 0) return channel.out("No turns in this period.");

    // A team's path is a heading, since in the first column it would push the figures off the screen.
    const paths = rows.map((row) => team ? null : row.team);
    const [head, ...lines] = table([
      headings(by.toUpperCase(), "TURNS", "INPUT", "OUTPUT", "COST"),
      ...rows.map((row, i) => [[paths[i] ? "  " : "", row.name ?? "unknown"], ...cells(row)]),
      ["total", ...cells(total)].map((cell) => styled("bold", cell)),
    ], [1, 2, 3, 4]);
    const grouped = lines.flatMap((line, i) => {
      const path = paths[i];
      return path && path !== paths[i - 1] ? [shortPath(path, cwd), line] : [line];
    });
    printLines(channel, [head, ...grouped]);
    const notes = [
      total.estimatedTurns > 0 && "~ is estimated from list prices.",
      total.unknownTurns > 0 &&
      `The cost of ${count(total.unknownTurns, "turn")} is unknown, and not counted.`,
      "On a subscription, this is what the API would have charged.",
    ];
    printLines(channel, [
      "",
      ...notes.filter((note) => note !== false).map((n) => styled("dim", n)),
    ]);
  },
});

function cells(
  { turns, inputTokens, outputTokens, costUsd, estimatedTurns }: CostReport["total"],
): Text[] {
  const number = (n: number | null): Text => n === null ? NOT_KNOWN : n.toLocaleString("en-US");
  const cost = costUsd === null ? NOT_KNOWN : `${estimatedTurns > 0 ? "~" : ""}${dollars(costUsd)}`;
  return [number(turns), number(inputTokens), number(outputTokens), cost];
}
