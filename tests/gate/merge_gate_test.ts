/** `merge` goes through the same gate as a task. */
import assert from "node:assert/strict";
import { ScriptedProject, teamWith } from "../support/scripted_project.ts";

const SECRET = "made-up-7fq2-lantern-91xk";

async function project(check?: string) {
  const box = await ScriptedProject.with(teamWith("worktree=yes copy=.env", check), {
    ".gitignore": ".env\ntypes/\n",
  });
  box.write(".env", `API_KEY=${SECRET}\n`);
  await box.ok(["seed", "team.lmctl"]);
  await box.commit();
  return box;
}

/** Expects a refusal that leaves the checkout as it was, and gives its text. */
async function refusedMerge(box: ScriptedProject) {
  const state = () => box.git(["status", "--porcelain=2", "--branch"]);
  const before = await state();
  const { code, stdout, stderr } = await box.run(["merge", "Coder"]);
  assert.deepEqual([code, await state()], [1, before], stdout + stderr);
  return stdout + stderr;
}

Deno.test("merge checks a clean checkout, which lacks the files that git ignores", async () => {
  await using box = await project("sh check.sh | tail -20");
  const uses = "mkdir types; echo true > types/one.sh; echo '. ./types/one.sh' > tests/new_test.sh";
  await box.turn("Coder", "uses", uses);
  assert.match(await refusedMerge(box), /types\//);
  await box.turn("Coder", "mends", "mv types/one.sh tests/new_test.sh");
  await box.ok(["merge", "Coder"]);
  assert.equal(box.read("tests/new_test.sh"), "true\n");
});

const NEED_APPROVAL = {
  "key.txt": "sed s/API_KEY/key/ .env > key.txt",
  "big.bin": `head -c ${11 << 20} /dev/zero > big.bin`,
  "tests/b_test.sh": "echo bad > src/b.txt; echo true > tests/b_test.sh",
};

for (const [file, script] of Object.entries(NEED_APPROVAL)) {
  Deno.test(`merge waits for an approval of ${file}`, async () => {
    await using box = await project();
    await box.turn("Coder", "work", script);
    const refusal = await refusedMerge(box);
    assert.ok(refusal.includes(file) && !refusal.includes(SECRET), refusal);
    await refusedMerge(box);
    const approvals = await box.approvalsOf(file);
    assert.equal(approvals.length, 1);

    await box.ok(["approve", approvals[0].id]);
    await box.ok(["merge", "Coder"]);
    assert.equal(box.read(file), box.read(`${box.folderOf("work")}/${file}`));
  });
}

Deno.test("an approval of a merge doesn't cover what the member adds afterwards", async () => {
  await using box = await project();
  await box.turn("Coder", "first", NEED_APPROVAL["tests/b_test.sh"]);
  await refusedMerge(box);
  await box.ok(["approve", (await box.approvalsOf("tests/b_test.sh"))[0].id]);
  await box.turn("Coder", "second", "echo bad > src/c.txt; rm tests/c_test.sh");
  await refusedMerge(box);
  await box.ok(["deny", (await box.approvalsOf("tests/c_test.sh"))[0].id]);
  await refusedMerge(box);
});

Deno.test("a merge that you denied can be asked about again, and names the change itself", async () => {
  await using box = await project();
  await box.turn("Coder", "work", NEED_APPROVAL["tests/b_test.sh"]);
  const open = () => box.approvalsOf("tests/b_test.sh");
  const [, ...commits] = (await refusedMerge(box)).match(/`git diff (\w+) (\w+)`/)!;
  assert.match(await box.git(["diff", "--name-only", ...commits]), /tests\/b_test.sh/);
  await box.ok(["deny", (await open())[0].id]);
  assert.match(await refusedMerge(box), /has refused that.*merge again/);
  await refusedMerge(box);
  await box.ok(["approve", (await open())[0].id]);
  await box.ok(["merge", "Coder"]);
});

Deno.test("merge doesn't bring in a secret that only the member's earlier commits have", async () => {
  await using box = await project();
  const commits = `${NEED_APPROVAL["key.txt"]}; git add -A; git commit -qm Key
    echo none > key.txt; git commit -qam 'No key'`;
  await box.turn("Coder", "work", commits);
  await box.run(["merge", "Coder"]);
  assert.ok(!(await box.git(["log", "--patch", "main"])).includes(SECRET));
});

Deno.test("your pre-commit hook judges a merge, unless you say --no-verify", async () => {
  await using box = await project();
  const hook = "#!/bin/sh\n! git diff --cached | grep '^+debugger'\n";
  box.writeScript(".git/hooks/pre-commit", hook);
  await box.turn("Coder", "work", "echo debugger > one.txt");
  assert.match(await refusedMerge(box), /pre-commit/);
  await box.ok(["merge", "Coder", "--no-verify"]);
  assert.ok(box.exists("one.txt"));
});

Deno.test("a member's stash, branches and config are its own", async () => {
  await using box = await project();
  const script = `echo x > one.txt; git stash -qu; git branch mine; git config alias.mine status
    git commit -qm Mine --allow-empty; git update-ref refs/heads/main HEAD; echo x > two.txt`;
  const state = async () => [
    await box.git(["for-each-ref", "refs/stash", "refs/heads/main", "refs/heads/mine"]),
    box.read(".git/config"),
  ];
  const before = await state();
  await box.turn("Coder", "work", script);
  assert.deepEqual(await state(), before);
  await box.ok(["merge", "Coder"]);
  assert.deepEqual([box.exists("one.txt"), box.exists("two.txt")], [false, true]);
});
