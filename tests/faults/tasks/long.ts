/**
 * The task round at length, with full disks, ssh runners and GitHub's stand-in. It takes root on Linux.
 *
 *     deno run -A tests/faults/tasks/long.ts --kills 5000 [--jobs 6] [--size 125] [--seed 1] [--minutes N]
 *
 * The kills are split into rounds of `size`, of which `jobs` run at once, each with the next seed and
 * in namespaces of its own. After Ctrl-C or `minutes`, those under way stop killing and are checked.
 */
import { join } from "node:path";
import { parseArgs } from "node:util";
import { keptInstall } from "../../../scripts/kept_install.ts";

const DEFAULTS = { kills: 1000, jobs: 6, size: 125, seed: 1, minutes: 24 * 60 };
const { values } = parseArgs({
  options: Object.fromEntries(Object.keys(DEFAULTS).map((name) => [name, { type: "string" }])),
});
const { kills, jobs, size, seed, minutes } = Object.fromEntries(
  Object.entries({ ...DEFAULTS, ...values }).map(([name, value]) => [name, Number(value)]),
);
if (![kills, jobs, size, seed, minutes].every((n) => n > 0)) {
  throw new Error("give numbers above 0");
}

using installed = await keptInstall();
const folder = Deno.makeTempDirSync({ prefix: "lmctl-faults-" });
const stop = new AbortController();
for (const signal of ["SIGINT", "SIGTERM"] as const) {
  Deno.addSignalListener(signal, () => stop.abort());
}
Deno.unrefTimer(setTimeout(() => stop.abort(), minutes * 60_000));
const sums = { total: { rounds: 0, kills: 0, faults: 0, cpuSeconds: 0 } };

let [nextSeed, handedOut] = [seed, 0];
await Promise.all(Array.from({ length: jobs }, async () => {
  while (handedOut < kills && !stop.signal.aborted) {
    const share = Math.min(size, kills - handedOut);
    handedOut += share;
    await runRound({ seed: nextSeed++, kills: share });
  }
}));
console.log(JSON.stringify(sums, null, 2));
if (sums.total.faults === 0) Deno.removeSync(folder, { recursive: true });
Deno.exitCode = sums.total.faults === 0 ? 0 : 1;

async function runRound({ seed, kills }: { seed: number; kills: number }) {
  const ssh = { 0: "confined", 5: "unconfined" }[seed % 10];
  const remote = { 1: "bare", 3: "bare", 5: "github" }[seed % 7];
  const [scratch, keepIn] = [join(folder, `${seed}.tmp`), join(folder, `seed-${seed}`)];
  Deno.mkdirSync(scratch);
  // The shell inherits every orphan, so `times` counts those too.
  const command = ["sh", "-c", '"$@"; times', "sh", Deno.execPath(), "run", "-A"];
  const round = new Deno.Command("unshare", {
    args: [
      ...["--pid", "--fork", "--mount-proc", "--kill-child", ...command],
      join(import.meta.dirname!, "long_round.ts"),
      JSON.stringify({ seed, kills, ssh, remote, keepIn }),
    ],
    env: { LMCTL_BIN: installed.launcher, FAULT_FULL_DISK: "1", TMPDIR: scratch },
    stdin: "piped",
    stdout: "piped",
    // Ctrl-C must not reach it. It stops when its input closes.
    detached: true,
  }).spawn();
  const close = () => round.stdin.close();
  stop.signal.addEventListener("abort", close);
  const output = new TextDecoder().decode((await round.output()).stdout);
  stop.signal.removeEventListener("abort", close);
  Deno.removeSync(scratch, { recursive: true });

  const { faults = ["it gave no result"], counts = {} } = JSON.parse(
    output.match(/^{.*/m)?.[0] ?? "{}",
  );
  const times = [...output.replace(/^{.*/m, "").matchAll(/(\d+)m([\d.]+)s/g)];
  const cpuSeconds = Math.round(
    times.reduce((sum, [, m, s]) => sum + 60 * Number(m) + Number(s), 0),
  );
  const struck = Object.values<number>(counts.kills ?? {}).reduce((sum, n) => sum + n, 0);
  const total = { rounds: 1, kills: struck, faults: faults.length, cpuSeconds };
  for (const [group, numbers] of Object.entries({ total, ...counts })) {
    const sum = sums[group] ??= {};
    for (const [name, n] of Object.entries(numbers)) sum[name] = (sum[name] ?? 0) + n;
  }
  const kind = [ssh && `${ssh} ssh`, remote && `${remote} remote`].filter(Boolean).join(", ");
  console.log(
    `seed ${seed} (${
      kind || "local"
    }): ${struck} kills, ${cpuSeconds} s of CPU, ${faults.length} faults; ` +
      `${sums.total.kills} kills so far`,
  );
  if (faults.length > 0) console.log([...new Set(faults), `kept in ${keepIn}`].join("\n"));
}
