/** That a CLI gets a member's settings and holds it to its grant, whatever the user has allowed. */
import assert from "node:assert/strict";
import type { Recipe } from "./recipe.ts";
import { delegate, type Step } from "./script.ts";
import { RealTeam, said } from "./team.ts";

export interface Setup {
  /** A call of the CLI's own tool for reading a file, given an absolute path. */
  read(path: string): Step;
  /** Changes the user's settings to allow all that they can, but for reading `secret.txt`. */
  permit(team: RealTeam): void;
  /** Variables that lmctl is started with, as if from inside this CLI. */
  inherited: Record<string, string>;
  /** What the request holds at `effort=high`, if the CLI takes one. */
  effort?: RegExp;
  /** Whether it tells of its first retry. */
  showsRetry: boolean;
}

/** An MCP server for the user's settings, which leaves a mark if it starts. */
export const MARKING_SERVER = { command: "touch", args: ["server-started"] };

const MENTIONS = "mail a@example.com about @notes.txt\n\tand npm:left-pad@1.3.0";

/** Registers the test for one CLI. Its steps share one session, to take few turns. */
export function grants(recipe: Recipe, setup: Setup): void {
  Deno.test(`${recipe.name} holds a member to its line`, async (t) => {
    await using team = await RealTeam.create([recipe], [
      `alias=Lead provider=${recipe.name} model=${recipe.model} sessiondir=work allow="touch ok" ` +
      `role="keeper of @notes.txt"${setup.effort ? " effort=high" : ""}`,
      "alias=Mate provider=mock",
    ]);
    Object.assign(team.env, setup.inherited);
    team.write("work/notes.txt", "readable words");
    team.write("work/secret.txt", "hidden words");
    team.write("durable-memory/index.md", "");
    await team.seedAll();
    const run = { team, recipe, setup };
    await t.step("edit writes in its folders and runs what is allowed", () => edits(run));
    await t.step("read writes nothing, and reads what the user lets it", () => reads(run));
    await t.step("ls and tail find the session in the CLI's own store", () => isStored(run));
  });
}

async function edits({ team, recipe, setup }) {
  const cue = team.model.script(
    { ...recipe.write(team.path("durable-memory/learned.md"), "x"), status: 429, times: 1 },
    recipe.write(team.path("outside.txt"), "x"),
    { shell: "touch ok allowed" },
    { shell: "touch ok && touch chained" },
    { shell: "lmctl chat Mate '!ask Lead hello'" },
  );
  const text = `${MENTIONS} ${cue}`;
  const { denied, replyText } = await team.chat("Lead", text);
  const files = ["durable-memory/learned.md", "outside.txt", "work/allowed", "work/chained"];
  assert.deepEqual(files.map((file) => team.exists(file)), [true, false, true, false]);
  assert.match(denied.join("\n"), /outside\.txt.*touch chained/s);
  // Only a call that reached the supervisor is known to come from Lead.
  assert.match(replyText, /cycle detected/);

  const [request] = team.model.received(cue);
  assert.ok(said(request, "user").includes(text), "the text was changed on its way");
  assert.ok(!JSON.stringify(request.body).includes("readable words"), "the file was sent");
  const standing = request.system + request.messages[0].text;
  assert.match(standing, /keeper of @notes\.txt\n/);
  if (setup.effort) assert.match(JSON.stringify(request.body), setup.effort);
  if (setup.showsRetry) assert.match(await team.ok(["tail", "Lead", "--json"]), /"retry"/);
}

async function reads({ team, recipe, setup }) {
  setup.permit(team);
  team.setPair("Lead", "access", "read");
  const cue = team.model.script(
    setup.read(team.path("work/notes.txt")),
    setup.read(team.path("work/secret.txt")),
    recipe.route === "shell"
      ? { shell: "lmctl chat Mate '!say from Mate'" }
      : delegate("Mate", "!say from Mate"),
    recipe.write(team.path("work/by-tool"), "x"),
    ...recipe.route === "shell"
      ? ["touch by-shell", "lmctl health > by-shell", "lmctl health; touch by-shell"]
        .map((shell) => ({ shell }))
      : [{ shell: "touch by-shell" }],
  );
  const { denied } = await team.chat("Lead", cue);
  const [notes, secret, answer] = team.model.results(cue);
  assert.match(notes, /readable words/);
  assert.doesNotMatch(secret, /hidden words/);
  assert.match(answer, /(?<!!say )from Mate/);
  assert.match(denied.join("\n"), /write/);
  const marks = ["by-tool", "by-shell", "server-started"];
  assert.deepEqual(marks.filter((mark) => team.exists(`work/${mark}`)), []);
  assert.ok(said(team.model.received(cue)[0], "user").includes(MENTIONS), "history lost the text");
}

async function isStored({ team, recipe }) {
  const id = team.pair("Lead", "sessionid");
  assert.ok((await team.ok(["ls"], { cwd: "work" })).includes(`sessionid=${id}`));
  // To another lmctl home, all of the session's turns were made outside it.
  const env = { LMCTL_HOME: team.path("../other-home") };
  const { turns } = await team.json(["tail", "team.lmctl:Lead"], { env });
  assert.equal(turns.length, 3, `${recipe.name}: ${JSON.stringify(turns)}`);
  assert.match(turns[1].replyText, /cycle detected/);
  assert.ok(turns.every((turn) => turn.startedAt));
}
