/** Whatever runs a check runs the same set-up first, for a team that names none. */
import assert from "node:assert/strict";
import { confinedProject, IS_LINUX, teamWith } from "./project.ts";

Deno.test(
  "check, a task, a worktree and a merge all get plan's set-up",
  { ignore: !IS_LINUX },
  async () => {
    await using box = await confinedProject({ "package-lock.json": "{}", ".gitignore": "deps\n" });
    for (const name of ["npm", "yarn"]) {
      box.writeScript(`${box.bin}/${name}`, `#!/bin/sh\necho ${name} >deps\n`);
    }
    box.write("team.lmctl", teamWith(`worktree=yes check='test "$(cat deps)" = npm'`));
    const tried = await box.run(["check"]);
    assert.equal(tried.code, 0, tried.stderr);
    assert.match(tried.stderr, /no setup= gets `npm ci`/);

    assert.match((await box.run(["seed"])).stderr, /no setup= gets `npm ci`/);
    await box.ok(["chat", "Coder", "!write yarn.lock x"]);
    await box.ok(["merge", "Coder"]);
    await box.add("a", "!write done.txt yes");
    const run = await box.run(["task", "run"]);
    assert.equal(run.code, 0, run.stderr);
    assert.doesNotMatch(run.stderr, /setup=/);
    await box.ok(["check"]);
  },
);

Deno.test("a check finds what Gradle downloaded, and can write Gradle's other folders", {
  ignore: !IS_LINUX,
}, async () => {
  await using box = await confinedProject({
    "setup.sh": "mkdir -p ~/.gradle/caches ~/.gradle/native && echo jar >~/.gradle/caches/a",
    "check.sh": "cat ~/.gradle/caches/a && mkdir -p ~/.gradle/native/linux ~/.gradle/caches/b",
  });
  box.write("team.lmctl", teamWith('setup="sh setup.sh" check="sh check.sh"'));
  await box.ok(["check"]);
});

Deno.test(
  "husky doesn't fail a set-up that may not write the hooks",
  { ignore: !IS_LINUX },
  async () => {
    // This is what `husky install` does in version 8.
    await using box = await confinedProject({
      "setup.sh": '[ "$HUSKY" = 0 ] || { mkdir -p .husky/_ && echo "*" >.husky/_/.gitignore; }',
      ".husky/pre-push": "true",
    });
    box.write("team.lmctl", teamWith('setup="sh setup.sh" check=true'));
    await box.add("first", "!write package.json {}");
    await box.add("second", "!write second.txt x", "--after", "first");
    await box.ok(["task", "run"]);
  },
);
