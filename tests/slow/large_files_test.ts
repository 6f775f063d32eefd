import assert from "node:assert/strict";
import { ScriptedProject, teamWith } from "../support/scripted_project.ts";
import { until } from "../support/sandbox.ts";

const MOST_MIB = 300;
const text = (name: string, megabytes: number) =>
  `yes 'a line of ${name}, which is one of very many' | head -c ${megabytes}000000 > ${name}`;

const WORK = {
  "six text files of 100 MB": [..."abcdef"].map((name) => text(`${name}.log`, 100)).join("; "),
  "one file of 500 MB": text("huge.log", 500),
};

for (const [what, script] of Object.entries(WORK)) {
  Deno.test({
    name: `a reviewed task that writes ${what} stops no other, and takes little memory`,
    ignore: Deno.build.os !== "linux",
    async fn() {
      await using box = await ScriptedProject.with(teamWith("rounds=1 reviewer=Reviewer"));
      box.link("yes");
      await box.addTasks({ large: script, other: "echo x > other.txt" });
      const run = box.start(["task", "run", "--parallel", "1"]);
      let peakMib = 0;
      await until("the run has ended", async () => {
        const status = await Deno.readTextFile(`/proc/${run.pid}/status`).catch(() => "");
        peakMib = Math.max(peakMib, Number(status.match(/VmHWM:\s*(\d+)/)?.[1] ?? 0) / 1024);
        return run.exited;
      }, 600_000);
      const { large, other } = await box.tasks();
      assert.deepEqual([large.state, other.state], ["waiting", "landed"], run.stderr);
      assert.ok(peakMib > 0 && peakMib < MOST_MIB, `lmctl took ${peakMib} MiB`);
      console.log(`${peakMib.toFixed()} MiB`);
    },
  });
}
