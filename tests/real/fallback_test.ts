import assert from "node:assert/strict";
import { until } from "../support/sandbox.ts";
import { claude } from "./support/clis/claude.ts";
import { codex } from "./support/clis/codex.ts";
import { RealTeam, said } from "./support/team.ts";

/** Only a subscription has usage limits. */
const subscribed = {
  ...claude,
  env: (origin) => ({
    ...claude.env(origin),
    ANTHROPIC_API_KEY: "",
    CLAUDE_CODE_OAUTH_TOKEN: "dummy",
  }),
};

const limitHeaders = (seconds: number) => ({
  "anthropic-ratelimit-unified-status": "rejected",
  "anthropic-ratelimit-unified-reset": String(Math.ceil(Date.now() / 1000) + seconds),
  "anthropic-ratelimit-unified-representative-claim": "five_hour",
});

Deno.test("codex finishes what claude began at a usage limit, and claude is told when it is back", async () => {
  await using team = await RealTeam.create([subscribed, codex], [
    "alias=Coder provider=claude fallback=codex allow=touch",
  ]);
  const { model } = team;
  await team.initGit();
  await team.seedAll();
  const byClaude = () => model.requests.at(-1)!.api === "anthropic";
  const halfway = (name: string) =>
    model.script({
      get shell() {
        return `touch ${name}-${byClaude() ? "begun" : "finished"}`;
      },
    }, {
      get status() {
        return byClaude() ? 429 : undefined;
      },
      headers: limitHeaders(7200),
      reply: `${name} is finished`,
    });
  const toCodex = (cue: string) =>
    said(model.received(cue).find(({ api }) => api !== "anthropic")!, "user");

  const task = halfway("task");
  await team.ok(["task", "add", task, "--check", "ls task-begun task-finished"]);
  await team.ok(["task", "run"]);
  assert.match(toCodex(task), /You stand in for Coder[^]*Called: Bash touch task-begun/);
  const landed = await team.git(["ls-tree", "--name-only", "lmctl/team/landed"]);
  assert.equal(landed, "task-begun\ntask-finished");
  assert.match(await team.ok(["report"]), /t1 .*claude.*codex/);

  assert.equal((await team.chat("Coder", halfway("chat"))).fallback, "codex");
  const back = model.script({ reply: "I am back" });
  assert.equal((await team.chat("Coder", back)).fallback, undefined);
  const [request] = model.received(back);
  assert.equal(request.api, "anthropic");
  assert.match(said(request, "user"), /on codex:[^]*Replied: chat is finished/);
});

Deno.test("ten claude members on one limited account probe one at a time, and hear each message once", async () => {
  const aliases = Array.from({ length: 10 }, (_, i) => `M${i}`);
  await using team = await RealTeam.create(
    [subscribed],
    aliases.map((a) => `alias=${a} provider=claude`),
  );
  const { model } = team;
  await team.seedAll();
  model.requests.length = 0;
  const resets: number[] = [];
  model.defaults = {
    status: 429,
    get headers() {
      const headers = limitHeaders(2);
      resets.push(Number(headers["anthropic-ratelimit-unified-reset"]) * 1000);
      return headers;
    },
    wait: () => arrivals.push(Date.now()),
  };
  const arrivals: number[] = [];
  assert.equal((await team.tryChat("M0", "first")).cause, "usage_limit");
  const chats = aliases.map((alias) => team.start(["chat", alias, `note-${alias}.`, "--wait"]));
  await until("two probes were refused", () => arrivals.length >= 3);
  model.defaults = {};
  for (const chat of chats) assert.equal((await chat.done).code, 0, chat.stderr);
  for (let i = 1; i < arrivals.length; i++) {
    assert.ok(
      arrivals[i] >= resets[i - 1],
      "a probe came before the reset that the last one was told",
    );
  }

  for (const alias of aliases) {
    const last = model.requests.findLast((request) =>
      said(request, "user").includes(`note-${alias}.`)
    )!;
    assert.equal(said(last, "user").split(`note-${alias}.`).length, 2, alias);
  }

  const before = model.requests.length;
  const message = "Your credit balance is too low to access the Anthropic API.";
  model.defaults = {
    status: 400,
    body: { type: "error", error: { type: "invalid_request_error", message } },
  };
  assert.equal((await team.json(["chat", "M1", "hi", "--wait"])).cause, "billing");
  assert.equal(model.requests.slice(before).filter(({ side }) => !side).length, 1);
});
