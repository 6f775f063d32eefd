import assert from "node:assert/strict";
import { supervisor } from "../turn/live/support.ts";
import { codex } from "./support/clis/codex.ts";
import { RealTeam, said } from "./support/team.ts";

Deno.test("a warm codex whose key was replaced is started afresh, once", async () => {
  await using team = await RealTeam.create([codex], ["alias=Coder provider=codex"]);
  team.edit(`${team.home}/.codex/config.toml`, /env_key = .*/, "requires_openai_auth = true");
  const useKey = (key: string) =>
    team.write(`${team.home}/.codex/auth.json`, JSON.stringify({ OPENAI_API_KEY: key }));
  useKey(team.model.onlyKey = "dummy-1");
  await team.seedAll();
  const { chat } = supervisor(team);
  assert.equal(await chat("Coder", "warm up"), "ok");

  useKey(team.model.onlyKey = "dummy-2");
  assert.equal(await chat("Coder", "the one message"), "ok");
  assert.equal(said(team.model.requests.at(-1), "user").match(/the one message/g).length, 1);

  team.model.onlyKey = "dummy-3";
  assert.match(await chat("Coder", "hello"), /auth_required[^]*codex login/);
});
