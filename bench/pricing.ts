/** lmctl's own time in a turn that it must price, beside one whose provider reports its cost. */
import assert from "node:assert/strict";
import { medians, type Row } from "./support/measure.ts";
import { Rig } from "./support/rig.ts";

export default async function (): Promise<Row[]> {
  await using reporting = await Rig.withTeam();
  await using silent = await Rig.withTeam();
  const script = silent.read(`${silent.bin}/claude`).replace(',"costUSD":0.01', "");
  Deno.removeSync(`${silent.bin}/claude`);
  silent.writeScript(`${silent.bin}/claude`, script);
  // The day's first turn on a model looks its price up in the catalog.
  const first = await silent.chat();

  const { empty, reported, priced, provider } = await medians(61, async () => ({
    empty: await reporting.watch.empty(),
    reported: await reporting.chat(),
    priced: await silent.chat(),
    provider: await reporting.standIn(),
  }));
  assert.ok((await silent.json(["cost"])).rows[0].estimatedTurns > 61, "lmctl priced the turns");
  const base = { baseline: empty, against: "empty script" };
  return [
    { name: "chat with a reported cost, own time", value: reported - provider, ...base },
    { name: "chat that lmctl prices, own time", value: priced - provider, ...base },
    { name: "the day's first such chat (one run)", value: first - provider, ...base },
  ];
}
