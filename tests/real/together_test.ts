/** Many features at once, since faults hide where they meet. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { until } from "../support/sandbox.ts";
import { claudeSubscription } from "./support/clis/claude.ts";
import { codex } from "./support/clis/codex.ts";
import { held } from "./support/script.ts";
import { RealTeam } from "./support/team.ts";

const TEAM = `_DEFAULTS_ session=local setup="touch ready" check="ls ready" instructions=STYLE.md
_MEMBER_ alias=Coder provider=claude account=work fallback=codex mcp=tools reviewer=Reviewer
_MEMBER_ alias=Reviewer provider=codex access=read
`;

const CONFIG = `notify = "cat >> $HOME/notices"
[accounts.work]
env = { CLAUDE_CONFIG_DIR = "~/.claude-work" }
[mcp.tools]
command = "node"
args = ["${join(import.meta.dirname!, "support/tool_server.cjs")}", "hello"]
`;

Deno.test("a detached task is approved, meets a limit, and is steered and answered on its stand-in", async () => {
  await using team = await RealTeam.create([claudeSubscription, codex], []);
  const { model } = team;
  team.write("team.lmctl", TEAM);
  team.write("STYLE.md", "Indent with tabs");
  team.write(join(team.lmctlHome, "config.toml"), CONFIG);
  await team.initGit();

  const approval = model.script({ reply: "VERDICT: approve" });
  const steering = model.script(
    { mcp: "show", server: "tools" },
    { mcp: "ask", input: { question: "Which name?" } },
    { shell: "touch by-codex" },
    { reply: `Done ${approval}` },
  );
  const byClaude = () => model.requests.at(-1)!.api === "anthropic";
  const onStandIn = held({ shell: "ls" });
  const work = model.script({
    get shell() {
      return byClaude() ? `node -e "fs.writeFileSync('by-claude', '')"` : "ls";
    },
    wait: () => byClaude() || onStandIn.step.wait(),
  }, {
    status: 429,
    headers: {
      "anthropic-ratelimit-unified-status": "rejected",
      "anthropic-ratelimit-unified-reset": String(Math.ceil(Date.now() / 1000) + 7200),
      "anthropic-ratelimit-unified-representative-claim": "five_hour",
    },
  });
  const nextRequest = async (kind: string): Promise<string> => {
    const open = async () => (await team.json(["asks"])).asks.find((ask) => ask.kind === kind);
    await until(`there is a request for ${kind}`, open);
    return (await open()).id;
  };

  team.write("TODO.md", `- [ ] Make two files\n  ${work}\n`);
  await team.ok(["task", "add", "--from", "TODO.md"]);
  await team.ok(["task", "run", "--budget", "5", "--ask", "--follow", "--detach"]);
  await team.ok(["approve", await nextRequest("approval")]);
  await onStandIn.arrived;
  await team.ok(["steer", "t1", steering]);
  onStandIn.release();
  await team.ok(["answer", await nextRequest("question"), "Call it by-codex"]);
  await until("it lands", async () => (await team.json(["task", "show", "t1"])).state === "landed");
  assert.match(await team.ok(["stop", "--all"]), /`lmctl task run` goes on/);

  const landed = await team.git(["ls-tree", "--name-only", "lmctl/team/landed"]);
  assert.equal(landed, "by-claude\nby-codex");
  assert.match(model.results(steering).join("\n"), /shown hello[^]*Call it by-codex/);
  for (const cue of [work, steering, approval]) {
    for (const { body } of model.received(cue)) assert.match(JSON.stringify(body), /with tabs/);
  }
  const turns = await team.ok(["tail", "t1"]);
  assert.match(turns, /Coder\/t1's turn failed \(upstream_throttled\)[^]*on its stand-in codex/);
  assert.doesNotMatch(turns, /--wait/);
  assert.match(await team.ok(["report"]), /t1 .*claude 1, codex 1/);
  assert.equal(team.read(join(team.home, "notices")).match(/"event":"asked"/g)?.length, 2);
  assert.equal(team.read("team.lmctl"), TEAM);
});
