/**
 * A repeated turn of a real CLI on a scripted model that answers at once: through one `lmctl mcp`,
 * which keeps the CLI warm; on the CLI's live protocol alone; and with the CLI started for the turn.
 */
import assert from "node:assert/strict";
import { dirname } from "node:path";
import { loadProvider } from "../team/programs/process/mod.ts";
import { processesOf } from "../tests/faults/processes.ts";
import { claude } from "../tests/real/support/clis/claude.ts";
import { codex } from "../tests/real/support/clis/codex.ts";
import { copilot } from "../tests/real/support/clis/copilot.ts";
import { kimi } from "../tests/real/support/clis/kimi.ts";
import { pi } from "../tests/real/support/clis/pi.ts";
import { qwen } from "../tests/real/support/clis/qwen.ts";
import { LiveDriver } from "../tests/real/support/live.ts";
import type { Recipe } from "../tests/real/support/recipe.ts";
import { RealTeam } from "../tests/real/support/team.ts";
import { medians, type Row } from "./support/measure.ts";
import { Supervisor } from "./support/supervisor.ts";

interface Contender {
  recipe: Recipe;
  /** The most that a warm turn may take of a direct one. */
  target: number;
  /** The words before the message in a direct call. `RESUME` is left out of the first. */
  direct: string;
  resume: string;
}

const CONTENDERS: Contender[] = [
  { recipe: claude, target: 0.3, direct: "RESUME -p", resume: "--continue" },
  {
    recipe: codex,
    target: 0.3,
    direct: "exec --skip-git-repo-check RESUME",
    resume: "resume --last",
  },
  ...[copilot, kimi, pi, qwen].map((recipe) => (
    { recipe, target: 0.15, direct: "RESUME -p", resume: "--continue" }
  )),
];

export default async function (): Promise<Row[]> {
  const rows: Row[] = [];
  for (const contender of CONTENDERS) rows.push(...await measure(contender));
  return rows;
}

async function measure({ recipe, target, direct: words, resume }: Contender): Promise<Row[]> {
  const { name, model } = recipe;
  await using team = await RealTeam.create([recipe], [
    `alias=Lead provider=${name} model=${model}`,
  ]);
  await team.seedAll();
  const { provider } = await loadProvider(name);
  const turn = async (send: (text: string) => Promise<unknown>): Promise<number> => {
    const reply = crypto.randomUUID();
    const cue = team.model.script({ reply });
    const start = performance.now();
    const answer = await send(cue);
    const elapsed = performance.now() - start;
    assert.match(JSON.stringify(answer), new RegExp(reply));
    return elapsed;
  };

  await using supervisor = new Supervisor(team);
  await turn((text) => supervisor.chat("Lead", text));
  const pids = (await processesOf(team)).map(({ pid }) => pid);
  const own = await residentMiB([supervisor.pid]);
  const idle = await residentMiB(pids) - own;

  await using live = await new LiveDriver(team, provider, { model }).open();
  // A direct call has no team tools. In a folder of its own, the latest session is its own too.
  const cwd = dirname(team.write(`${team.root}/direct/README`, ""));
  const callDirectly = (more: string): Promise<number> => {
    // kimi takes its model from the environment, and knows none by that name.
    const chosen = recipe === kimi ? [] : ["--model", model];
    const args = [...chosen, ...words.replace("RESUME", more).split(" ").filter(Boolean)];
    return turn((text) => team.spawn(name, [...args, text], { cwd }).done);
  };
  await callDirectly("");
  const { warm, bare, direct } = await medians(5, async () => ({
    warm: await turn((text) => supervisor.chat("Lead", text)),
    bare: await turn(async (text) => (await live.turn(text)).end),
    direct: await callDirectly(resume),
  }));
  const base = { baseline: direct, against: `${name} ${recipe.version} directly` };
  return [
    { name: `${name} warm turn`, value: warm, ...base, target },
    { name: `${name} on its protocol alone`, value: bare, ...base },
    {
      name: `${name} idle, with its tools`,
      value: idle,
      unit: "MiB",
      baseline: own,
      against: "lmctl mcp",
    },
  ];
}

async function residentMiB(pids: number[]): Promise<number> {
  const { stdout } = await new Deno.Command("ps", { args: ["-o", "rss=", "-p", pids.join(",")] })
    .output();
  const sizes = new TextDecoder().decode(stdout).trim().split(/\s+/);
  return sizes.reduce((sum, size) => sum + Number(size), 0) / 1024;
}
