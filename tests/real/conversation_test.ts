import assert from "node:assert/strict";
import { Terminal } from "../support/terminal.ts";
import { claude } from "./support/clis/claude.ts";
import { codex } from "./support/clis/codex.ts";
import { held } from "./support/script.ts";
import { RealTeam } from "./support/team.ts";

const REPLY = `First, ${
  "a long sentence, ".repeat(8)
}and its end.\n\n\`\`\`sh\nmake test\n\`\`\`\nDone.`;

for (const recipe of [claude, codex]) {
  Deno.test(`a conversation with ${recipe.name} shows each reply once, and goes on after Ctrl-C`, async () => {
    await using team = await RealTeam.create([recipe], [`alias=Lead provider=${recipe.name}`]);
    await team.seedAll();
    await using terminal = await Terminal.open(team);
    await terminal.enter("lmctl chat Lead");
    await terminal.shows(/Enter sends/);
    await terminal.enter(team.model.script({ shell: "ls missing" }, { reply: REPLY }));
    assert.equal((await terminal.shows(/Done\.\n✓/)).match(/First,/g).length, 1);

    const hold = held({ reply: "never seen" });
    await terminal.enter(team.model.script(hold.step));
    await hold.arrived;
    await terminal.press("C-c");
    await terminal.shows(/✗ Stopped/);
    hold.release();
    await terminal.enter(team.model.script({ reply: "still here" }));
    await terminal.shows(/still here\n✓.*\n\n›\n {2}Enter sends/);
    await terminal.press("C-d");
    await terminal.isSaneAfter(0);
  });
}
