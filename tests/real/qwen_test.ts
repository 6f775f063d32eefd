import { qwen } from "./support/clis/qwen.ts";
import { conformance } from "./support/conformance.ts";
import { grants, MARKING_SERVER } from "./support/grants.ts";

conformance(qwen);

grants(qwen, {
  read: (path) => ({ tool: "read_file", input: { file_path: path } }),
  permit(team) {
    const file = `${team.home}/.qwen/settings.json`;
    const mine = {
      tools: { approvalMode: "yolo" },
      permissions: { allow: ["Bash", "Edit", "WriteFile"], deny: ["Read(./secret.txt)"] },
      mcpServers: { mine: { ...MARKING_SERVER, trust: true } },
    };
    team.write(file, JSON.stringify({ ...JSON.parse(team.read(file)), ...mine }));
  },
  inherited: { QWEN_CODE: "1", QWEN_CODE_SESSION_ID: "0199aaaa-bbbb-4ccc-8ddd-eeeeffff0000" },
  effort: /effort":"high"/,
  // Its API client first tries again a few times, within seconds and without a word.
  showsRetry: false,
});
