/**
 * A resumed turn of a real CLI on a scripted model that answers at once, through lmctl and called
 * directly. The direct call has no team tools and no briefing, so their cost counts as lmctl's.
 */
import assert from "node:assert/strict";
import { claude } from "../tests/real/support/clis/claude.ts";
import { codex } from "../tests/real/support/clis/codex.ts";
import type { Recipe } from "../tests/real/support/recipe.ts";
import { RealTeam } from "../tests/real/support/team.ts";
import { medians, type Row } from "./support/measure.ts";
import { Stopwatch } from "./support/stopwatch.ts";

/** The least that gives the same turn: the model, leave to edit, and events as JSON. */
const DIRECT: Record<string, { flags: string[]; resume: string; id: RegExp }> = {
  claude: {
    flags: "-p --output-format stream-json --verbose --permission-mode acceptEdits".split(" "),
    resume: "--resume",
    id: /"session_id":"(.+?)"/,
  },
  codex: {
    flags: "exec --json --skip-git-repo-check --sandbox workspace-write".split(" "),
    resume: "resume",
    id: /"thread_id":"(.+?)"/,
  },
};

export default async function (): Promise<Row[]> {
  return [await measure(claude), await measure(codex)];
}

async function measure(recipe: Recipe): Promise<Row> {
  const { name, model } = recipe;
  await using team = await RealTeam.create([recipe], [
    `alias=Lead provider=${name} model=${model}`,
  ]);
  const watch = new Stopwatch(team);
  await team.seedAll();
  const { flags, resume, id } = DIRECT[name];
  const args = [...flags, "--model", model];
  const session = (await team.spawn(name, [...args, "hello"]).done).stdout.match(id)?.[1];
  assert.ok(session, `${name} started no session`);

  const turn = (command: string[]): Promise<number> => {
    const reply = crypto.randomUUID();
    return watch.time([...command, team.model.script({ reply })], new RegExp(reply));
  };
  const { through, direct } = await medians(15, async () => ({
    through: await turn([watch.launcher, "chat", "Lead"]),
    direct: await turn([name, ...args, resume, session]),
  }));
  const against = `${name} ${recipe.version} directly`;
  return { name: `${name} turn`, value: through, baseline: direct, against, target: 1.1 };
}
