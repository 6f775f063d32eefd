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

interface Direct {
  /** The least that gives the same turn: leave to edit, and events as JSON. */
  flags: string[];
  resume: string;
  id: RegExp;
  /** The flags that add an MCP server, which it waits for. */
  mcp(command: string, args: string[]): string[];
}

const DIRECT: Record<string, Direct> = {
  claude: {
    flags: "-p --output-format stream-json --verbose --permission-mode acceptEdits".split(" "),
    resume: "--resume",
    id: /"session_id":"(.+?)"/,
    mcp: (command, args) => [
      "--mcp-config",
      JSON.stringify({ mcpServers: { lmctl: { command, args, alwaysLoad: true } } }),
    ],
  },
  codex: {
    flags: "exec --json --skip-git-repo-check --sandbox workspace-write".split(" "),
    resume: "resume",
    id: /"thread_id":"(.+?)"/,
    mcp: (command, args) =>
      [
        `mcp_servers.lmctl={command="${command}",args=${JSON.stringify(args)},required=true}`,
        'features.code_mode.direct_only_tool_namespaces=["mcp__lmctl"]',
        "features.mcp_connection_sharing=false",
      ].flatMap((setting) => ["-c", setting]),
  },
};

export default async function (): Promise<Row[]> {
  return [...await measure(claude), ...await measure(codex)];
}

async function measure(recipe: Recipe): Promise<Row[]> {
  const { name, model } = recipe;
  await using team = await RealTeam.create([recipe], [
    `alias=Lead provider=${name} model=${model}`,
  ]);
  const watch = new Stopwatch(team);
  await team.seedAll();
  const { flags, resume, id, mcp } = DIRECT[name];
  const resumed = async (more: string[]): Promise<string[]> => {
    const args = [...more, "--model", model];
    const first = await team.spawn(name, [...flags, ...args, "hello"]).done;
    const session = first.stdout.match(id)?.[1];
    assert.ok(session, `${name} started no session: ${first.stderr}`);
    return [name, ...flags, ...args, resume, session];
  };
  const server = ["LMCTL_TURN=none", `DENO_DIR=${team.env.DENO_DIR}`, watch.launcher, "mcp"];
  const [plain, withServer] = [await resumed([]), await resumed(mcp("env", server))];

  const turn = async (command: string[]): Promise<number> => {
    const reply = crypto.randomUUID();
    const cue = team.model.script({ reply });
    const time = await watch.time([...command, cue], new RegExp(reply));
    const [{ tools }] = team.model.received(cue);
    assert.equal(tools.some((tool) => tool.name.endsWith("team_send")), command !== plain);
    return time;
  };
  const { through, direct, tooled } = await medians(15, async () => ({
    through: await turn([watch.launcher, "chat", "Lead"]),
    direct: await turn(plain),
    tooled: await turn(withServer),
  }));
  const base = { baseline: direct, against: `${name} ${recipe.version} directly` };
  return [
    { name: `${name} turn`, value: through, ...base, target: 1.1 },
    { name: `${name} directly, with the team tools`, value: tooled, ...base },
  ];
}
