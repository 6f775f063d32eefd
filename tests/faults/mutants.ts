/**
 * Shows that the fault test can fail, by running it on copies of lmctl that lack some
 * safeguards. `deno task test:faults` runs it.
 */
import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../support/sandbox.ts";
import { runRound } from "./round.ts";
import { runTaskRound } from "./tasks/round.ts";

const NO_WATCHER = ["team/base/platform/children.ts", "if (!commands) return", "return"];

const MUTANTS = [
  {
    without: "the member's lock",
    changes: [["team/turn/claim/claim.ts", "!locked || ", ""]],
    expected: [/two turns at once/],
  },
  {
    without: "the ending of orphaned providers",
    changes: [NO_WATCHER, ["team/turn/claim/crash_recovery.ts", "await endProcesses(", "void ("]],
    // Only about one kill in thirteen leaves an orphan, and this needs at least one.
    kills: 90,
    expected: [/the stand-in saw two turns at once/, /^noOrphanGoesOn/, /^noProcessLeft/],
  },
  {
    without: "the watcher that ends what a killed lmctl leaves",
    changes: [NO_WATCHER],
    round: runTaskRound,
    kills: 0,
    expected: [/^noOrphanGoesOn/],
  },
  {
    without: "keeping mail, new sessions, read marks and finished ops",
    changes: [
      [
        "team/base/policy/settlement.ts",
        'if (!inLane || cutOffBy === "stop")',
        'return { state: "acked" }; if (0)',
      ],
      [
        "team/turn/provider_turn.ts",
        'if (this.#request.session === "new")',
        'if (this.turn.claim.kind === "seed")',
      ],
      ["team/talk/inbox/receive.ts", "held.markRead()", "void 0"],
      ["team/backlog/flow/flow.ts", 'run.step(op.id).state === "done"', "false"],
    ],
    expected: [/^messagesAccountedFor/, /^teamfilesWhole/, /^inboxDelivers/, /^flowsFinish/],
  },
  {
    without: "the check on a task's merged result",
    changes: [[
      "team/backlog/task/work/landing.ts",
      "commands.length === 0 || isJudged",
      "true",
    ]],
    round: runTaskRound,
    kills: 0,
    expected: [/^everyCommitPasses: last-\w+ fails/],
  },
  {
    without: "checking again when the work below has changed",
    changes: [[
      "team/backlog/queue/merge_queue.ts",
      "await entrant.judge(merged, context)",
      "entry.stale ?? await entrant.judge(merged, context);\n" +
      "if (!trial.judgement.refusal) entry.stale = trial.judgement",
    ]],
    round: runTaskRound,
    kills: 0,
    expected: [/^everyCommitPasses: .-of-three fails/],
  },
  {
    without: "clean checkouts, the checks after a drop and before a push, and noting a push",
    changes: [
      [
        "team/gate/runner/stamps.ts",
        'path !== "" && spares(path, info)',
        'path !== "" && (!info.isDirectory || spares(path, info))',
      ],
      ["team/backlog/task/branch/replay.ts", "merged.tree === tree", "true"],
      [
        "team/backlog/task/publish/take_proposal.ts",
        "protect: [], skip }",
        "protect: [], skip, commands: [] }",
      ],
      ["team/backlog/task/publish/send.ts", "pushed: head !== lease", "pushed: true"],
    ],
    round: (options) => runTaskRound({ ...options, remote: "bare" }),
    kills: 0,
    expected: [
      /^checksStartClean/,
      /unchecked in .*project$/,
      /unchecked in .*git$/,
      /^publishedOnce/,
    ],
  },
];

for (const { without, changes, expected, round = runRound, kills = 80 } of MUTANTS) {
  Deno.test(`the fault test fails without ${without}`, async () => {
    using cleanUp = new DisposableStack();
    const copy = Deno.makeTempDirSync({ prefix: "lmctl-mutant-" });
    cleanUp.defer(() => Deno.removeSync(copy, { recursive: true }));
    cpSync(ROOT, copy, { recursive: true, filter: (path) => path !== join(ROOT, ".git") });
    for (const [file, from, to] of changes) {
      const source = Deno.readTextFileSync(join(copy, file));
      assert.ok(source.includes(from), `${file} no longer has "${from}"`);
      Deno.writeTextFileSync(join(copy, file), source.replace(from, to));
    }
    const env = { DENO_INSTALL_ROOT: join(copy, "installed") };
    const install = new Deno.Command(Deno.execPath(), {
      args: ["task", "install"],
      cwd: copy,
      env,
    });
    assert.ok((await install.output()).success, "the copy can't be installed");

    const program = join(env.DENO_INSTALL_ROOT, "bin", "lmctl");
    const { faults } = await round({ seed: 1, kills, program });
    for (const pattern of expected) {
      const found = faults.filter((fault) => pattern.test(fault));
      assert.notDeepEqual(found, [], `no fault matches ${pattern}`);
      console.log(`${found.length} like: ${found[0]}`);
    }
  });
}
