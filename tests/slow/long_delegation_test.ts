import assert from "node:assert/strict";
import { claude } from "../real/support/clis/claude.ts";
import { codex, codexPlainTools } from "../real/support/clis/codex.ts";
import { delegate } from "../real/support/script.ts";
import { RealTeam } from "../real/support/team.ts";

/** The longest default is codex's 300 s for an MCP call. claude's shell has 120 s. */
const WORK_SECONDS = 320;

const byShell = (member, text) => ({ shell: `lmctl chat ${member} ${text}` });

/** Many steps, since a model that is silent for this long would time out by itself. */
function longWork(model) {
  const wait = () => new Promise((resolve) => setTimeout(resolve, 20_000));
  const steps = Array.from({ length: WORK_SECONDS / 20 }, (_, n) => ({ shell: `echo ${n}`, wait }));
  return model.script(...steps, { reply: "done at last" });
}

Deno.test("a delegated turn outlasts its caller's default tool timeout", async () => {
  const calls = [
    [claude, codex, delegate],
    [claude, codex, byShell],
    [codex, claude, delegate],
    [codexPlainTools, claude, delegate],
  ];
  const outcomes = await Promise.allSettled(calls.map(async ([lead, coder, call]) => {
    await using team = await RealTeam.create([lead, coder], [
      `alias=Lead provider=${lead.name} model=${lead.model}`,
      `alias=Coder provider=${coder.name}`,
    ]);
    await team.seedAll();
    const cue = team.model.script(call("Coder", longWork(team.model)));
    const { replyText } = await team.chat("Lead", cue);
    assert.match(replyText, /done at last/, `${lead.model} by ${call.name}: ${replyText}`);
  }));
  assert.deepEqual(outcomes.flatMap(({ reason }) => reason ?? []), []);
});
