import assert from "node:assert/strict";
import { claude } from "./support/clis/claude.ts";
import { codex } from "./support/clis/codex.ts";
import { RealTeam, said } from "./support/team.ts";

Deno.test("claude plans a flow, in which it and codex signal each other through an inbox", async () => {
  await using team = await RealTeam.create([claude, codex], []);
  const { model } = team;
  // Outside the project, so that only the flow's own grant lets an agent write there.
  const dir = `${team.root}/run`;
  const research = model.script(
    { tool: "Write", input: { file_path: `${dir}/researcher/research.md`, content: "notes" } },
    { mcp: "team_send", input: { text: "Mind the timeouts", to: "reviewer" } },
    { reply: "Research is done" },
  );
  const review = model.script(
    { shell: `cat ${dir}/researcher/research.md > ${dir}/reviewer/review.md` },
    { mcp: "team_receive", input: {} },
    { mcp: "team_send", input: { text: "One gap", to: "all" } },
    { reply: "Review is done" },
  );
  const plan = {
    agents: [
      { id: "researcher", role: "Finds sources" },
      { id: "reviewer", role: "Checks for gaps", model: `codex/${codex.model}` },
    ],
    ops: [
      { id: "o1", agent: "researcher", task: research },
      { id: "o2", agent: "reviewer", task: review, after: ["o1"] },
    ],
  };
  const planner = model.script({ reply: `A plan:\n\`\`\`json\n${JSON.stringify(plan)}\n\`\`\`` });
  const flow = (
    save,
  ) => ["flow", "claude/sonnet", planner, "--team-attach", "docs", "--save", save];

  const [, id] = (await team.ok(flow(dir))).match(/Team 'docs' attached \((\w+), 0 prior msgs\)/);
  const [first] = model.received(review);
  assert.equal(first.api, "responses");
  assert.match(said(first, "user"), /Research is done.*researcher \(op o1\):\nMind the timeouts/s);
  assert.match(model.results(review)[1], /No new messages/);
  assert.ok(JSON.stringify(model.received(research)[0].body.system).includes(`inbox is ${id}`));
  assert.deepEqual((await team.ok(["team", "show", "docs"])).match(/\w+ op=.* → \S+|^ {4}.*/gm), [
    ...["researcher op=o1 → reviewer", "    Mind the timeouts"],
    ...["researcher op=o1 → *", "    Research is done"],
    ...["reviewer op=o2 → *", "    One gap"],
    ...["reviewer op=o2 → *", "    Review is done"],
  ]);
  assert.equal(team.read(`${dir}/reviewer/review.md`), "notes");
  assert.equal(team.read(`${dir}/researcher/o1.md`), "Research is done\n");

  assert.ok((await team.ok(flow(dir))).includes(`Team 'docs' attached (${id}, 4 prior msgs)`));
  assert.match(said(model.received(planner).at(-1), "user"), /agent ids: researcher, reviewer/);
  assert.match(said(model.received(research).at(-1), "user"), /One gap/);
  assert.equal((await team.json(["team", "show", "docs"])).messages.length, 8);
});
