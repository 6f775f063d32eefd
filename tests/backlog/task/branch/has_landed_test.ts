import assert from "node:assert/strict";
import { findProgram } from "../../../../team/base/platform/programs.ts";
import { hold, LANDED, ScriptedProject } from "../../../support/scripted_project.ts";

Deno.test("a git that fails to say whether a task has landed is an error, and its commit is kept", async () => {
  await using box = await ScriptedProject.with("_MEMBER_ alias=Coder provider=mock\n");
  await box.add("a", "!write a.txt a");
  const useGit = (script: string) => {
    Deno.removeSync(`${box.bin}/git`);
    box.writeScript(`${box.bin}/git`, `#!/bin/sh\ngit=${findProgram("git")}\n${script}\n`);
  };
  // lmctl dies once the branch has moved, and before it has heard so.
  useGit(`$git "$@" || exit
    case "$*" in *update-ref*${LANDED}*) $git cat-file -e ${LANDED}:a.txt && { ${
    hold("moved")
  }; } ;; esac; :`);
  const run = box.start(["task", "run"]);
  const letGitEnd = await box.held("moved", run);
  await run.end("SIGKILL");
  letGitEnd();
  const commit = await box.git(["rev-parse", LANDED]);

  useGit(`case "$*" in *merge-base*|*cat-file*) echo "fatal: made-up fault" >&2; exit 128 ;; esac
    exec $git "$@"`);
  const { code, stderr } = await box.run(["task", "run"]);
  useGit('exec $git "$@"');
  await box.run(["task", "run"]);
  const { a } = await box.tasks();
  assert.deepEqual([a.state, a.commit], ["landed", commit]);
  assert.deepEqual([code, /made-up fault/.test(stderr)], [1, true]);
});
