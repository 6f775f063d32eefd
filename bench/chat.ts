/** lmctl's own time in a turn: a whole `lmctl chat`, less the time of the provider by itself. */
import { join } from "node:path";
import { denoArguments } from "../team/base/platform/deno_arguments.ts";
import { medians, type Row } from "./support/measure.ts";
import { Rig } from "./support/rig.ts";

const BARE_TURN = join(import.meta.dirname ?? "", "support", "bare_turn.js");

export default async function (): Promise<Row[]> {
  await using rig = await Rig.withTeam();
  const { empty, chat, bare, provider } = await medians(61, async () => ({
    empty: await rig.watch.empty(),
    chat: await rig.chat(),
    bare: await rig.watch.time([Deno.execPath(), ...denoArguments(BARE_TURN)], /"type":"result"/),
    provider: await rig.standIn(),
  }));
  const base = { baseline: empty, against: "empty script" };
  return [
    { name: "chat, own time", value: chat - provider, ...base, target: 3 },
    { name: "bare turn without lmctl, own time", value: bare - provider, ...base },
  ];
}
