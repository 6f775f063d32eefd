/** A flow's time against the longest chain of its ops. */
import { flowRatio } from "./flow.ts";
import { medians, type Row } from "./support/measure.ts";

export default async function (): Promise<Row[]> {
  const { measuredMs: value, baselineMs: baseline } = await medians(3, flowRatio);
  return [{ name: "flow of 20 ops", value, baseline, against: "critical path", target: 1.1 }];
}
