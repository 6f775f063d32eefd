/** Teams with something in every view, and the places that show it. */
import { CHECK_SCRIPT, Repository } from "../support/repository.ts";
import { addScriptedProvider, play, startQuestion } from "./scripted.ts";

const LONG_ALIAS = "PaymentsInfrastructureSecurityReviewerNumberTwo";
const LONG_WORD = "a_very_long_name_with_no_place_to_break_".repeat(4);
const REPLY = `## Retries
\`charge()\` now tries **four** times. See [the notes](https://example.test/notes).

| Status | Tries | What happens next |
| --- | ---: | --- |
| 429 | 4 | It backs off with jitter |

- [x] Tests pass
- ${LONG_WORD}

\`\`\`ts
await retry(() => charge(order), { tries: 4, when: (error) => error.status === 429 || error.status >= 500 });
\`\`\``;

export async function crowdedRepository() {
  const box = await Repository.with(
    [
      '_MEMBER_ alias=Coder provider=mock worktree=yes check="sh check.sh" reviewer=Reviewer rounds=2',
      "_MEMBER_ alias=Reviewer provider=mock access=read",
      "_MEMBER_ alias=Lead provider=scripted budget=2",
      `_MEMBER_ alias=${LONG_ALIAS} provider=scripted`,
      ...Array.from({ length: 8 }, (_, i) => `_MEMBER_ alias=Tester${i} provider=scripted\n`),
    ].join("\n"),
    { "check.sh": CHECK_SCRIPT, "a.txt": "one\ntwo\n" },
  );
  await addScriptedProvider(box);
  await box.ok(["seed"]);
  const usage = {
    inputTokens: 170_000,
    outputTokens: 3000,
    contextTokens: 170_000,
    contextWindow: 2e5,
  };
  const limit = {
    type: "failure",
    kind: "upstream_throttled",
    message: "Limit reached",
    resetAt: Date.now() + 4e6,
  };
  const ops = Array.from({ length: 12 }, (_, i) => ({
    id: `o${i}`,
    agent: "writer",
    task: i === 7 ? "!fail provider_error" : `!say Part ${i} is written\n!spend 0.2`,
    after: i < 2 ? [] : [`o${i - 2}`],
  }));
  const plan = { task: `Write ${LONG_WORD}`, agents: [{ id: "writer", role: "Writes" }], ops };
  await box.add("retry", "!write a.txt bad fixable", "--for", "Coder");
  await box.add("broken", `!write b.txt bad ${LONG_WORD}`, "--for", "Coder");
  await box.ok([
    "chat",
    "Lead",
    play(
      box,
      { type: "tool", name: "Bash", detail: "deno test" },
      { type: "tool_result", exitCode: 1, output: "1 failed" },
      {
        call: "Tester0",
        text: play(box, { type: "usage", usage: { costUsd: 0.4 }, model: "small-1" }),
      },
      { type: "usage", usage, model: "gpt-4o" },
      { type: "result", text: REPLY },
    ),
  ]);
  await Promise.all([
    box.run(["task", "run"]),
    box.run(["flow", "mock", "--plan", box.write(`${box.root}/plan.json`, JSON.stringify(plan))]),
    box.run([
      "chat",
      "Tester1",
      "--",
      play(box, { type: "failure", kind: "auth_required", message: "Log in" }),
    ]),
    box.ok(["team", "send", REPLY, "-t", "team.lmctl", "--to", "all", "--from", "Lead"]),
  ]);
  await box.run([
    "chat",
    "Coder",
    `!write notes/${LONG_WORD}.md ${LONG_WORD}\n!write a.txt good`,
  ]);
  const list = Array.from({ length: 30 }, (_, i) => `- [ ] Cover case ${i} of the refund path\n`);
  await box.ok(["task", "add", "--from", box.write(`${box.root}/list.md`, list.join(""))]);
  await startQuestion(box, LONG_ALIAS, ["Should refunds be retried too?", "--choices", "Yes,No"]);
  await box.run(["chat", "Tester2", play(box, limit)]);
  box.start(["chat", "Reviewer", `!run git push --force origin ${LONG_WORD}`, "--ask", "1h"]);
  return box;
}

/** Each view's place, and something that is there once it has loaded. */
export function crowdedViews(box: Repository): [string, Record<string, string>, string][] {
  const team = box.path("team.lmctl");
  return [
    ["team", { team }, ".need .output"],
    ["member", { team, member: `${team}:Lead` }, ".markdown table"],
    ["changes", { team, changes: `${team}:Coder` }, ".added"],
    ["tasks", { team, tab: "tasks" }, ".task"],
    ["task", { team, tab: "tasks", task: "broken" }, ".added"],
    ["inbox", { team, tab: "inbox" }, ".shelf .text"],
    ["approval", { team, tab: "cost", member: `${team}:Reviewer` }, ".asks .output"],
    ["flows", { team, tab: "flows", op: "o7" }, ".turn .notice"],
    ["cost", { team, tab: "cost", days: "7" }, ".sums"],
  ];
}
