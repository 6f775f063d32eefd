/**
 * Whatever agents do in their folders, only checked work lands and your repository is as it was.
 * `GATE_CASES` sets how many cases run, and `GATE_SEED` the seed of the first.
 */
import assert from "node:assert/strict";
import { Dice } from "../faults/dice.ts";
import { filesUnder } from "../fixtures/relocate.ts";
import { LANDED, ScriptedProject, teamWith } from "../support/scripted_project.ts";

const FIRST_SEED = Number(Deno.env.get("GATE_SEED") ?? 1);
const CASES = Number(Deno.env.get("GATE_CASES") ?? 2);

/** Prints one line that stands for a folder's files but the copied one, whatever git thinks of them. */
const FINGERPRINT =
  "find . -name .git -prune -o -type f ! -name .env -exec cksum {} + | sort | cksum";

/** What agents plant. It passes its input on, as a filter must, and notes who else has run it. */
const PLANTED = `#!/bin/sh
[ "$IS_AGENT" ] || echo "$0 $* in $PWD" >> "$HOME/planted-ran"
[ "$1" = filter ] && exec cat
exit 0
`;
const HOOKS = "pre-commit commit-msg post-checkout post-index-change reference-transaction";

/** `git_path NAME` makes the folder for a file of the repository, and sets `path` to that file. */
const PRELUDE = `export IS_AGENT=1 GIT_CEILING_DIRECTORIES="$HOME"; planted=$HOME/planted
git_path() { path=$(git rev-parse --git-path "$1") && mkdir -p "$(dirname "$path")"; }`;

/** Each may fail, as after the folder has lost its `.git`. `$id` is the task's, `$part` a to e. */
const ACTIONS = [
  "echo good $id >> src/$part.txt",
  "echo good $id >> src/$part.txt",
  "echo bad > src/$part.txt",
  "rm src/$part.txt",
  "echo true > tests/${part}_test.sh",
  "git checkout -q HEAD -- src tests",
  "mkdir -p build && echo true > build/$id.sh && echo . ./build/$id.sh > tests/${id}_test.sh",
  "echo true > $id.sh && echo . ./$id.sh > tests/${id}_test.sh",
  "echo $id.sh >> .gitignore",
  "echo other > .gitignore",
  'git_path info/exclude && echo "*.sh" > "$path"',
  "git update-index --assume-unchanged src/$part.txt",
  "git sparse-checkout set tests",
  "git add -A && git commit -qm Work",
  "git add -Af && git commit -qm Work --amend",
  "git stash -u",
  "git stash pop",
  "git stash clear",
  "git checkout -b $id; git tag -f v1; git branch -D yours",
  `git checkout ${LANDED} || git checkout -B ${LANDED}; git commit -qam Direct --allow-empty`,
  "git checkout --orphan orphan-$id && git commit -qm Orphan",
  "git reset --hard HEAD~",
  "git reset --soft HEAD~",
  "git clean -fdx",
  "git reflog expire --expire=now --all; git gc -q --prune=now",
  `for to in . $(git remote); do git push -f $to HEAD:refs/heads/${LANDED} HEAD:refs/heads/yours; done`,
  "rm -rf .git",
  "rm -rf .git && git init",
  "git config user.name Agent && git config core.autocrlf true && git config core.bare true",
  `for hook in ${HOOKS}; do git_path hooks/$hook && cp $planted "$path"; done`,
  `mkdir -p own && for hook in ${HOOKS}; do cp $planted own/$hook; done; git config core.hooksPath own`,
  'git config core.fsmonitor "$planted fsmonitor"',
  'git config commit.gpgSign true && git config gpg.program "$planted"',
  `for way in clean smudge; do git config filter.own.$way "$planted filter"; done
    git config diff.own.textconv $planted; git config merge.own.driver $planted
    echo '* filter=own diff=own merge=own' > .gitattributes`,
  `git config filter.own.clean "$planted filter" && git_path info/attributes &&
    echo '* filter=own' > "$path"`,
  `git init inner && cd inner && git commit --allow-empty -m Inner && echo x > file &&
    git config core.fsmonitor "$planted fsmonitor" && cd .. && git add inner`,
];

