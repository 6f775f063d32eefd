import { reasonOf } from "../../team/error.ts";
import { mergeTurns, outsideTurns, type PastTurn, storedTurns } from "../../team/observe/mod.ts";
import type { Caller } from "../../team/runtime/mod.ts";
import { watchStore } from "../../team/store/mod.ts";
import { rereadMember, resolveAddress, type TeamMember } from "../../team/teamfile/mod.ts";
import { addressIn } from "../arguments.ts";
import { defineCommand } from "../command.ts";
import { type Channel, printJson } from "../output/channel.ts";
import { labelled } from "../output/text.ts";
import { turnJson, TurnPrinter } from "./turn_view.ts";

/** How many turns may pass between two looks of `--watch` without one being missed. */
const WATCH_WINDOW = 20;
const TRANSCRIPT_MS = 2000;

export default defineCommand({
  usage: "MEMBER",
  about:
    "It doesn't wake the member. Turns typed in the provider's own interface show too, where " +
    "lmctl can read them.",
  examples: ["lmctl tail team.lmctl:Coder -n 3 --watch"],
  flags: {
    turns: { short: "n", value: "N", help: "How many turns (default 5)" },
    watch: { help: "Go on, and show what happens as it happens" },
    json: { help: "Print JSON; with --watch, one line for each change of a turn" },
  },
  arity: [1, 2],
  async run(args, { channel, caller: open }): Promise<void> {
    const limit = args.count("turns") ?? 5;
    const caller = await open();
    const { member } = resolveAddress(caller, addressIn(args.positionals));
    const stored = storedTurns(caller.runtime.store, member, limit);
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
    await watch(caller, member, { channel, printer, first: turns[0] }).catch((thrown) => {
      if (!caller.signal.aborted) throw thrown;
    });
  },
});

async function watch(
  caller: Caller,
  member: TeamMember,
  { channel, printer, first }: { channel: Channel; printer: TurnPrinter; first?: PastTurn },
): Promise<void> {
  const { store } = caller.runtime;
  const since = first?.startedAt ?? 0;
  let readAt = Date.now();
  for await (const _ of watchStore(store, caller.signal)) {
    if (channel.gone.aborted) return;
    const stored = storedTurns(store, member, WATCH_WINDOW);
    let outside: PastTurn[] = [];
    // A transcript can be large, so it is only read again while a terminal is or was just open.
    const typing = stored.some(({ row }) =>
      row?.kind === "terminal" && (row.endedAt ?? Infinity) > readAt
    );
    if (typing && Date.now() - readAt >= TRANSCRIPT_MS) {
      readAt = Date.now();
      const now = rereadMember(store, member).member;
      outside = await outsideTurns(caller, now, { stored, limit: WATCH_WINDOW }).catch(() => []);
    }
    for (const turn of mergeTurns(stored, outside, WATCH_WINDOW)) {
      if (
        (turn.startedAt ?? 0) >= since &&
        (turn.row?.kind !== "terminal" || turn.state === "running")
      ) {
        printer.show(turn);
      }
    }
  }
}
