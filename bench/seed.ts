/** Seeding eight members against seeding one, on a provider that takes a second. */
import assert from "node:assert/strict";
import { medians, type Row } from "./support/measure.ts";
import { numbered, Rig, teamOf } from "./support/rig.ts";

export default async function (): Promise<Row[]> {
  await using rig = new Rig();
  rig.env.STAND_IN_SECONDS = "1";
  const seed = async (members: number): Promise<number> => {
    const file = rig.write(`${crypto.randomUUID()}.lmctl`, teamOf(numbered(members)));
    const time = await rig.watch.lmctl(["seed", file], /^Seeded/);
    assert.equal(new Set(rig.read(file).match(/sessionid=\S+/g)).size, members);
    return time;
  };
  const { one, eight } = await medians(5, async () => ({
    one: await seed(1),
    eight: await seed(8),
  }));
  return [{ name: "seed of 8", value: eight, baseline: one, against: "seed of 1", target: 1.5 }];
}