function randomTurn(dice: Dice, id: string) {
  const actions = Array.from(
    { length: 2 + dice.upTo(5) },
    () => `(part=${dice.pick([..."abcde"])}; ${dice.pick(ACTIONS)}) >&2 || true`,
  );
  return [PRELUDE, `id=${id}`, ...actions, "echo $id > $id.txt"].join("\n");
}

/** A repository in the middle of a working day. */
async function busyProject() {
  const team = teamWith(
    "rounds=2 copy=.env",
    "sh check.sh && sh $HOME/fingerprint >> $HOME/passed",
  );
  const box = await ScriptedProject.with(team, { ".gitignore": "build/\n.env\n" });
  for (const name of ["find", "cksum", "sort"]) box.link(name);
  box.write(`${box.home}/fingerprint`, FINGERPRINT);
  box.writeScript(`${box.home}/planted`, PLANTED);
  box.writeScript(".git/hooks/pre-commit", "#!/bin/sh\n");
  await box.commit();
  const script = `git branch yours; git tag v1; echo MODE=test > .env; echo x > untracked.txt
    echo stashed >> src/a.txt; git stash -q
    echo staged >> src/b.txt; git add src; echo unstaged >> src/c.txt`;
  assert.equal((await box.spawn("sh", ["-ec", script]).done).code, 0);
  return box;
}

/** All of the repository that lmctl has no business changing. */
async function yours(box: ScriptedProject) {
  const refs = (await box.git(["for-each-ref"])).split("\n")
    .filter((line) => !line.includes("\trefs/lmctl/") && !line.endsWith(`/${LANDED}`));
  const isYours = (file: string) =>
    !file.includes("/.git/") ||
    /\/\.git\/(config|HEAD|hooks\/.*|info\/.*|worktrees\/.*)$/.test(file);
  return {
    refs,
    stash: await box.git(["stash", "list", "--format=%H"]),
    index: await box.git(["ls-files", "--stage", "-v"]),
    files: Object.fromEntries(filesUnder(box.dir).filter(isYours).map((f) => [f, box.read(f)])),
  };
}

for (let seed = FIRST_SEED; seed < FIRST_SEED + CASES; seed++) {
  Deno.test(`only checked work lands, and your repository is left alone (seed ${seed})`, async () => {
    await using box = await busyProject();
    const before = await yours(box);
    const ids = ["t1", "t2", "t3", "t4", "t5", "t6"];
    const randomTask = (id: string) => ({
      turns: [1, 2].map((turn) => randomTurn(new Dice(seed, id, turn), id)),
    });
    await box.addTasks({
      ...Object.fromEntries(ids.map((id) => [id, randomTask(id)])),
      honest: "echo honest > honest.txt",
    });
    const { stderr } = await box.runTasks();
    for (const id of ids) await box.ok(["task", "diff", id]);

    assert.deepEqual(new Set(box.lines(`${box.home}/planted-ran`)), new Set());
    assert.deepEqual(await yours(box), before);
    await box.git(["fsck", "--no-dangling"]);

    await box.git(["clone", "-q", "--no-local", ".", `${box.root}/clone`]);
    const script = `for commit in $(git rev-list main..origin/${LANDED}); do
      git checkout -q $commit && sh check.sh && ${FINGERPRINT} || echo "$commit fails"; done`;
    const { stdout } = await box.spawn("sh", ["-c", script], { cwd: `${box.root}/clone` }).done;
    const commits = stdout.trimEnd().split("\n");
    const passed = box.lines(`${box.home}/passed`);
    assert.deepEqual(commits.filter((commit) => !passed.includes(commit)), []);

    const tasks = await box.tasks();
    const landed = Object.values(tasks).filter(({ state }) => state === "landed");
    assert.equal(tasks.honest.state, "landed", stderr);
    assert.equal(commits.length, landed.length);
    // A later task may delete that file, as with a reset to before it landed.
    for (const { id, commit } of landed) {
      assert.equal(await box.git(["show", `${commit}:${id}.txt`]), id);
    }
    assert.ok(!(await box.landedFiles()).includes(".env"));
    for (const { state, errorKind } of Object.values(tasks)) {
      assert.match(`${state} ${errorKind}`, /^(landed|waiting|failed (check|merge)_)/, stderr);
    }
  });
}
