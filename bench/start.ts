/** Commands that only print. */
import { medians, type Row } from "./support/measure.ts";
import { Rig } from "./support/rig.ts";

export default async function (): Promise<Row[]> {
  await using rig = new Rig();
  const { empty, version, help } = await medians(61, async () => ({
    empty: await rig.watch.empty(),
    version: await rig.watch.lmctl(["--version"], /^lmctl \d/),
    help: await rig.watch.lmctl(["--help"], /\bchat\b/),
  }));
  const goal = { baseline: empty, against: "empty script", target: 1.5 };
  return [{ name: "--version", value: version, ...goal }, { name: "--help", value: help, ...goal }];
}
