import assert from "node:assert/strict";
import { fromLionagi } from "../../../cli/flow/lionagi.ts";
import { Sandbox, until } from "../../support/sandbox.ts";
import { readModelChoice } from "../../../team/backlog/flow/model_choice.ts";
import { StandIn } from "../../support/stand_in.ts";
import { flowArgs, planOf } from "./plans.ts";

Deno.test("lionagi's flags become lmctl's, and text stays as it is", () => {
  for (
    const [typed, own] of [
      ["mock|t|--bypass|--max-agents=3", "mock|t|--yolo|--max-ops=3"],
      ["-v|--theme|dark|mock|--reactive=off|t|--show-graph", "mock|t"],
      ["mock|t|--output|json", "mock|t|--json"],
      ["mock|t|--with-synthesis|mock", "mock|t|--with-synthesis"],
      ["mock|t|--team-mode|my team", "mock|t|--team-mode=my team"],
      ["--with-synthesis|mock|t"],
      ["mock|--with-synthesis|mock it up"],
      ["mock|--team-mode|a task"],
      ["mock|--bypass is broken"],
      ["mock|--|--background"],
    ]
  ) assert.equal(fromLionagi(typed.split("|")).join("|"), own ?? typed);
});

Deno.test("a lionagi command line runs, or is told the equivalent", async () => {
  await using box = new Sandbox();
  const args = ["o", ...flowArgs(box, planOf(["o1", "a", "x"]))];
  assert.match(await box.fails([...args, "-p", "audit"], { code: 2 }), /no -p\n.*--plan FILE/);
  assert.match(await box.fails([...args, "--with-synthesis", "codex"], { code: 2 }), /as WHO/);
  assert.equal(await box.ok([...args, "--background", "--bare"]), box.path("run"));
  await until("the flow has ended", async () => {
    const { running } = await box.json(["flow", "--resume", "run", "--dry-run"]);
    return !running;
  });
  assert.ok(box.exists("run/a/o1.md"));
});

Deno.test("a model's last word is its effort, unless it is part of the name", async () => {
  for (
    const [typed, meant] of [
      ["codex/gpt-5.4-high", "codex gpt-5.4 high"],
      ["claude-code/opus-high", "claude opus high"],
      ["claude_code/claude-opus-5-max", "claude claude-opus-5 max"],
      ["codex/gpt-5.1-codex-max", "codex gpt-5.1-codex-max"],
      ["codex/gpt-5.1-codex-max-xhigh", "codex gpt-5.1-codex-max xhigh"],
      ["codex/gpt-5.4-mini", "codex gpt-5.4-mini"],
      ["qwen/qwen3-max", "qwen qwen3-max"],
      ["pi/mistral/mistral-medium", "pi mistral/mistral-medium"],
      ["gemini-cli", "gemini"],
    ]
  ) assert.equal(Object.values(await readModelChoice(typed)).filter(Boolean).join(" "), meant);
});

Deno.test("orchestrate flow starts a worker with the effort that its model names", async () => {
  await using box = new Sandbox();
  const cli = new StandIn(box);
  const args = ["orchestrate", ...flowArgs(box, planOf(["o1", "a", "x"]))];
  await box.ok([...args, "--workers", "claude-code/opus-high"]);
  assert.match(cli.calls()[0].args.join(" "), /--model.opus .*--effort.high/);
});

Deno.test("--notify is lmctl's own flag, and hears of a flow's end", async () => {
  await using box = new Sandbox();
  await box.ok([...flowArgs(box, planOf(["o1", "a", "x"])), "--notify", 'cat >> "$HOME/told"']);
  const { event, ok } = JSON.parse(box.read(`${box.home}/told`));
  assert.deepEqual([event, ok], ["finished", true]);
});
