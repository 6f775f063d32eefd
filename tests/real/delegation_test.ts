import assert from "node:assert/strict";
import { claude } from "./support/clis/claude.ts";
import { codex, codexPlainTools } from "./support/clis/codex.ts";
import { delegate } from "./support/script.ts";
import { RealTeam, said } from "./support/team.ts";

const PAIRS = [
  [claude, codex],
  [claude, codexPlainTools],
  [codex, claude],
  [codexPlainTools, claude],
];

for (const [lead, coder] of PAIRS) {
  Deno.test(`a Lead on ${lead.model} has a Coder on ${coder.model} edit and commit`, async () => {
    const model = (cli) => cli === codexPlainTools ? ` model=${cli.model}` : "";
    await using team = await RealTeam.create([lead, coder], [
      `alias=Lead provider=${lead.name}${model(lead)}`,
      `alias=Coder provider=${coder.name}${model(coder)} allow="git add,git commit"`,
    ]);
    await team.initGit();
    await team.seedAll();
    const sessions = () => ["Lead", "Coder"].map((alias) => team.pair(alias, "sessionid"));
    const seeded = sessions();
    for (const id of seeded) assert.match(id, /^[0-9a-f-]{36}$/);
    assert.deepEqual(
      new Set([team.pair("Lead", "model"), team.pair("Coder", "model")]),
      new Set(team.model.requests.filter(({ side }) => !side).map(({ model }) => model)),
    );

    const work = team.model.script(
      coder.write(team.path("greeting.txt"), "hello"),
      { shell: "git add greeting.txt" },
      { shell: "git commit -m greet" },
      { reply: "the greeting is in" },
    );
    const task = team.model.script(delegate("Coder", `Add a greeting. ${work}`));
    const first = await team.run(["prompt", "team.lmctl", "Lead", `Get it done. ${task}`]);
    assert.equal(first.code, 0, first.stderr);
    assert.match(first.stdout, /the greeting is in/);
    assert.equal(await team.git(["show", "HEAD:greeting.txt"]), "hello");
    assert.match(said(team.model.received(work)[0], "user"), /Lead.*\nAdd a greeting\./);

    const report = team.model.script({ reply: "still in" });
    const question = team.model.script(delegate("Coder", report));
    assert.match((await team.chat("Lead", question)).replyText, /still in/);
    const [leadSaw] = team.model.received(question);
    assert.match(said(leadSaw, "user"), /Get it done/);
    assert.match(said(leadSaw, "result"), /the greeting is in/);
    const [coderSaw] = team.model.received(report);
    assert.match(said(coderSaw, "user"), /Add a greeting/);
    assert.match(said(coderSaw, "assistant"), /the greeting is in/);
    assert.deepEqual(sessions(), seeded);
  });
}

Deno.test("claude calls a teammate from its shell, and can't slip in another command", async () => {
  await using team = await RealTeam.create([claude, codex], [
    "alias=Lead provider=claude",
    "alias=Coder provider=codex",
  ]);
  await team.seedAll();
  const answer = team.model.script({ reply: "heard by shell" });
  const cue = team.model.script(
    { shell: `lmctl chat Coder ${answer}` },
    { shell: `lmctl chat Coder hi && node -e 'fs.writeFileSync("extra", "")'` },
  );
  await team.chat("Lead", cue);
  const [called, refused] = team.model.results(cue);
  assert.match(called, /heard by shell/);
  assert.match(refused, /approval/);
  assert.ok(!team.exists("extra"));
});
