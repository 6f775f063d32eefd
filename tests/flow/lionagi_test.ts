import assert from "node:assert/strict";
import { fromLionagi } from "../../cli/flow/lionagi.ts";
import { Sandbox, until } from "../support/sandbox.ts";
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
