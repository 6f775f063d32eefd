/** The messages that tasks land with. */
import assert from "node:assert/strict";
import { openStore } from "../../../support/store.ts";
import { LANDED, ScriptedProject, teamWith } from "../../../support/scripted_project.ts";

const commit = (file: string, message: string) =>
  `echo x >> ${file}; git add -A; printf '${message}' | git commit -q --no-verify -F -`;
const BREAK = "echo bad > src/a.txt";
const MEND = "echo good > src/a.txt";

/** The message of each landed commit by its task, with the value of `Task-Id:` left out. */
async function messages(box: ScriptedProject): Promise<Record<string, string>> {
  const format = "--format=%(trailers:key=Task,valueonly)%B";
  const log = await box.git(["log", "-z", format, `main..${LANDED}`]);
  const ids = log.match(/^Task-Id: .*/gm) ?? [];
  assert.equal(new Set(ids).size, ids.length, "each commit has an id of its own");
  return Object.fromEntries(
    log.split("\0").filter(Boolean).map((text) => {
      const [task, ...lines] = text.trimEnd().split("\n");
      return [task, lines.join("\n").replace(/^(Task-Id:) [\da-f]{8}-\d+$/m, "$1")];
    }),
  );
}

const trailers = (task: string) => `Task: ${task}\nTeam: team\nTask-Id:`;

Deno.test("an agent gives its message by committing or after COMMIT:, and else the title serves", async () => {
  await using box = await ScriptedProject.with(teamWith("", ""));
  await box.addTasks({
    once: commit("once.txt", "feat: add once\\n\\nIt was missing."),
    line: "echo x > line.txt; printf 'Sure!\\nCOMMIT: feat: add line\\nWhy not.\\n'",
    both: `${commit("both.txt", "wip")}; echo 'COMMIT: feat: add both'`,
    twice: `${commit("twice.txt", "feat: begin")}; ${commit("twice.txt", "oops")}`,
    chatter: "echo x > chatter.txt; echo 'Great, I have done it!'",
  });
  await box.runTasks();
  assert.deepEqual(await messages(box), {
    once: `feat: add once\n\nIt was missing.\n\n${trailers("once")}`,
    line: `feat: add line\n\nWhy not.\n\n${trailers("line")}`,
    both: `feat: add both\n\n${trailers("both")}`,
    twice: `Do twice\n\n${trailers("twice")}`,
    chatter: `Do chatter\n\n${trailers("chatter")}`,
  });
  assert.match(box.instructionsOf("once"), /COMMIT:.*own style/);
});

Deno.test("a later round keeps the message, unless it gives another for the whole work", async () => {
  await using box = await ScriptedProject.with();
  const first = (name: string) => `${BREAK}; ${commit(`${name}.txt`, "feat: first")}`;
  await box.addTasks({
    silent: { turns: [`${first("silent")}; echo 'COMMIT: feat: said'`, MEND] },
    amends: { turns: [first("amends"), `${MEND}; git commit -qa --amend -m 'feat: better'`] },
  });
  await box.runTasks();
  const { silent, amends } = await messages(box);
  assert.deepEqual([silent, amends].map((text) => text.split("\n")[0]), [
    "feat: said",
    "feat: better",
  ]);
});

Deno.test("the commit that resolves a conflict doesn't become the task's message", async () => {
  await using box = await ScriptedProject.with(teamWith("", ""), { "notes.txt": "start\n" });
  const appends = (name: string) => ({
    turns: [
      `echo ${name} >> notes.txt; git commit -qam 'feat: note ${name}'`,
      "printf 'start\\none\\ntwo\\n' > notes.txt; git commit -qam 'Resolve the conflict'",
    ],
  });
  await box.addTasks({ one: appends("one"), two: appends("two") });
  await box.runTasks();
  assert.equal(box.sent("one").length + box.sent("two").length, 3);
  const subjects = Object.values(await messages(box)).map((text) => text.split("\n")[0]);
  assert.deepEqual(subjects.sort(), ["feat: note one", "feat: note two"]);
});

Deno.test("a commit closes only its task's issue, is signed off, and has no secret or forged trailer", async () => {
  await using box = await ScriptedProject.with(teamWith("copy=.env", ""), { ".gitignore": ".env" });
  box.write(".env", "API_KEY=made-up-value-123456\n");
  await box.git(["config", "format.signOff", "true"]);
  await box.addTasks({
    issue: commit("a.txt", "fix: it\\n\\nFixes #7 with made-up-value-123456\\n\\nTask-Id: 0-1"),
    persons: "echo x > b.txt",
    members: "echo x > c.txt",
  });
  {
    using db = openStore(box);
    db.exec(`UPDATE tasks SET issue = 12 WHERE name = 'issue';
      UPDATE tasks SET title = 'Fix #8' WHERE name = 'persons';
      UPDATE tasks SET title = 'Fix #9', issue = 9, added_by_id = 1 WHERE name = 'members'`);
  }
  await box.runTasks();
  const signOff = `Signed-off-by: ${await box.git(["log", "-1", "--format=%cn <%ce>", LANDED])}`;
  const { issue, persons, members } = await messages(box);
  assert.match(issue, /^fix: it\n\nRefs #7 with \[.*API_KEY.*\]\n\nCloses #12\n\nTask: /);
  assert.ok(issue.endsWith(`\n\n${trailers("issue")}\n${signOff}`), issue);
  assert.equal(persons, `Fix #8\n\n${trailers("persons")}\n${signOff}`);
  assert.equal(members, `Refs #9\n\n${trailers("members")}\n${signOff}`);
  assert.equal((await box.tasks()).issue.issue, 12);
  assert.equal((await box.report()).tasks.issue.issue, 12);
  assert.match(await box.ok(["report"]), /issue .*#12/);
});

Deno.test("the commit-msg hook's complaint goes back, and the new message costs no second check", async () => {
  await using box = await ScriptedProject.with(teamWith("", "echo run >> $HOME/checks"));
  box.writeScript(
    ".git/hooks/commit-msg",
    `#!/bin/sh
head -1 "$1" | grep -q '^feat: ' || { echo "begin with feat:"; exit 1; }
printf 'Change-Id: I12\\nTask-Id: 0-1\\nFixes: #7\\n' >> "$1"`,
  );
  await box.addTasks({
    one: { turns: [commit("one.txt", "Add one"), "git commit -qn --amend -m 'feat: add one'"] },
  });
  await box.runTasks();
  assert.match(box.sent("one")[1], /begin with feat:[^]*"Add one"[^]*COMMIT:/);
  assert.equal(box.lines(`${box.home}/checks`).length, 2, "one at the start, and one of the work");
  assert.deepEqual(await messages(box), {
    one: `feat: add one\n\nChange-Id: I12\nRefs: #7\n${trailers("one")}`,
  });
});
