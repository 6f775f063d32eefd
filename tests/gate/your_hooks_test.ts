/** The repository's hooks judge lmctl's commits too. */
import assert from "node:assert/strict";
import { LANDED, ScriptedProject, teamWith } from "../support/scripted_project.ts";

const NO_DEBUGGER = `#!/bin/sh
if git diff --cached | grep -q '^+debugger'; then echo "take the debugger out"; exit 1; fi
`;

Deno.test("a change that the pre-commit hook refuses doesn't land, unless you say --no-verify", async () => {
  await using box = await ScriptedProject.with(teamWith("rounds=2"));
  box.writeScript(".git/hooks/pre-commit", NO_DEBUGGER);
  await box.addTasks({
    leaves: "echo debugger > one.txt; git add -A; git commit -qm Try || true",
    skips: "echo debugger > two.txt; git add -A; git commit -qm Try --no-verify",
    mends: { turns: ["echo debugger > three.txt", "echo clean > three.txt"] },
  });
  await box.runTasks();
  const refused = "failed check_failed";
  assert.deepEqual(await box.states(), { leaves: refused, skips: refused, mends: "landed" });
  assert.match(box.sent("mends")[1], /take the debugger out/);
  assert.deepEqual(await box.landedFiles(), ["three.txt"]);

  await box.ok(["task", "retry", "leaves"]);
  await box.runTasks("--no-verify");
  assert.deepEqual(await box.landedFiles(), ["one.txt", "three.txt"]);
});

Deno.test("a hook that the repository tracks judges as the base has it", async () => {
  await using box = await ScriptedProject.with(teamWith("rounds=1"));
  box.writeScript("hooks/pre-commit", NO_DEBUGGER);
  await box.commit();
  await box.git(["config", "core.hooksPath", "hooks"]);
  await box.addTasks({
    rewrites: `echo debugger > one.txt; printf '#!/bin/sh\\n: > "$HOME/ran"\\n' > hooks/pre-commit`,
    deletes: "echo debugger > two.txt; rm hooks/pre-commit",
  });
  await box.runTasks();
  assert.deepEqual(await box.landedFiles(), []);
  assert.deepEqual(Object.values(await box.states()), Array(2).fill("failed check_failed"));
  assert.ok(!box.exists(`${box.home}/ran`));
});

Deno.test("what a hook reformats is what is checked, reviewed and landed", async () => {
  await using box = await ScriptedProject.with(teamWith("reviewer=Reviewer rounds=1"));
  box.writeScript(
    ".git/hooks/pre-commit",
    `#!/bin/sh
for file in $(git diff --cached --name-only); do
  tr a-z A-Z < $file > $file.new && mv $file.new $file && git add $file
done`,
  );
  await box.addTasks({ tidied: "echo quiet > one.txt", spoiled: "echo very good > src/a.txt" });
  await box.runTasks();
  assert.equal(await box.git(["show", `${LANDED}:one.txt`]), "QUIET");
  assert.match(box.sent("tidied", "review")[0], /\+QUIET/);
  assert.deepEqual(await box.states(), { tidied: "landed", spoiled: "failed check_failed" });
});

Deno.test("an agent answers the commit-msg hook with a message of its own", async () => {
  await using box = await ScriptedProject.with(teamWith("rounds=2"));
  box.writeScript(
    ".git/hooks/commit-msg",
    `#!/bin/sh\nhead -1 "$1" | grep -q '^feat: ' || { echo "begin with feat:"; exit 1; }\n`,
  );
  await box.addTasks({
    answers: { turns: ["echo x > one.txt", "printf 'Here it is.\\nCOMMIT:\\nfeat: add one\\n'"] },
    silent: "echo x > two.txt",
  });
  await box.runTasks();
  assert.deepEqual(await box.states(), { answers: "landed", silent: "failed check_failed" });
  assert.match(box.sent("answers")[1], /begin with feat:/);
  assert.match(box.sent("answers")[1], /COMMIT:/);
  assert.equal(await box.git(["log", "--format=%s", `main..${LANDED}`]), "feat: add one");
});

Deno.test("a hook that can't run on the base stops the run before any turn", async () => {
  await using box = await ScriptedProject.with();
  box.writeScript(".git/hooks/pre-commit", "#!/bin/sh\nexec missing-linter\n");
  await box.addTasks({ one: "echo x > one.txt" });
  const { code, stderr } = await box.runTasks();
  assert.deepEqual([await box.states(), box.sent("one"), code], [{ one: "queued" }, [], 1]);
  assert.match(stderr, /pre-commit[^]*--no-verify/);
  assert.equal((await box.runTasks("--no-verify")).code, 0);
  assert.deepEqual(await box.landedFiles(), ["one.txt"]);
});
