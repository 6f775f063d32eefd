import { gemini } from "./support/clis/gemini.ts";
import { conformance } from "./support/conformance.ts";
import { grants, MARKING_SERVER } from "./support/grants.ts";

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
