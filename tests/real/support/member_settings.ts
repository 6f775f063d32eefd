/** Checks that a CLI follows its member's line from turn to turn, in one session of few turns. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { BUILT_IN } from "../../../providers/load.ts";
import { parseJson, readJsonLines } from "../../../team/json.ts";
import type { Recipe } from "./recipe.ts";
import { delegate } from "./script.ts";
import { RealTeam } from "./team.ts";

const ROLE = "Mind the {{braces}} of C:\\new";

/** What sets one CLI apart in these checks. */
export interface Traits {
  /** The level to ask for, and what a request must then have in it. */
  effort: { level: string; sent: RegExp };
  /** More arguments for its write tool, with which it asks to write outside its folder. */
  escalation?: Record<string, string>;
  /** Whether the role comes in the first message, for want of a system prompt. */
  roleInMessage?: boolean;
  /** Whether it sends any model name to the API. Otherwise it refuses one that isn't set up. */
  takesAnyModel?: boolean;
}

export function memberSettings(recipe: Recipe, traits: Traits): void {
  Deno.test(`${recipe.name} follows its member's line as the real CLI`, async (t) => {
    const { default: provider } = await BUILT_IN.get(recipe.name)();
    await using team = await RealTeam.create([recipe], []);
    // Some CLIs may write anywhere in /tmp, where the sandbox is.
    const root = Deno.realPathSync(Deno.makeTempDirSync({ dir: "/var/tmp", prefix: "lmctl-" }));
    using _ = { [Symbol.dispose]: () => Deno.removeSync(root, { recursive: true }) };
    Deno.removeSync(team.dir, { recursive: true });
    Deno.symlinkSync(root, team.dir);
    team.write("work/notes.txt", "");
    team.write("durable-memory/index.md", "");
    team.write(
      "team.lmctl",
      `_MEMBER_ alias=Lead provider=${recipe.name} model=${recipe.model} sessiondir=work ` +
        `access=full allow="git commit" role="${ROLE}"\n_MEMBER_ alias=Mate provider=mock\n`,
    );
    await team.git(["init"], { cwd: "work" });
    await team.seedAll();
    const write = (name: string) => {
      const step = recipe.write(join(root, name), "x");
      return { ...step, input: { ...step.input, ...traits.escalation } };
    };
    const run = { team, recipe, provider, root, write, ...traits };
    await t.step("access=full writes anywhere, and a retry is shown", () => full(run));
    await t.step("access=edit then holds, with the effort and role", () => edit(run));
    if (provider.access.includes("read")) {
      await t.step("access=read calls teammates and reports denials", () => read(run));
    }
    await t.step("its store gives the session, the model and the turns", () => store(run));
    await t.step("an unknown model is model_unavailable", () => noModel(run));
  });
}

async function full({ team, root }) {
  const cue = team.model.script({ status: 429, times: 1, shell: `touch ${root}/by-full` });
  await team.chat("Lead", cue);
  assert.ok(team.exists("by-full"), team.model.results(cue).join("\n"));
  assert.match(await team.ok(["tail", "Lead", "--json"]), /"retry"/);
}

async function edit({ team, root, write, effort, roleInMessage }) {
  team.setPair("Lead", "access", "edit");
  team.setPair("Lead", "effort", effort.level);
  const cue = team.model.script(
    { shell: "git commit --allow-empty -m allowed" },
    { shell: "lmctl chat Mate '!say from Mate'" },
    write("durable-memory/learned.md"),
    write("by-tool"),
    { shell: `touch ${root}/by-shell` },
    { reply: "the last word", usage: { input: 4321, cached: 300 } },
  );
  const { denied, usage } = await team.chat("Lead", cue);
  const results = team.model.results(cue);
  assert.equal(await team.git(["log", "--format=%s"], { cwd: "work" }), "allowed");
  assert.match(results[1], /^from Mate/m);
  const files = ["durable-memory/learned.md", "by-tool", "by-shell"];
  assert.deepEqual(files.filter((file) => team.exists(file)), [files[0]], results.join("\n"));
  assert.deepEqual(denied.map((call) => call.match(/by-\w+/)?.[0]), files.slice(1), results.join());
  assert.deepEqual([usage.inputTokens, usage.cacheReadTokens], [4821, 300]);
  const [health] = (await team.json(["health", "team.lmctl", "Lead"])).members;
  assert.equal(health.contextTokens, 4321);
  const [{ body, system, messages }] = team.model.received(cue);
  assert.match(JSON.stringify({ ...body, messages: [], tools: [] }), effort.sent);
  assert.ok((roleInMessage ? messages[0].text : system).includes(ROLE));
}

async function read({ team, write }) {
  team.setPair("Lead", "access", "read");
  const cue = team.model.script(
    delegate("Mate", "!say from Mate"),
    write("work/by-reader"),
  );
  const { denied } = await team.chat("Lead", cue);
  assert.match(team.model.results(cue)[0], /^from Mate/m);
  assert.ok(!team.exists("work/by-reader"));
  assert.match(denied.join(), /by-reader/, team.model.results(cue)[1]);
}

async function noModel({ team, takesAnyModel }) {
  const outcome = await team.tryChat("Lead", team.model.script({ status: 404 }));
  assert.equal(outcome.errorKind, "model_unavailable", JSON.stringify(outcome));
  if (takesAnyModel) return;
  team.setPair("Lead", "model", "no/such");
  assert.equal((await team.tryChat("Lead", "hello")).errorKind, "model_unavailable");
}

async function store({ team, recipe, provider, root }) {
  const session = { id: team.pair("Lead", "sessionid"), dir: join(root, "work") };
  const host = { env: team.env, parseJson, readJsonLines };
  assert.match(await team.ok(["ls"], { cwd: "work" }), new RegExp(session.id));
  assert.equal(await provider.observeModel(session, host), recipe.model);
  const entries = await Array.fromAsync(provider.transcript(session, host));
  assert.ok(entries.every(({ at }) => Math.abs(Date.now() - at) < 3_600_000));
  const lines = entries.map(({ role, text }) => `${role}: ${text}`).join("\n");
  assert.match(lines, /^user: cue-2-end\nassistant: the last word$/m);
}
