import { LmctlError } from "../../team/error.ts";
import {
  capsOf,
  capText,
  type CostNotes,
  costNotes,
  type CostReport,
  costReport,
  type Worth,
  worthOfRows,
} from "../../team/observe/mod.ts";
import { shortPath } from "../../team/base/platform/mod.ts";
import { findTeamfile, splitTeamWords } from "../../team/members/teamfile/mod.ts";
import { localTime } from "../../team/time.ts";
import { count, dollars, price } from "../../team/words.ts";
import { defineCommand, JSON_FLAG } from "../command.ts";
import { headings, NOT_KNOWN } from "../output/cells.ts";
import { printJson, printLines } from "../output/channel.ts";
import { table } from "../output/layout.ts";
import { labelled, styled, type Text } from "../output/text.ts";
import { sinceIn } from "./age.ts";

export default defineCommand({
  usage: "[FILE]",
  about: "With no FILE, it covers every team, flow and task. A cost is the provider's own figure " +
    "where it gives one, and otherwise an estimate. A member's or a model's row also says how " +
    "many tasks it landed, and for how much each.",
  examples: ["lmctl cost team.lmctl --since 7d --by day", "lmctl cost --by model"],
  flags: {
    since: { value: "DURATION|DATE", help: "Only turns that began since then (default: all)" },
    by: { value: "member|model|day|team|task", help: "What a row is (default: member)" },
    json: JSON_FLAG,
  },
  arity: [0, 1],
  async run(args, { channel, cwd, caller: open }): Promise<void> {
    const by = args.choice("by", ["member", "model", "day", "team", "task"]) ?? "member";
    const since = Math.max(0, sinceIn(args) ?? 0);
    const caller = await open();
    const [alias] = splitTeamWords(caller, args.positionals).aliases;
    if (alias !== undefined) {
      throw new LmctlError("usage", `"${args.positionals[0]}" is not a teamfile`, {
        hint: "`lmctl cost` has a row for each member",
      });
    }
    const [team] = args.positionals.map((file) => findTeamfile(caller, file));
    const { rows, total, prunedUntil: pruned } = costReport(caller, { by, since, team });
    const worth = by === "member" || by === "model"
      ? worthOfRows(caller, rows, { by, since, team })
      : [];
    const notes = costNotes(caller, { since, team });
    const caps = capsOf(caller.runtime, team);
    if (pruned > since) {
      const gap = `turns up to ${localTime(pruned)} were pruned, and are not counted`;
      channel.err(labelled("notice", gap));
    }
    if (args.has("json")) {
      const json = rows.map(({ name, team, ...usage }, i) => ({
        [by]: name,
        ...team && { team },
        ...usage,
        ...worth[i],
      }));
      const totalUsd = rows.length > 0 ? total.costUsd : 0;
      const { assumed, paidBy, standIns } = notes;
      const lists = Object.entries({ caps, assumed, paidBy, standIns })
        .filter(([, list]) => list.length > 0);
      return printJson(channel, { totalUsd, rows: json, ...Object.fromEntries(lists) });
    }
    const capLines = caps.map((cap) =>
      cap.team && !team ? `${capText(cap)} (${shortPath(cap.team, cwd)})` : capText(cap)
    );
    if (rows.length === 0) return printLines(channel, ["No turns in this period.", ...capLines]);
    const nameOf = (name: string | null): string =>
      name === null
        ? (by === "task" ? "outside tasks" : "unknown")
        : (by === "team" ? shortPath(name, cwd) : name);

    // A team's path is a heading, since in the first column it would push the figures off the screen.
    const paths = rows.map((row) => team ? null : row.team);
    const hasTasks = worth.some(({ landed, failed }) => landed + failed > 0);
    const more = hasTasks ? ["LANDED", "FIRST ROUND", "FAILED", "PER LANDED"] : [];
    const [head, ...lines] = table([
      headings(by.toUpperCase(), "TURNS", "INPUT", "OUTPUT", "COST", ...more),
      ...rows.map((
        row,
        i,
      ) => [
        [paths[i] ? "  " : "", nameOf(row.name)],
        ...cells(row),
        ...hasTasks ? worthCells(worth[i], row) : [],
      ]),
      ["total", ...cells(total)].map((cell) => styled("bold", cell)),
    ], [1, 2, 3, 4, 5, 6, 7, 8]);
    const grouped = lines.flatMap((line, i) => {
      const path = paths[i];
      return path && path !== paths[i - 1] ? [shortPath(path, cwd), line] : [line];
    });
    printLines(channel, [head, ...grouped]);
    if (caps.length > 0) printLines(channel, ["", ...capLines]);
    printLines(channel, ["", ...footnotes(total, notes).map((note) => styled("dim", note))]);
  },
});

function cells(
  { turns, inputTokens, outputTokens, costUsd, estimatedTurns }: CostReport["total"],
): Text[] {
  const number = (n: number | null): Text => n === null ? NOT_KNOWN : n.toLocaleString("en-US");
  const cost = costUsd === null ? NOT_KNOWN : price({ costUsd, costEstimated: estimatedTurns > 0 });
  return [number(turns), number(inputTokens), number(outputTokens), cost];
}

function worthCells(worth: Worth, { estimatedTurns }: CostReport["total"]): Text[] {
  const { landed, firstRound, failed, costPerLandedUsd: costUsd } = worth;
  const each = costUsd === null ? NOT_KNOWN : price({ costUsd, costEstimated: estimatedTurns > 0 });
  return [`${landed}`, `${firstRound}`, `${failed}`, each];
}

function footnotes(total: CostReport["total"], notes: CostNotes): string[] {
  const { assumed, ownPriceTurns, paidBy, standIns } = notes;
  const spent = (sum: { turns: number; costUsd: number }): string =>
    `${count(sum.turns, "turn")} (${dollars(sum.costUsd)})`;
  return [
    ...standIns.map((sum) => `${sum.standIn} stood in for ${sum.member} in ${spent(sum)}.`),
    total.estimatedTurns > 0 &&
    `~ is estimated from ${ownPriceTurns > 0 ? "your [prices], or else from " : ""}list prices.`,
    ...assumed.map(({ model, like }) =>
      `${model ?? "An unnamed model"} has no list price, so it is charged ` +
      (like ? `as ${like} is.` : "at the rate that its provider's own figures have shown.")
    ),
    assumed.length > 0 && `To set a price, add [prices."MODEL"] to config.toml.`,
    total.unknownTurns > 0 &&
    `The cost of ${count(total.unknownTurns, "turn")} is unknown, and not counted in full.`,
    ...paidBy.map((sum) =>
      `${spent(sum)} ran on ${sum.paidBy === "api_key" ? "an API key" : "a subscription"}.`
    ),
    "On a subscription, this is what the API would have charged.",
  ].filter((note) => note !== false);
}
