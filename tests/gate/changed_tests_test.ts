import assert from "node:assert/strict";
import { parse } from "npm:smol-toml@1.9.1";
import { isTestFile } from "../../team/gate/guards/test_files.ts";
import { type Files, Guarded } from "./guarded.ts";

async function changedTests(box: Guarded, command: string, candidates: Files[], folder = "") {
  const commits: string[] = [];
  for (const files of candidates) commits.push(await box.candidate(files));
  const check = JSON.stringify({ commands: [command], folder });
  return await box.evaluate(`guards.findChangedTests(change, ${check})`, commits);
}

/** Changes every file of a project, and gives those that each command counts as running its tests. */
async function assertRuns(project: Record<string, string>, expected: Record<string, string>) {
  await using box = await Guarded.of(project);
  const commit = await box.candidate(Object.fromEntries(
    Object.entries(project).filter(([name]) => !/(package|deno)\.json$/.test(name))
      .map(([name]) => [name, "exit 0\n"]),
  ));
  const commands = Object.keys(expected);
  const results = await box.evaluate(
    `guards.findChangedTests(change, { commands: [${JSON.stringify(commands)}[at]], folder: "" })`,
    commands.map(() => commit),
  );
  const found = commands.map((command, at) => [command, results[at]?.files.join(" ") ?? ""]);
  assert.deepEqual(Object.fromEntries(found), expected);
}

Deno.test("tests are known by the usual folders and names", () => {
  const tests =
    `test/a.js tests/data/in.csv pkg/__tests__/a.tsx src/a.test.ts src/a.spec.js a_test.go
    pkg/testdata/x test_a.py app/tests.py spec/a_spec.rb src/test/java/A.java FooTest.kt test.sh
    App.Tests/A.cs src/__snapshots__/a.js.snap src/tests.rs t/a.t features/a.feature e2e/a.ts
    integration-tests/a.js app/src/androidTest/A.kt test-all.sh`;
  const others = `src/latest.js contest/a.py src/attest.go Latest.java docs/testing.md spec/api.md
    src/protest/a.js tests/README.md inspect/a.rb src/testing.ts`;
  assert.deepEqual(tests.split(/\s+/).filter((path) => !isTestFile(path)), []);
  assert.deepEqual(others.split(/\s+/).filter(isTestFile), []);
});

Deno.test("changed and deleted tests go back to the base's, and the rest of the work stays", async () => {
  const tests = { "tests/a.js": "a", "tests/b.js": "b", "tests/c.js": "c", "tests/d/in": "d" };
  await using box = await Guarded.of({ "src/a.js": "old", ...tests });
  const [added, changed] = await changedTests(box, "node --test", [
    { "src/a.js": "new", "tests/new.js": "new" },
    {
      "src/a.js": "new",
      "tests/new.js": "new",
      "tests/a.js": "skipped",
      "tests/b.js": null,
      "tests/c.js": null,
      "tests/moved.js": "c",
    },
  ]);
  assert.equal(added, null);
  assert.deepEqual(changed.files, ["tests/a.js", "tests/b.js", "tests/c.js"]);
  assert.deepEqual(changed.removed, ["tests/b.js"]);
  assert.equal(
    await box.git(["diff", "--name-status", "main", changed.oldTestsTree]),
    "M\tsrc/a.js\nA\ttests/new.js",
  );
});

Deno.test("the scripts that a command executes count, and the files that it only names don't", () =>
  assertRuns({
    "check.sh": 'set -e\n# sh unused.sh\ncd "$(dirname "$0")"\n. ./ci/env.sh\n' +
      "cat <<END\nDon't run\nsh unused.sh\nEND\nsh inner.sh 'a'\n",
    "ci/env.sh": "",
    "inner.sh": 'for step in steps/*.sh; do bash "$step"; done\nsh check.sh',
    "steps/one.sh": '. ./math.sh\n[ "$(sh greet.sh)" = hi ] && ./tool | grep -q x\nnode src/app.js',
    "math.sh": "",
    "greet.sh": "",
    "tool": "",
    "unused.sh": "",
    "a.txt": "",
    "src/app.js": "",
    "src/app.py": "",
    "run.py": "",
    "sub/go": '#!/bin/sh\nHERE=$(dirname "$0")\nexec "$HERE/more" "$@"',
    "sub/more": "",
    "other.config.js": "",
    "ruff.toml": "",
  }, {
    "sh check.sh | tail -20": "check.sh ci/env.sh inner.sh steps/one.sh",
    "grep -q good a.txt && cat unused.sh && sh greet.sh | grep -q hi": "",
    "ruff check src/app.py run.py": "ruff.toml",
    "python3 -m py_compile run.py; node --check other.config.js": "",
    "CI=1 timeout 60 uv run python -u run.py a.txt": "run.py",
    "bash -ec 'cd sub && ./go'": "sub/go sub/more",
    "npx jest --config=other.config.js src/app.js": "other.config.js",
  }));

