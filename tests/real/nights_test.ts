/** Three nights and their mornings, in a project whose commits must pass commitlint. */
import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { claude } from "./support/clis/claude.ts";
import { codex } from "./support/clis/codex.ts";
import { installClis } from "./support/install.ts";
import { runInProject } from "./support/packages.ts";
import { AS_TESTED, type Package } from "./support/recipe.ts";
import { RealTeam } from "./support/team.ts";

const BRANCH = "lmctl/team/landed";
/** Nothing is fetched from it. It only shows whose issues the tasks are. */
const ORIGIN = "https://git.example/acme/shop";
const COMMITLINT: Package = {
  name: "commitlint",
  package: "@commitlint/cli",
  version: "20.5.3",
  pins: { "@commitlint/config-conventional": "20.5.3", "husky": "9.1.7" },
  npmFlags: [AS_TESTED],
};

Deno.test("work is dropped, revised and squashed between nights, and commitlint accepts all of it", async () => {
  await using team = await shop();
  const { model } = team;
  const subjects = async () =>
    (await team.git(["log", "--format=%s", `main..${BRANCH}`])).split("\n").sort();
  const lint = () => runInProject(team, `commitlint --strict --from main --to ${BRANCH}`);
  const page = (n: number, text = `page ${n}`) => `echo '${text}' > pages/${n}.md`;
  const says = (n: number) => ({ reply: `All done!\n\nCOMMIT: docs: add page ${n}\n\nFixes #99` });
  const item = (n: number, ...steps) => ({
    number: n,
    url: `${ORIGIN}/issues/${n}`,
    id: `t${n}`,
    title: `Add page ${n}`,
    for: n % 4 === 1 ? "Claude" : "Codex",
    body: model.script(...steps.length > 0 ? steps : [{ shell: page(n) }, says(n)]),
  });
  const add = (...items) =>
    team.ok(["task", "add", "--from", "-"], { stdin: JSON.stringify(items) });

  // commitlint quotes a message that it refuses, and so hands the agent the cue for its answer.
  await add(
    item(1, { shell: `${page(1)} && git add -A && git commit -qm 'docs: add page 1'` }),
    item(2, { shell: page(2) }, { reply: `COMMIT: Added it. ${model.script(says(2))}` }),
    ...[3, 4, 5, 6, 7, 8, 9, 10].map((n) => item(n)),
  );
  await team.ok(["task", "run", "--check", "sh check.sh", "--budget", "50"]);
  const pages = (...numbers: number[]) => numbers.map((n) => `docs: add page ${n}`).sort();
  assert.deepEqual(await subjects(), pages(1, 2, 3, 4, 5, 6, 7, 8, 9, 10));
  assert.match(JSON.stringify(model.requests.map(({ messages }) => messages)), /type-empty/);

  const paid = model.requests.length;
  await team.ok(["task", "drop", "t3"]);
  assert.equal(model.requests.length, paid, "dropping a task costs no turn");
  const revision = model.script({ shell: page(5, "page five") }, { reply: "Spelt out." });
  await team.ok(["task", "retry", "t5", `Spell the number out ${revision}`]);
  const second = await team.run(["task", "run"]);
  assert.equal(second.code, 0, second.stdout + second.stderr);
  assert.match(second.stderr, /kept from the last run: --check 'sh check.sh' --budget 50/);
  assert.deepEqual(await subjects(), pages(1, 2, 4, 5, 6, 7, 8, 9, 10));
  assert.equal(await team.git(["show", `${BRANCH}:pages/5.md`]), "page five");
  const log = await team.git(["log", "--format=%B", `main..${BRANCH}`]);
  assert.deepEqual(
    log.match(/^(clos|fix)\w* #\d+/gim).sort(),
    [1, 2, 4, 5, 6, 7, 8, 9, 10].map((n) => `Closes #${n}`).sort(),
  );
  await lint();

  await runInProject(team, `git merge -q --squash ${BRANCH} && git commit -qm 'docs: add pages'`);
  await runInProject(team, "rm pages/7.md && git commit -qam 'docs: remove page 7'");
  await add(item(12), item(13));
  await team.ok(["task", "run"]);
  assert.deepEqual(await subjects(), pages(12, 13));
  assert.equal(
    await team.git(["diff", "--name-only", "main", BRANCH]),
    "pages/12.md\npages/13.md",
  );
  await lint();
  const { tasks } = await team.json(["task", "list"]);
  assert.deepEqual(
    tasks.filter(({ taken }) => !taken).map(({ id, state }) => `${id} ${state}`),
    ["t3 dropped", "t12 landed", "t13 landed"],
  );
});

/** A project whose `commit-msg` hook, which husky installs, holds commits to the conventional rules. */
async function shop(): Promise<RealTeam> {
  const team = await RealTeam.create([claude, codex], [
    "alias=Lead provider=claude access=read",
    `alias=Claude provider=claude model=${claude.model} setup=husky`,
    `alias=Codex provider=codex model=${codex.model} setup=husky`,
  ]);
  const [bin] = await installClis([COMMITLINT]);
  team.env.PATH += `:${bin}`;
  team.link("basename");
  const rules = join(dirname(bin), "@commitlint/config-conventional/lib/index.js");
  team.write(".commitlintrc.json", JSON.stringify({ extends: [rules] }));
  team.write(".husky/commit-msg", 'commitlint --edit "$1"\n');
  team.write("check.sh", "! grep -r TODO pages\n");
  team.write("pages/index.md", "# Pages\n");
  await team.initGit();
  await team.git(["remote", "add", "origin", ORIGIN]);
  await runInProject(team, "husky && git add -A && git commit -qm 'chore: open the shop'");
  return team;
}
