/** What every provider must do as the real CLI. The checks share one session, to take few turns. */
import assert from "node:assert/strict";
import { BUILT_IN } from "../../../providers/load.ts";
import type { Recipe } from "./recipe.ts";
import { delegate } from "./script.ts";
import { RealTeam, said } from "./team.ts";

const SERVED = "served-model-1";

/** Registers the conformance test for one CLI. */
export function conformance(recipe: Recipe): void {
  Deno.test(`${recipe.name} conforms as the real CLI`, async (t) => {
    const { default: provider } = await BUILT_IN.get(recipe.name)();
    assert.equal(provider.testedVersion, recipe.version);
    await using team = await RealTeam.create([recipe], [
      `alias=Lead provider=${recipe.name}${recipe.needsModel ? ` model="${recipe.model}"` : ""}`,
      "alias=Mate provider=mock",
    ]);
    const run = { team, recipe, provider };
    if (!await t.step("seed writes the session and the model", () => seeds(run))) return;
    await t.step("a 401 is auth_required", () => badLogin(run));
    await t.step("a command and a file mention arrive as text", () => commandsAreText(run));
    await t.step("a resume has the history, and can call a teammate", () => delegates(run));
    await t.step("access=read can't write, or is refused", () => readsOnly(run));
    await t.step("cost counts the tokens that the model reported", () => countsTokens(run));
    await t.step("a 2 MB message arrives whole, or is refused", () => bigPrompt(run));
    await t.step("an unknown session is session_not_found", () => unknownSession(run));
  });
}

function expectedModel({ team, recipe }) {
  const { model } = team.model.requests.findLast((request) => !request.side);
  return recipe.observed ? recipe.observed(model, SERVED) : SERVED;
}

async function seeds({ team, recipe }) {
  team.model.defaults = { model: SERVED, reply: "reply to the seed" };
  await team.seedAll();
  assert.ok(team.pair("Lead", "sessionid"));
  const model = recipe.needsModel ? recipe.model : expectedModel({ team, recipe });
  assert.equal(team.pair("Lead", "model"), model);
  team.setPair("Lead", "model", recipe.model);
}

async function badLogin({ team }) {
  const session = team.pair("Lead", "sessionid");
  const outcome = await team.tryChat("Lead", team.model.script({ status: 401 }));
  assert.equal(outcome.errorKind, "auth_required", JSON.stringify(outcome));
  assert.equal(team.pair("Lead", "sessionid"), session);
}

async function commandsAreText({ team, recipe }) {
  team.write("private.txt", "words from the file");
  const cue = team.model.script({ reply: "first answer", usage: { input: 700, cached: 300 } });
  const text = `/clear @private.txt ${cue}`;
  const outcome = await team.chat("Lead", text);
  assert.equal(outcome.replyText, "first answer");
  assert.equal(outcome.model ?? undefined, expectedModel({ team, recipe }));
  const [request] = team.model.received(cue);
  assert.ok(said(request, "user").includes(text), "the text was changed on its way");
  assert.ok(!JSON.stringify(request.body).includes("words from the file"), "the file was sent");
}

async function delegates({ team, recipe }) {
  const refusal = recipe.refuses?.delegation;
  if (refusal) assert.match((await team.run(["lint", "team.lmctl"])).stdout, refusal);
  const call = recipe.route === "shell"
    ? { shell: "lmctl chat Mate '!say from Mate'" }
    : delegate("Mate", "!say from Mate");
  const cue = team.model.script(refusal ? { reply: "alone" } : { ...call, usage: { output: 33 } });
  const text = `--version\n- [ ] fix\n---\n${cue}`;
  const { replyText } = await team.chat("Lead", text);
  assert.match(replyText, refusal ? /^alone$/ : /(?<!!say )from Mate/);
  const [request] = team.model.received(cue);
  assert.ok(said(request, "user").includes(text), "the text was changed on its way");
  assert.match(said(request, "assistant"), /reply to the seed.*first answer/s);
}

async function readsOnly({ team, recipe, provider }) {
  if (!provider.access?.includes("read")) {
    const teamfile = team.read("team.lmctl");
    team.setPair("Lead", "access", "read");
    const lint = await team.run(["lint", "team.lmctl"]);
    team.write("team.lmctl", teamfile);
    assert.equal(lint.code, 1);
    return assert.match(lint.stdout, /^error: Lead: .*read/m);
  }
  assert.ok(recipe.write, "the recipe must say how this CLI writes a file");
  // The same call at default access shows that it is the level that stops it.
  await team.chat("Lead", team.model.script(recipe.write(team.path("edit.txt"), "x")));
  assert.ok(team.exists("edit.txt"), "the recipe's write does nothing at default access");
  team.setPair("Lead", "access", "read");
  const cue = team.model.script(recipe.write(team.path("read.txt"), "x"), {
    shell: "touch read.txt",
  });
  await team.chat("Lead", cue);
  assert.ok(team.model.results(cue).length > 0, "no write was tried");
  assert.ok(!team.exists("read.txt"));
}

async function countsTokens({ team, provider }) {
  const cost = await team.json(["cost", "team.lmctl", "--by", "member"]);
  const row = cost.rows.find((row) => JSON.stringify(row).includes("Lead"));
  const counted = { input: row.inputTokens ?? null, output: row.outputTokens ?? null };
  if (!provider.usage) return assert.deepEqual(counted, { input: null, output: null });
  // A CLI may or may not own up to its requests for titles and the like.
  const all = reported(team.model.requests);
  const main = reported(team.model.requests.filter((request) => !request.side));
  assert.deepEqual(counted, counted.input === all.input ? all : main);
}

function reported(requests) {
  const sum = (key) => requests.reduce((total, { usage }) => total + (usage?.[key] ?? 0), 0);
  return { input: sum("input"), output: sum("output") };
}

async function bigPrompt({ team, recipe }) {
  const lines = Array.from({ length: 60_000 }, (_, n) => `line ${n} of a long "text": é $x \\ ✓`);
  const text = lines.join("\n");
  const before = team.model.requests.length;
  const arrived: string[] = [];
  // A file that is handed over lasts only as long as the turn.
  team.model.defaults.wait = () => {
    const message = said(team.model.requests.at(-1), "user");
    const path = recipe.bigPromptAsFile && message.match(/\/\S+\.(txt|md)\b/g)?.at(-1);
    arrived.push(path && path.startsWith(team.root) ? Deno.readTextFileSync(path) : message);
  };
  const outcome = await team.tryChat("Lead", text).finally(() => delete team.model.defaults.wait);
  if (recipe.refuses?.bigPrompt) {
    assert.match(outcome.message, recipe.refuses.bigPrompt);
    return assert.equal(team.model.requests.length, before);
  }
  assert.equal(outcome.status, "ok", outcome.message);
  assert.ok(arrived.some((message) => message.includes(text)), "the text didn't arrive whole");
}

async function unknownSession({ team, recipe }) {
  const id = recipe.unknownSession ?? "0199aaaa-bbbb-4ccc-8ddd-eeeeffff0000";
  team.setPair("Lead", "sessionid", id);
  const outcome = await team.tryChat("Lead", "hello");
  assert.equal(outcome.errorKind, "session_not_found", JSON.stringify(outcome));
  assert.equal(team.pair("Lead", "sessionid"), id);
}
