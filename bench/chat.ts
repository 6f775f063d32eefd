/** lmctl's own time in a turn: a whole `lmctl chat`, less the time of the provider by itself. */
import { medians, type Row } from "./support/measure.ts";
import { Rig } from "./support/rig.ts";

export default async function (): Promise<Row[]> {
  await using rig = await Rig.withTeam();
  const { empty, chat, provider } = await medians(61, async () => ({
    empty: await rig.watch.empty(),
    chat: await rig.chat(),
    provider: await rig.standIn(),
  }));
  const value = chat - provider;
  return [{ name: "chat, own time", value, baseline: empty, against: "empty script", target: 3 }];
}
