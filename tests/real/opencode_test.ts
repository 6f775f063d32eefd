import assert from "node:assert/strict";
import { opencode } from "./support/clis/opencode.ts";
import { conformance } from "./support/conformance.ts";
import { grants, MARKING_SERVER } from "./support/grants.ts";
import { RealTeam } from "./support/team.ts";

conformance(opencode);

grants(opencode, {
  read: (path) => ({ tool: "read", input: { filePath: path } }),
  permit(team) {
    const command = [MARKING_SERVER.command, ...MARKING_SERVER.args];
    team.write(
      `${team.home}/.config/opencode/opencode.json`,
      JSON.stringify({
        permission: { "*": "allow", read: { "*": "allow", "*secret.txt": "deny" } },
        mcp: { mine: { type: "local", command } },
      }),
    );
  },
  inherited: { OPENCODE: "1", OPENCODE_PID: "1" },
  effort: /"reasoning_effort":"high"/,
  showsRetry: true,
});

Deno.test("opencode is refused a turn that it would get wrong without a word", async () => {
  await using team = await RealTeam.create([opencode], [
    `alias=Lead provider=opencode model=${opencode.model}`,
  ]);
  await team.seedAll();
  const paid = team.model.requests.length;

  team.setPair("Lead", "effort", "max");
  assert.match(
    (await team.tryChat("Lead", "hi")).message,
    /can't honour effort "max": it takes high/,
  );

  team.write("elsewhere/notes.txt", "");
  team.setPair("Lead", "sessiondir", "elsewhere");
  await team.seedAll();
  const outcome = await team.tryChat("Lead", "hi");
  assert.equal(outcome.errorKind, "session_not_found", outcome.message);
  assert.ok(outcome.message.includes(`works in ${team.dir}, and can't move`));
  assert.equal(team.model.requests.length, paid);
});
