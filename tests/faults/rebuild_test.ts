/**
 * Kills lmctl just before and just after each call of git that changes a ref, and at some others,
 * in a drop, in the rebuild with which a run starts, and in that for a revision. `FAULT_SEED` picks
 * the others, and with `FAULT_KILLS=1000` it is all of them.
 */
import assert from "node:assert/strict";
import {
  adds,
  commitFile,
  fates,
  morningAfter,
  night,
  onBranch,
} from "../backlog/task/branch/morning.ts";
import { until } from "../support/sandbox.ts";
import { LANDED, type ScriptedProject } from "../support/scripted_project.ts";
import { Dice } from "./dice.ts";

const seed = Number(Deno.env.get("FAULT_SEED") ?? 1);
const otherKills = Number(Deno.env.get("FAULT_KILLS") ?? 60) / 20;

interface Scene {
  prepare(box: ScriptedProject): Promise<unknown>;
  command: string[];
  /** The branch's commits and the tasks' states, at each stage that it may be found in. */
  stages: string[];
}

const SCENES: Record<string, Scene> = {
  "a drop": {
    prepare: () => Promise.resolve(),
    command: ["task", "drop", "a"],
    stages: ["a b c | a:landed b:landed c:landed", "c | a:dropped b:blocked c:landed"],
  },
  "the rebuild of a run": {
    async prepare(box) {
      await commitFile(box, "base.txt", "new\n");
      await box.git(["cherry-pick", `${LANDED}~2`]);
      await box.ok(["task", "retry", "c"]);
    },
    command: ["task", "run"],
    stages: ["a b c | a:taken b:landed c:landed", "c | a:taken b:dropped c:landed"],
  },
  "a revision": {
    prepare: (box) => box.ok(["task", "retry", "a", "Say more"]),
    command: ["task", "run"],
    stages: ["a b c | a:queued b:landed c:landed", "a b c revised | a:landed b:landed c:landed"],
  },
};

for (const [name, { prepare, command, stages }] of Object.entries(SCENES)) {
  Deno.test(`a kill in ${name} leaves the old branch or the new one, and loses no task`, async () => {
    const revise = "echo revised > a.txt";
    await using box = await morningAfter({
      a: { turns: [adds("a"), revise, revise] },
      b: { turns: [adds("b")], after: ["a"] },
      c: { turns: [adds("c")], after: ["b"] },
    });
    box.query("UPDATE tasks SET after_json = '[]' WHERE name = 'c'");
    await prepare(box);
    const stage = async () => {
      const isRevised = await box.git(["log", "--format=%h", "-Srevised", LANDED]);
      return `${await onBranch(box)}${isRevised ? " revised" : ""} | ${await fates(box)}`;
    };
    const shell = async (script: string) =>
      assert.equal(
        (await box.spawn("/bin/sh", ["-ec", script], {
          cwd: box.root,
          env: { PATH: Deno.env.get("PATH")! },
        }).done).code,
        0,
      );
    const calls = watchGit(box);
    await shell("mkdir kept; cp -a home project kept");
    await box.run(command);
    const all = calls();
    assert.equal(await stage(), stages[1]);

    const dice = new Dice(name, seed);
    const moments = all.flatMap((call, at) =>
      /update-ref/.test(call)
        ? [`${at}-before`, `${at}-after`]
        : dice.chance(otherKills / all.length)
        ? [`${at}-before`]
        : []
    );
    const seen = new Set<string>();
    for (const moment of moments) {
      await shell(
        "rm -rf calls/* home/* home/.lmctl project/* project/.git; cp -a kept/home kept/project .",
      );
      box.write(`${box.root}/calls/${moment}`, "");
      const victim = box.start(command);
      await until(moment, () => box.exists(`${box.root}/calls/reached`) || victim.exited);
      const { code } = await victim.end("SIGKILL");
      assert.equal(code, 137, `${moment} killed nothing`);
      await shell("rm -rf calls/*");
      const found = await stage();
      assert.ok(stages.includes(found), `${moment}: ${found}`);
      seen.add(found);

      await (command[1] === "run" ? night(box) : box.ok(command));
      assert.equal(await stage(), stages[1], moment);
      for (const { commit } of Object.values(await box.tasks())) {
        assert.ok(
          await box.git(["for-each-ref", "--contains", commit]),
          `${moment}: no ref holds ${commit}`,
        );
      }
      assert.deepEqual([box.sent("b").length, box.sent("c").length], [1, 1]);
    }
    console.log(`${moments.length} kills, at ${all.length} calls of git`);
    assert.deepEqual([...seen], stages);
  });
}

/** Numbers lmctl's calls of git. A file such as `calls/7-after` has that call stand still there. */
function watchGit(box: ScriptedProject) {
  const git = Deno.readLinkSync(`${box.bin}/git`);
  const calls = `${box.root}/calls`;
  Deno.mkdirSync(calls);
  Deno.removeSync(`${box.bin}/git`);
  box.writeScript(
    `${box.bin}/git`,
    `#!/bin/sh
[ "$1" = --no-optional-locks ] || exec ${git} "$@"
n=0; set -C
until { echo "$*" > ${calls}/$n; } 2>/dev/null; do n=$((n + 1)); [ -d ${calls} ] || exit; done
stand() { : > ${calls}/reached; while [ -e ${calls}/reached ]; do sleep 0.05; done; exit 1; }
[ -e ${calls}/$n-before ] && stand
[ -e ${calls}/$n-after ] || exec ${git} "$@"
${git} "$@"; stand
`,
  );
  return () => [...Deno.readDirSync(calls)].map((_, n) => box.read(`${calls}/${n}`));
}
