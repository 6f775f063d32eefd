/** claude and codex have their own test of this, with their usage limits. */
import assert from "node:assert/strict";
import { BUILT_IN } from "../../providers/load.ts";
import { copilot } from "./support/clis/copilot.ts";
import { kimi } from "./support/clis/kimi.ts";
import { opencode } from "./support/clis/opencode.ts";
import { pi } from "./support/clis/pi.ts";
import { qwen } from "./support/clis/qwen.ts";
import { LiveDriver } from "./support/live.ts";
import { RealTeam, said } from "./support/team.ts";

for (const recipe of [copilot, kimi, opencode, pi, qwen]) {
  Deno.test(`${recipe.name} keeps a message that the API turned down, and says so`, async () => {
    await using team = await RealTeam.create([recipe], []);
    const provider = (await BUILT_IN.get(recipe.name)()).default;
    // They try a 429 again for minutes, and a 402 not at all.
    const cues = [1, 2, 3].map(() => team.model.script({ status: 402 }));
    let session;
    // A live session has two turns, to show that a warm process keeps the message too.
    for (const texts of provider.live ? [cues.slice(0, 2), [cues[2]]] : cues.map((cue) => [cue])) {
      await using cli = new LiveDriver(team, provider, { session, model: recipe.model });
      if (texts.length > 1) await cli.open();
      for (const text of texts) {
        const { end } = await (cli.session ? cli.turn(text) : cli.oneShot({ text }));
        assert.deepEqual([end.cause, end.messageKept], ["billing", true]);
        const seen = said(team.model.received(text)[0], "user").match(/cue-\d-end/g);
        assert.deepEqual(seen, cues.slice(0, cues.indexOf(text) + 1));
      }
      session = cli.stored;
    }
    await using cli = new LiveDriver(team, provider, { session, model: recipe.model });
    const text = team.model.script({ reply: "done" });
    assert.equal((await cli.oneShot({ text })).end.text, "done");
    assert.match(said(team.model.received(text)[0], "user"), new RegExp(cues[2]));
  });
}
