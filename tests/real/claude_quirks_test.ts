/** Where claude does what a caller of a headless program wouldn't expect. */
import assert from "node:assert/strict";
import { join } from "node:path";
import provider from "../../providers/claude.ts";
import { claude, claudeSubscription } from "./support/clis/claude.ts";
import { LiveDriver } from "./support/live.ts";
import { held } from "./support/script.ts";
import { RealTeam } from "./support/team.ts";

function workflow(team: RealTeam, agentStep, afterStart = {}): string {
  const settings = { permissions: { allow: ["Workflow"] } };
  team.write(join(team.home, ".claude/settings.json"), JSON.stringify(settings));
  const meta = "export const meta = { name: 'w', description: 'd' }";
  const script = `${meta}\nreturn await agent('${team.model.script(agentStep)}')`;
  return team.model.script({ tool: "Workflow", input: { script } }, {
    reply: "started",
    ...afterStart,
  });
}

for (const mode of ["live", "one-shot"]) {
  Deno.test(`${mode} claude replies with the answer that follows its workflow`, async () => {
    await using team = await RealTeam.create([claude], []);
    team.model.defaults.reply = "final answer";
    const agent = held({ reply: "found it" });
    const text = workflow(team, agent.step);
    await using cli = new LiveDriver(team, provider);
    const on = { text: agent.release };
    const { end, usage } =
      await (mode === "live" ? (await cli.open()).turn(text, on) : cli.oneShot({ text }, on));
    assert.equal(end.text, "final answer");
    assert.equal(usage.inputTokens, team.model.requests.length * 100);
    assert.equal(usage.paidBy, "api_key");
    const [request] = team.model.received(text);
    assert.equal(request.model, provider.models.default);
    assert.doesNotMatch(JSON.stringify(request.tools.map(({ name }) => name)), /ScheduleWakeup/);
  });
}

Deno.test("live claude can be interrupted while it waits for its workflow", async () => {
  await using team = await RealTeam.create([claude], []);
  const text = workflow(team, held().step);
  await using cli = await new LiveDriver(team, provider).open();
  const { end } = await cli.turn(text, {
    usage: ({ usage }) => usage.costUsd && cli.session.interrupt(),
  });
  assert.deepEqual([end.kind, cli.session.usable], ["interrupted", false]);
});

Deno.test("claude's guess at an unknown model's price isn't passed on as its cost", async () => {
  await using team = await RealTeam.create([claude], []);
  await using cli = new LiveDriver(team, provider, { model: "my-model" });
  const { usage } = await cli.oneShot({ text: "hi" });
  assert.deepEqual([usage.inputTokens, usage.costUsd], [100, undefined]);
});

Deno.test("a claude whose lmctl server is disabled says so", async () => {
  await using team = await RealTeam.create([claude], []);
  const projects = { [team.dir]: { disabledMcpServers: ["lmctl"] } };
  team.write(join(team.home, ".claude.json"), JSON.stringify({ projects }));
  await using cli = await new LiveDriver(team, provider).open();
  const { end, of } = await cli.turn("hi");
  assert.equal(end.text, "ok");
  assert.match(of("warning")[0].message, /server lmctl: it is disabled.* by shell/);
});

Deno.test("under a managed-mcp.json claude delegates by shell, and says why", {
  ignore: Deno.build.os !== "linux",
}, async () => {
  await using team = await RealTeam.create([claude], [
    "alias=Lead provider=claude",
    "alias=Reader provider=claude access=read",
    "alias=Coder provider=mock",
  ]);
  await team.seedAll();
  // The file's place is fixed, so lmctl runs in a mount namespace with an /etc of its own.
  team.write(join(team.root, "etc/claude-code/managed-mcp.json"), '{"mcpServers":{}}');
  for (const name of ["unshare", "mount"]) team.link(name);
  const lmctl = join(team.root, "lmctl");
  Deno.renameSync(join(team.bin, "lmctl"), lmctl);
  const inside = 'mount --bind "$0" /etc && exec "$@"';
  team.program("lmctl", ["unshare", "-rm", "/bin/sh", "-c", inside, `${team.root}/etc`, lmctl]);

  const cue = team.model.script({ shell: 'lmctl chat Coder "!say from Coder"' });
  const lead = await team.run(["chat", "team.lmctl:Lead", cue]);
  assert.match(lead.stdout, /from Coder/, lead.stderr);
  assert.match(lead.stderr, /managed-mcp\.json allows no servers but.* by shell/);
  assert.equal((await team.chat("Reader", "hi")).status, "ok");
});

Deno.test("the manual's `claude mcp add` passes a token on to members", async () => {
  await using team = await RealTeam.create([claudeSubscription], ["alias=Lead provider=claude"]);
  await team.seedAll();
  const manual = Deno.readTextFileSync(
    new URL("../../docs/reference/providers.md", import.meta.url),
  );
  const [add] = manual.match(/^export .*\nclaude mcp add lmctl .*/m);
  const input = { member: "team.lmctl:Lead", text: team.model.script({ reply: "from Lead" }) };
  const cue = team.model.script({ tool: "mcp__lmctl__chat", input });
  const { stdout, stderr } = await new Deno.Command("/bin/sh", {
    args: ["-c", `${add} && claude -p ${cue} --allowedTools mcp__lmctl`],
    cwd: team.dir,
    clearEnv: true,
    env: team.env,
  }).output();
  assert.match(new TextDecoder().decode(stdout), /from Lead/, new TextDecoder().decode(stderr));
  assert.doesNotMatch(team.read(join(team.home, ".claude.json")), /dummy/);
});
