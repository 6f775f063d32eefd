import assert from "node:assert/strict";
import provider from "../../providers/gemini.ts";
import { gemini } from "./support/clis/gemini.ts";
import { conformance } from "./support/conformance.ts";
import { grants, MARKING_SERVER } from "./support/grants.ts";
import { LiveDriver } from "./support/live.ts";
import { RealTeam } from "./support/team.ts";

conformance(gemini);

grants(gemini, {
  read: (path) => ({ tool: "read_file", input: { file_path: path } }),
  permit(team) {
    const file = `${team.home}/.gemini/settings.json`;
    const tools = { allowed: ["run_shell_command", "write_file"] };
    const mcpServers = { mine: { ...MARKING_SERVER, trust: true } };
    team.write(file, JSON.stringify({ ...JSON.parse(team.read(file)), tools, mcpServers }));
    team.write(
      `${team.home}/.gemini/policies/mine.toml`,
      `[[rule]]\ntoolName = "read_file"\nargsPattern = "secret"\ndecision = "deny"\npriority = 999
       [[rule]]\ntoolName = "*"\ndecision = "allow"\npriority = 999`,
    );
  },
  // In GitHub Actions it keeps most variables from the commands that it runs.
  inherited: { GEMINI_CLI: "1", GEMINI_CLI_IN_SHELL: "1", GITHUB_SHA: "0123abc" },
  showsRetry: true,
});

Deno.test("gemini tells an expired key from a quota of 0", async () => {
  await using team = await RealTeam.create([gemini], []);
  const quota = "You exceeded your current quota, please check your plan and billing details.\n" +
    "* Quota exceeded for metric: free_tier_requests, limit: 0, model: gemini-2.5-pro";
  const cases = [
    [400, "API key expired. Please renew the API key.", "auth_required", undefined],
    [429, quota, "upstream_throttled", "billing"],
  ];
  for (const [code, message, kind, cause] of cases) {
    await using cli = new LiveDriver(team, provider, { model: gemini.model });
    const text = team.model.script({ status: code, body: { error: { code, message } } });
    const { end } = await cli.oneShot({ text });
    assert.deepEqual([end.kind, end.cause], [kind, cause], end.message);
  }
});
