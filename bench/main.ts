/**
 * `deno task bench [--against REVISION] [NAME…]`: measures a fresh install, or `LMCTL_BIN`, against
 * its baselines. With `--against`, an install of that git revision is measured in the same rounds.
 */
import { existsSync } from "node:fs";
import { cpus, loadavg, totalmem } from "node:os";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { table } from "../cli/output/layout.ts";
import { render } from "../cli/output/text.ts";
import { ROOT } from "../scripts/deno.ts";
import { install } from "../scripts/install.ts";
import type { Measure, Row } from "./support/measure.ts";
import { installRevision, type Subject } from "./support/revision.ts";
import { sideBySide } from "./support/side_by_side.ts";

/** Each is a file in this folder, but for `flow`, which is critical_path.ts. */
const NAMES = [
  ..."start chat pricing acpx delegation real warm relay history stream crowd seed".split(" "),
  ...["flow", "tasks", "gate", "morning", "dashboard", "sandbox", "queue", "slots", "runners"],
];

const { values: { against: revision }, positionals: names } = parseArgs({
  args: Deno.args,
  options: { against: { type: "string" } },
  allowPositionals: true,
});
const unknown = names.find((name) => !NAMES.includes(name));
if (unknown) {
  console.error(`error: There is no measure "${unknown}"\nhint: use ${NAMES.join(", ")}`);
  Deno.exit(2);
}

const root = Deno.makeTempDirSync({ prefix: "lmctl-install-" });
try {
  const launcher = resolve(Deno.env.get("LMCTL_BIN") || await install(join(root, "new")));
  const subjects = [{ checkout: ROOT, launcher }];
  if (revision) subjects.push(installRevision(revision, join(root, "old")));
  const loadBefore = loadavg()[0];
  const compared = revision ? [revision, "Change"] : [];
  const lines = [["Measure", "Figure", ...compared, "Baseline", "", "Ratio", "Target", ""]];
  for (const name of names.length > 0 ? names : NAMES) {
    console.error(`measuring ${name} ...`);
    try {
      const [rows, others] = await sideBySide(
        subjects.map((subject) => ({ ...subject, run: () => measure(name, subject) })),
      );
      lines.push(...rows.map((row) => cells(row, others)));
    } catch (thrown) {
      // The other measures may have taken an hour.
      console.error(thrown);
      lines.push([`${name} FAILED`]);
      Deno.exitCode = 1;
    }
  }
  for (const line of table(lines, revision ? [1, 2, 3, 4, 6] : [1, 2, 4])) {
    console.log(render(line));
  }
  console.log(`\n${hardware()}`);
  console.log(`Load average ${loadBefore.toFixed(2)} before, ${loadavg()[0].toFixed(2)} after`);
} finally {
  Deno.removeSync(root, { recursive: true });
}

/** A measure that a revision doesn't have yet gives no rows, unless it uses only commands. */
async function measure(name: string, { checkout }: Subject): Promise<Row[]> {
  if (["tasks", "gate", "queue"].includes(name)) checkout = ROOT;
  const file = join(checkout, "bench", `${name === "flow" ? "critical_path" : name}.ts`);
  if (checkout !== ROOT && !existsSync(file)) return [];
  const module: { default: Measure } = await import(pathToFileURL(file).href);
  return module.default();
}

function cells(row: Row, others: Row[] | undefined): string[] {
  const { name, value, unit = "ms", baseline, against, target } = row;
  const amount = (n: number): string => `${Number(n.toPrecision(3))} ${unit}`.trim();
  // Rows that share a name differ in the words of their baseline, where a version may have changed.
  const named = others?.filter((other) => other.name === name) ?? [];
  const old = (named.find((other) => other.against === against) ?? named.at(0))?.value;
  const change = old ? `${value > old ? "+" : ""}${Math.round((value / old - 1) * 100)}%` : "";
  const compared = others
    ? [old === undefined || Number.isNaN(old) ? "n/a" : amount(old), change]
    : [];
  const ratio = value / baseline;
  const verdict = target === undefined
    ? []
    : [`≤ ${Number(target.toPrecision(3))}`, ratio <= target ? "met" : "MISSED"];
  return [
    name,
    amount(value),
    ...compared,
    amount(baseline),
    against,
    ratio.toFixed(3),
    ...verdict,
  ];
}

function hardware(): string {
  const memory = `${Math.round(totalmem() / 2 ** 30)} GiB`;
  const system = `${Deno.build.os} ${Deno.osRelease()} ${Deno.build.arch}`;
  return `${cpus().length} × ${cpus()[0].model}, ${memory}, ${system}, Deno ${Deno.version.deno}`;
}
