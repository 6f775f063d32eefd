import assert from "node:assert/strict";
import { opencode } from "./support/clis/opencode.ts";
import { conformance } from "./support/conformance.ts";
import { grants } from "./support/grants.ts";
import { RealTeam } from "./support/team.ts";

conformance(opencode);

grants(opencode, {
  read: (path) => ({ tool: "read", input: { filePath: path } }),
  permit(team) {
    team.write(
      `${team.home}/.config/opencode/opencode.json`,
      JSON.stringify({
        permission: { "*": "allow", read: { "*": "allow", "*secret.txt": "deny" } },
      }),
    );
  },
  inherited: { OPENCODE: "1", OPENCODE_PID: "1" },
  effort: /"reasoning_effort":"high"/,
  showsRetry: true,
});

Deno.test("members that are seeded at once share opencode's first run", async () => {
  const members = ["A", "B", "C"].map((alias) => `alias=${alias} provider=opencode`);
  await using team = await RealTeam.create([opencode], members);
  await team.seedAll();
  assert.equal(new Set(team.read("team.lmctl").match(/sessionid=\S+/g)).size, 3);
});

Deno.test("an allowed command of opencode's can't redirect to a file", async () => {
  await using team = await RealTeam.create([opencode], [
    `alias=Lead provider=opencode model=${opencode.model} allow=touch`,
  ]);
  await team.seedAll();
  const [one, two] = [`${team.home}/one`, `${team.home}/two`];
  const lines = [`touch a > ${one}`, `touch b >${two} 2>&1`, "touch c 2>&1"];
  await team.chat("Lead", team.model.script(...lines.map((shell) => ({ shell }))));
  assert.deepEqual([one, two, "c"].filter((file) => team.exists(file)), ["c"]);
});

Deno.test("what opencode leaves unsaid is found out", async () => {
  await using team = await RealTeam.create([opencode], [
    `alias=Lead provider=opencode model=${opencode.model}`,
  ]);
  await team.seedAll();
  // A subagent is bound and counted like its member. opencode exits before a pipe takes this reply.
  const prompt = team.model.script({ shell: "touch by-subagent" });
  const task = { tool: "task", input: { description: "x", prompt, subagent_type: "general" } };
  const reply = Array.from({ length: 60_000 }, (_, n) => `line ${n} of the reply`).join("\n");
  const { replyText, usage } = await team.chat("Lead", team.model.script(task, { reply }));
  assert.ok(replyText === reply);
  assert.equal(usage.inputTokens, 400);
  assert.ok(!team.exists("by-subagent"));
  const paid = team.model.requests.length;

  team.setPair("Lead", "effort", "max");
  assert.match(
    (await team.tryChat("Lead", "hi")).message,
    /can't honour effort "max": it takes high/,
  );

  team.write("elsewhere/notes.txt", "");
  team.setPair("Lead", "sessiondir", "elsewhere");
  await team.seedAll();
  const outcome = await team.tryChat("Lead", "hi");
  assert.equal(outcome.errorKind, "session_not_found", outcome.message);
  assert.ok(outcome.message.includes(`works in ${team.dir}, and can't move`));
  assert.equal(team.model.requests.length, paid);
});
