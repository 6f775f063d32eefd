/** What claude and codex report when the API turns a request down. */
import assert from "node:assert/strict";
import claudeProvider from "../../providers/claude.ts";
import codexProvider from "../../providers/codex.ts";
import { claudeSubscription } from "./support/clis/claude.ts";
import { codex } from "./support/clis/codex.ts";
import { LiveDriver } from "./support/live.ts";
import { RealTeam, said } from "./support/team.ts";

const AT = Math.floor(Date.now() / 1000) + 7200;

function unified(headers: Record<string, unknown>) {
  return Object.fromEntries(
    Object.entries(headers).map(([name, value]) => [`anthropic-ratelimit-unified-${name}`, value]),
  );
}

const CLIS = [{
  recipe: claudeSubscription,
  provider: claudeProvider,
  limit: {
    headers: unified({ status: "rejected", reset: AT, "representative-claim": "five_hour" }),
  },
  window: unified({ status: "allowed", "5h-utilization": 0.42, "5h-reset": AT }),
}, {
  recipe: codex,
  provider: codexProvider,
  limit: { body: { error: { type: "usage_limit_reached", resets_at: AT } } },
  window: {
    "x-codex-primary-used-percent": 42,
    "x-codex-primary-window-minutes": 300,
    "x-codex-primary-reset-at": AT,
  },
}];

for (const { recipe, provider, limit, window } of CLIS) {
  for (const mode of ["live", "one-shot"]) {
    Deno.test(`${mode} ${recipe.name} keeps a message that meets a usage limit`, async () => {
      await using team = await RealTeam.create([recipe], []);
      let session;
      const turn = async (text: string) => {
        await using cli = new LiveDriver(team, provider, { session });
        const turn =
          await (mode === "live" ? (await cli.open()).turn(text) : cli.oneShot({ text }));
        // The message must be on disk even if the process gets no time to save it.
        await cli.host.endProcesses();
        session = cli.stored;
        return turn;
      };
      // The first is the session's first message, and the second is cut off halfway.
      const first = team.model.script({ status: 429, ...limit });
      const second = team.model.script({ shell: "echo half done" }, { status: 429, ...limit });
      for (const cue of [first, second]) {
        const { end, usage } = await turn(cue);
        assert.deepEqual([end.cause, end.messageKept], ["usage_limit", true], end.message);
        assert.ok(!end.modelOnly);
        if (cue === second) assert.equal(usage.inputTokens, 100);
      }
      const last = team.model.script({ reply: "done", headers: window });
      const { end, of } = await turn(last);
      assert.equal(end.text, "done");
      const [request] = team.model.received(last);
      assert.deepEqual(said(request, "user").match(/cue-\d-end/g), [first, second, last]);
      assert.match(said(request, "result"), /half done/);
      assert.deepEqual(of("limit_window").at(-1), {
        type: "limit_window",
        name: "five_hour",
        usedShare: 0.42,
        resetAt: AT * 1000,
      });
    });
  }
}

