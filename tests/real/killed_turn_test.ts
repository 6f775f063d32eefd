/** What a real CLI spends after its lmctl last looked is counted all the same. */
import assert from "node:assert/strict";
import claudeProvider from "../../providers/claude.ts";
import { isRunning } from "../support/processes.ts";
import { until } from "../support/sandbox.ts";
import { openStore } from "../support/store.ts";
import { claude } from "./support/clis/claude.ts";
import { codexPlainTools } from "./support/clis/codex.ts";
import { LiveDriver } from "./support/live.ts";
import { held } from "./support/script.ts";
import { RealTeam } from "./support/team.ts";

for (const recipe of [claude, codexPlainTools]) {
  Deno.test(`${recipe.name} ends with a killed task run, and all its requests are counted`, async () => {
    const line = `alias=Coder provider=${recipe.name} model=${recipe.model}`;
    await using team = await RealTeam.create([recipe], [line]);
    await team.initGit();
    // At this price each request costs a dollar.
    const prices = `[prices."${recipe.model}"]\ninput = 1000\noutput = 0\n`;
    team.write(`${team.lmctlHome}/config.toml`, prices);
    const step = { shell: "ls", usage: { input: 1000 } };
    const [third, sixth] = [held(step), held(step)];
    const cue = team.model.script(step, step, third.step, step, step, sixth.step, step);
    await team.ok(["task", "add", cue]);

    const run = team.start(["task", "run", "--budget", "20"]);
    await third.arrived;
    await until("it has a cost", async () => (await team.json(["cost"])).totalUsd > 0);
    using db = openStore(team);
    const { pid } = db.prepare("SELECT provider_pid AS pid FROM turns WHERE kind = 'task'").get();
    // Frozen, lmctl misses three requests, as it would miss the last moments before a kill. It is
    // frozen outside any transaction, which would keep the store locked.
    db.exec("PRAGMA busy_timeout = 30000; BEGIN IMMEDIATE");
    Deno.kill(run.pid, "SIGSTOP");
    db.exec("ROLLBACK");
    third.release();
    await sixth.arrived;
    await run.end("SIGKILL");

    await until("the CLI has ended", () => !isRunning(pid));
    const { totalUsd, rows } = await until("the turn is counted to its end", async () => {
      const cost = await team.json(["cost"]);
      return cost.rows[0].unknownTurns === 0 && cost;
    });
    assert.deepEqual([totalUsd, rows[0].inputTokens], [5, 5000]);
    assert.equal((await team.json(["task", "list"])).tasks[0].costUsd, 5);
    assert.match((await team.run(["report"])).stdout, /~\$5\.00/);
    assert.equal(db.prepare("SELECT spent_usd AS usd FROM budgets").get().usd, 5);
    const env = { LMCTL_DAILY_BUDGET_USD: "5" };
    assert.match(await team.fails(["task", "run"], { env }), /is reached: \$5\.00 spent/);
    assert.equal(team.model.received(cue).length, 6);
  });
}

Deno.test("claude's log of requests has those of its subagents, each once", async () => {
  await using team = await RealTeam.create([claude], []);
  await using cli = new LiveDriver(team, claudeProvider);
  const prompt = team.model.script({ reply: "found", usage: { input: 7 } });
  const input = {
    description: "Look",
    prompt,
    subagent_type: "general-purpose",
    run_in_background: false,
  };
  await cli.oneShot({ text: team.model.script({ tool: "Agent", input }, { reply: "done" }) });
  await cli.host.finishPrograms();
  const logged = await Array.fromAsync(claudeProvider.requests(cli.stored, cli.host));
  const served = team.model.requests.filter(({ side }) => !side).map(({ usage }) => usage.input);
  assert.ok(served.includes(7));
  assert.deepEqual(logged.map(({ usage }) => usage.inputTokens).sort(), served.sort());
});
