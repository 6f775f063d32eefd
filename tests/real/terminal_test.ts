import assert from "node:assert/strict";
import { join } from "node:path";
import { until } from "../support/sandbox.ts";
import { claude } from "./support/clis/claude.ts";
import { codex } from "./support/clis/codex.ts";
import { RealTeam } from "./support/team.ts";

/** Gives the answers that a person gives when an interface first opens in a folder. */
function onboard(team) {
  Deno.writeTextFileSync(
    join(team.home, ".claude.json"),
    JSON.stringify({
      hasCompletedOnboarding: true,
      customApiKeyResponses: { approved: ["dummy"] },
      projects: { [team.dir]: { hasTrustDialogAccepted: true } },
    }),
  );
  Deno.mkdirSync(join(team.home, ".codex"), { recursive: true });
  const trust = `\n[projects."${team.dir}"]\ntrust_level = "trusted"\n`;
  Deno.writeTextFileSync(join(team.home, ".codex/config.toml"), trust, { append: true });
}

for (const recipe of [claude, codex]) {
  Deno.test(`a turn typed in ${recipe.name}'s terminal joins the session and the tail`, async () => {
    await using team = await RealTeam.create([recipe], [`alias=Lead provider=${recipe.name}`]);
    onboard(team);
    await team.seedAll();
    await team.chat("Lead", team.model.script({ reply: "a headless answer" }));

    team.link("tmux");
    const tmux = async (...args) => {
      const socket = ["-u", "-f", "/dev/null", "-S", join(team.root, "tmux")];
      const { code, stdout, stderr } = await team.spawn("tmux", [...socket, ...args]).done;
      assert.equal(code, 0, stderr);
      return stdout.trim();
    };
    const shows = async (text) => {
      let screen = "";
      await until(text, async () => (screen = await tmux("capture-pane", "-p")).includes(text))
        .catch(() => assert.fail(`"${text}" never showed:\n${screen}`));
    };
    const enter = async (text) => {
      await tmux("send-keys", "-l", text);
      await shows(text);
      await tmux("send-keys", "End", "Enter");
    };
    await tmux(
      "new-session",
      "-d",
      "-x",
      "120",
      "-y",
      "60",
      "lmctl",
      "terminal",
      "team.lmctl:Lead",
    );
    try {
      await tmux("set-option", "remain-on-exit", "on");
      await shows("a headless answer");
      assert.equal((await team.tryChat("Lead", "hello")).status, "busy");
      const typed = team.model.script({ reply: "a typed answer" });
      await enter(typed);
      await shows("a typed answer");
      await enter("/exit");
      await until(
        "it exits",
        async () => await tmux("display-message", "-p", "#{pane_dead}") === "1",
      );

      const tail = await team.ok(["tail", "team.lmctl:Lead"]);
      assert.match(tail, new RegExp(`a headless answer.*${typed}.*a typed answer`, "s"));
      assert.equal(tail.match(/a headless answer/g).length, 1);
      const next = team.model.script({ reply: "back" });
      await team.chat("Lead", next);
      assert.match(JSON.stringify(team.model.received(next)[0].messages), /a typed answer/);
    } finally {
      await tmux("kill-server");
    }
  });
}