Deno.test("claude tells an overload, one model's limit, billing and a full context apart", async () => {
  await using team = await RealTeam.create([claudeSubscription], []);
  team.env.CLAUDE_CODE_MAX_RETRIES = "0";
  await using cli = await new LiveDriver(team, claudeProvider).open();
  const turn = (...steps) => cli.turn(team.model.script(...steps));
  const error = (status: number, message: string) => ({
    status,
    body: { type: "error", error: { type: "invalid_request_error", message } },
  });
  const rejected = (claim: string) =>
    unified({ status: "rejected", reset: AT, "representative-claim": claim });

  const overload = await turn({ shell: "ls", headers: rejected("overage") }, { status: 529 });
  assert.deepEqual([overload.end.cause, overload.end.resetAt], ["overloaded", undefined]);
  assert.equal(overload.usage.paidBy, "subscription");
  const { end } = await turn({ status: 429, headers: rejected("seven_day_sonnet") });
  assert.deepEqual([end.cause, end.modelOnly, end.resetAt], ["usage_limit", true, AT * 1000]);
  const refused = "OAuth authentication is currently not allowed for this organization.";
  const ended = (await turn(error(403, refused))).end;
  assert.match(ended.message, /can't use your Claude subscription/);
  assert.equal(ended.cause, "billing");
  const broke = await turn(error(400, "Your credit balance is too low to access the API."));
  assert.equal(broke.end.cause, "billing");
  // In a longer session claude would try to compact first.
  await using fresh = new LiveDriver(team, claudeProvider);
  const text = team.model.script(
    error(400, "prompt is too long: 1000001 tokens > 1000000 maximum"),
  );
  assert.equal((await fresh.oneShot({ text })).end.cause, "context_full");
});

Deno.test("codex tells an overload, billing and a full context apart", async () => {
  await using team = await RealTeam.create([codex], []);
  const settings = `${team.home}/.codex/config.toml`;
  team.write(settings, `${team.read(settings)}request_max_retries = 0\nstream_max_retries = 0\n`);
  await using cli = await new LiveDriver(team, codexProvider).open();
  const spendCap = { "x-codex-rate-limit-reached-type": "workspace_owner_usage_limit_reached" };
  const cases = [
    [/high demand/, "overloaded", 500, { message: "no" }],
    [/spend cap/, "billing", 429, { type: "usage_limit_reached", resets_at: AT }, spendCap],
    [/upgrade to Plus/, "billing", 429, { type: "usage_not_included" }],
    [/context/, "context_full", 400, { code: "context_length_exceeded", message: "Too long." }],
  ];
  for (const [words, cause, status, error, headers] of cases) {
    const { end } = await cli.turn(team.model.script({ status, body: { error }, headers }));
    assert.match(end.message, words);
    assert.deepEqual([end.cause, end.resetAt], [cause, undefined], end.message);
  }
});

Deno.test("codex isn't live with a CODEX_API_KEY, which its server would ignore", async () => {
  await using team = await RealTeam.create([codex], []);
  team.env.CODEX_API_KEY = "dummy";
  await using cli = await new LiveDriver(team, codexProvider).open();
  assert.equal(cli.session, undefined);
  assert.equal((await cli.oneShot({ text: "hi" })).usage.paidBy, "api_key");
});

for (const mode of ["live", "one-shot"]) {
  Deno.test(`${mode} codex's type of an error outranks its words`, async () => {
    await using team = await RealTeam.create([codex], []);
    const settings = `${team.home}/.codex/config.toml`;
    team.write(settings, `${team.read(settings)}request_max_retries = 0\nstream_max_retries = 0\n`);
    await using cli = new LiveDriver(team, codexProvider);
    if (mode === "live") await cli.open();
    const cases = [
      [429, "project_spend_limit_exceeded", "upstream_throttled", "billing"],
      [429, "flex_unavailable", "upstream_throttled", "overloaded"],
      [503, "policy_capacity_unavailable", "upstream_throttled", "overloaded"],
      [404, "model_not_found", "model_unavailable", undefined],
    ];
    for (const [status, code, ...meaning] of cases) {
      const text = team.model.script({
        status,
        body: { error: { code, type: code, message: "No." } },
      });
      const { end } = await (mode === "live" ? cli.turn(text) : cli.oneShot({ text }));
      assert.deepEqual([end.kind, end.cause], meaning, end.message);
    }
  });
}

Deno.test("claude's reset time is the moment that is meant, in whatever zone it is given", async () => {
  await using team = await RealTeam.create([claudeSubscription], []);
  team.env.CLAUDE_CODE_MAX_RETRIES = "0";
  await using cli = await new LiveDriver(team, claudeProvider).open();
  const cases = {
    "You will regain access on 2127-02-01 at 00:00 UTC.": "2127-02-01T00:01Z",
    "It resets Feb 1, 2127 at 9am (Asia/Kathmandu)": "2127-02-01T03:16Z",
  };
  for (const [when, moment] of Object.entries(cases)) {
    const message = `You have reached your specified API usage limits. ${when}`;
    const body = { type: "error", error: { type: "invalid_request_error", message } };
    const { end } = await cli.turn(team.model.script({ status: 400, body }));
    assert.deepEqual([end.cause, end.resetAt], ["usage_limit", Date.parse(moment)], end.message);
  }
});
