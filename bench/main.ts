/** `deno task bench [NAME…]`: measures a fresh install, or `LMCTL_BIN`, against its baselines. */
import { cpus, loadavg, totalmem } from "node:os";
import { resolve } from "node:path";
import { table } from "../cli/output/layout.ts";
import { render } from "../cli/output/text.ts";
import { install } from "../scripts/install.ts";
import type { Measure, Row } from "./support/measure.ts";

const MEASURES: Record<string, () => Promise<{ default: Measure }>> = {
  start: () => import("./start.ts"),
  chat: () => import("./chat.ts"),
  acpx: () => import("./acpx.ts"),
  delegation: () => import("./delegation.ts"),
  real: () => import("./real.ts"),
  relay: () => import("./relay.ts"),
  history: () => import("./history.ts"),
  stream: () => import("./stream.ts"),
  crowd: () => import("./crowd.ts"),
  seed: () => import("./seed.ts"),
  flow: () => import("./critical_path.ts"),
};
const NAMES = Object.keys(MEASURES);

const unknown = Deno.args.find((name) => !NAMES.includes(name));
if (unknown) {
  console.error(`error: There is no measure "${unknown}"\nhint: use ${NAMES.join(", ")}`);
  Deno.exit(2);
}

const root = Deno.makeTempDirSync({ prefix: "lmctl-install-" });
try {
  Deno.env.set("LMCTL_BIN", resolve(Deno.env.get("LMCTL_BIN") || await install(root)));
  const loadBefore = loadavg()[0];
  const rows: Row[] = [];
  for (const name of Deno.args.length > 0 ? Deno.args : NAMES) {
    console.error(`measuring ${name} ...`);
    const { default: measure } = await MEASURES[name]();
    rows.push(...await measure());
  }
  const heading = ["Measure", "Figure", "Baseline", "", "Ratio", "Target", ""];
  for (const line of table([heading, ...rows.map(cells)], [1, 2, 4])) console.log(render(line));
  console.log(`\n${hardware()}`);
  console.log(`Load average ${loadBefore.toFixed(2)} before, ${loadavg()[0].toFixed(2)} after`);
} finally {
  Deno.removeSync(root, { recursive: true });
}

function cells({ name, value, unit = "ms", baseline, against, target }: Row): string[] {
  const amount = (n: number): string => `${Number(n.toPrecision(3))} ${unit}`.trim();
  const ratio = value / baseline;
  const verdict = target === undefined
    ? []
    : [`≤ ${Number(target.toPrecision(2))}`, ratio <= target ? "met" : "MISSED"];
  return [name, amount(value), amount(baseline), against, ratio.toFixed(3), ...verdict];
}

function hardware(): string {
  const memory = `${Math.round(totalmem() / 2 ** 30)} GiB`;
  const system = `${Deno.build.os} ${Deno.osRelease()} ${Deno.build.arch}`;
  return `${cpus().length} × ${cpus()[0].model}, ${memory}, ${system}, Deno ${Deno.version.deno}`;
}