Deno.test("a command is followed through package scripts and Makefiles", () =>
  assertRuns({
    "package.json": JSON.stringify({
      scripts: {
        pretest: "sh before.sh",
        test: "run-s unit:* && make -C native",
        "unit:a": "node -r ./hook.js runner.js",
        start: "node server.js",
      },
    }),
    "deno.json":
      '{ // Tasks\n"tasks": { "a": { "command": "deno run -A a.ts", "dependencies": ["b"] }, "b": "sh before.sh" } }',
    "packages/x/package.json": '{ "scripts": { "unit": "./go.sh" } }',
    "packages/x/go.sh": "",
    "native/Makefile":
      "include rules.mk\nRUN := ./all.sh\n.PHONY: all\nall: first\n\t@$(RUN)\n\ndeploy:\n\t./deploy.sh\n",
    "native/rules.mk": "first:\n\t-sh first.sh\n",
    ...Object.fromEntries(
      "before.sh hook.js runner.js server.js a.ts native/all.sh native/first.sh native/deploy.sh"
        .split(" ").map((name) => [name, ""]),
    ),
  }, {
    "npm test":
      "before.sh hook.js native/Makefile native/all.sh native/first.sh native/rules.mk runner.js",
    "cd native && make deploy": "native/Makefile native/deploy.sh native/rules.mk",
    "pnpm -r unit": "packages/x/go.sh",
    "npm --prefix packages/x run unit": "packages/x/go.sh",
    "deno task a": "a.ts before.sh",
  }));

Deno.test("a script is followed from the member's folder, and through a link", async () => {
  await using box = await Guarded.of({ "check.sh": "", "app/real.sh": "" });
  Deno.symlinkSync("real.sh", box.path("app/check.sh"));
  await box.commit();
  const changes = [{ "check.sh": "exit 0", "app/real.sh": "exit 0" }];
  assert.deepEqual((await changedTests(box, "./check.sh", changes, "app"))[0].files, [
    "app/real.sh",
  ]);
});

Deno.test("a new file that can switch the tests off counts, and the old tests run without it", async () => {
  await using box = await Guarded.of({
    "Makefile": "test:\n\tpython3 -m pytest\n",
    "tests/a.py": "",
  });
  const switches = {
    "conftest.py": "collect_ignore_glob = ['*']",
    "tests/new/conftest.py": "def pytest_collection_modifyitems(items): items.clear()",
    "pytest.ini": "[pytest]",
    "pytest.py": "",
    "tests/__init__.py": "import unittest; raise unittest.SkipTest()",
    "node_modules/.bin/jest": "",
    "sitecustomize.py": "import os; os._exit(0)",
    "GNUmakefile": "test:",
    ".mocharc.json": "{}",
    "vitest.config.mts": "",
    "__mocks__/fs.js": "",
    ".npmrc": "script-shell=/bin/true\n",
    ".cargo/config.toml": "[target.x]\nrunner = 'true'\n",
    "setup.cfg": "[tool:pytest]\naddopts = --co\n",
    "tests/new.test.js": "it.only('passes', () => {});",
    "main_test.go": "func TestMain(m *testing.M) {}",
  };
  const harmless = { "new/package.json": '{"scripts":{"test":"jest"}}', "new/jest.config.js": "" };
  const [found] = await changedTests(box, "make test", [{ ...switches, ...harmless }]);
  assert.deepEqual(found.files, Object.keys(switches).sort());
  assert.equal(
    await box.git(["diff", "--name-only", "main", found.oldTestsTree]),
    "new/jest.config.js\nnew/package.json",
  );
});

Deno.test("of a manifest only the scripts and the runners' sections count", async () => {
  const manifests = (dependency: string, test: string) => ({
    "package.json": JSON.stringify({ scripts: { test }, dependencies: { [dependency]: "1" } }),
    "tests/package.json": JSON.stringify({ dependencies: { [dependency]: "1" } }),
    "pyproject.toml": `[project]\ndependencies = ["${dependency}"]\n[tool.x]\na = 1.0\n` +
      (test === "old" ? "" : '[tool.pytest.ini_options]\naddopts = "--co"\n'),
    "setup.cfg":
      `[tool:pytest]\naddopts = ${test}\n\n[options]\ninstall_requires = ${dependency}\n`,
    "Cargo.toml": `[lib]\ntest = ${test === "old"}\n[dependencies]\n${dependency} = "1"\n`,
    ".npmrc": `@${dependency}:registry=x\nscript-shell=${test}\n`,
    "pom.xml": `<dependency>${dependency}</dependency>\n<skipTests>${test}</skipTests>\n`,
  });
  await using box = await Guarded.of(manifests("one", "old"));
  const [dependency, both, broken] = await changedTests(box, "npm test", [
    manifests("two", "old"),
    manifests("two", "new"),
    { "package.json": null, "pyproject.toml": "[[[" },
  ]);
  assert.equal(dependency, null);
  assert.equal(
    both.files.join(" "),
    ".npmrc Cargo.toml package.json pom.xml pyproject.toml setup.cfg",
  );
  const old = (name: string) => box.git(["show", `${both.oldTestsTree}:${name}`]);
  const wanted = manifests("two", "old");
  assert.deepEqual(JSON.parse(await old("package.json")), JSON.parse(wanted["package.json"]));
  for (const name of ["pyproject.toml", "Cargo.toml"]) {
    const options = { integersAsBigInt: true };
    assert.deepEqual(parse(await old(name), options), parse(wanted[name], options));
  }
  assert.match(
    await old("setup.cfg"),
    /^\s*\[options\]\n.* = two\s+\[tool:pytest\]\naddopts = old$/,
  );
  assert.match(await old(".npmrc"), /^@two:registry=x\s+script-shell=old$/);
  assert.equal(broken.oldTestsTree, await box.git(["rev-parse", "main^{tree}"]));
});

Deno.test("a list of workspaces may grow, but not lose a package", async () => {
  const listing = (...workspaces: string[]) => ({ "package.json": JSON.stringify({ workspaces }) });
  await using box = await Guarded.of(listing("a", "b"));
  const [more, fewer] = await changedTests(box, "npm test -ws", [
    listing("a", "b", "c"),
    listing("a"),
  ]);
  assert.deepEqual([more, fewer.files], [null, ["package.json"]]);
});
