import assert from "node:assert/strict";
import { join } from "node:path";
import { inputsOfInstall } from "../../team/gate/runner/installs.ts";
import { isRunning } from "../support/processes.ts";
import { until } from "../support/sandbox.ts";
import { Driver } from "./driver.ts";

/** A project whose `npm` counts its runs, and links its one package from a store as pnpm does. */
async function project(files = {}) {
  const box = await Driver.with({
    ".gitignore": "node_modules\n.env\n",
    "package.json": "{}",
    "src/a.txt": "a\n",
    "src/b.txt": "b\n",
    ...files,
  });
  box.write(join(box.home, "store.js"), "original\n");
  box.writeScript(
    join(box.bin, "npm"),
    `#!/bin/sh\necho run >> ~/setups
    mkdir node_modules node_modules/dep && ln ~/store.js node_modules/dep/index.js`,
  );
  return box;
}

Deno.test("a job sees the commit, the copied files and set-up's, in a repository of its own", async () => {
  await using box = await project({ ".worktreeinclude": ".env\n" });
  await box.git(["tag", "v1"]);
  const { commit } = await box.candidate({ "src/a.txt": "new\n" });
  box.write(".env", "API_KEY=made-up-key-123456\n");
  box.write("src/local.ini", "copied\n");
  box.write("src/stray.txt", "");
  box.write("src/b.txt", "uncommitted\n");
  const pool = box.pool({ folder: "src", setup: "npm ci", copy: ["local.ini"] });
  const { output, log } = await pool.run("ls; cat *.txt ../.env node_modules/dep/*", commit);
  const files = "a.txt\nb.txt\nlocal.ini\nnode_modules";
  assert.equal(output, `${files}\nnew\nb\nAPI_KEY=[API_KEY]\noriginal`);
  assert.equal(box.read(log), `${output}\n`);
  const asked = "git rev-parse HEAD; git describe --tags --abbrev=0; git status -s -uno; git fsck";
  assert.equal(await pool.ok(`${asked} --no-dangling`, commit), `${commit}\nv1`);
  await pool.close();
  assert.deepEqual(box.checkouts(), []);
});

Deno.test("jobs in turn share a checkout, and jobs at once don't", async () => {
  await using box = await project();
  const pool = box.pool({ setup: "npm ci" });
  assert.equal(await pool.ok("pwd"), await pool.ok("pwd"));
  const meet = (own, other) =>
    pool.ok(`touch ~/${own}; until [ -e ~/${other} ]; do sleep 0.02; done; pwd`);
  assert.notEqual(...await Promise.all([meet("a", "b"), meet("b", "a")]));
  await Promise.all([meet("c", "d"), meet("d", "c")]);
  assert.deepEqual([box.checkouts().length, box.count("setups")], [2, 2]);
});

Deno.test("an install runs again only for new dependencies, and any other set-up for each commit", async () => {
  await using box = await project();
  const [installs, builds] = [
    "npm ci",
    "test ! -e built && cat src/a.txt > built && echo >> ~/builds",
  ]
    .map((setup) => box.pool({ setup }));
  const counts = [];
  const build = JSON.stringify({ scripts: { postinstall: "tsc" } });
  const changes = [{}, {}, { "src/a.txt": "2" }, { "package-lock.json": "{}" }, { ".npmrc": "" }];
  for (const change of [...changes, { "package.json": build }, { "src/a.txt": "3" }]) {
    await box.change(change);
    await installs.ok("test -f node_modules/dep/index.js");
    assert.equal(await builds.ok("cat built"), box.read("src/a.txt").trim());
    counts.push([box.count("setups"), box.count("builds")].join());
  }
  assert.deepEqual(counts, ["1,1", "1,1", "1,2", "2,3", "3,4", "4,5", "5,6"]);
});

Deno.test("only set-ups that can't build or copy the code count as installs", async () => {
  await using box = await Driver.with();
  const scripts = (scripts) => ({ "package.json": JSON.stringify({ scripts }) });
  const venv = "python3 -m venv .venv && .venv/bin/pip install";
  const cases = [
    [true, "npm ci", scripts({ prepare: "husky", build: "tsc" })],
    [true, "CI=1 pnpm install --frozen-lockfile >/dev/null 2>&1 && cd web && yarn"],
    [true, "npm ci --ignore-scripts", scripts({ postinstall: "tsc" })],
    [true, "uv sync --extra dev && cargo fetch --locked; go mod download"],
    [true, `${venv} -q -e '.[dev]' pytest 'ruff>=0.4'`],
    [true, `${venv} -r deps/dev.txt`, {
      "deps/dev.txt": "-r all.txt # a/b",
      "deps/all.txt": "-e .",
    }],
    [false, "npm ci", scripts({ prepare: "husky && tsc" })],
    [false, "npm ci", { "lib/package.json": '{"scripts":{"postinstall":"make"}}' }],
    [false, "npm ci", { "binding.gyp": "" }],
    [false, "yarn", { "package.json": '{"dependencies":{"a":"file:a"}}' }],
    [false, "npm ci && npm run build"],
    [false, "npm install ./lib"],
    [false, "yarn build"],
    [false, "npm ci || make"],
    [false, "./install.sh"],
    [false, `${venv} .`],
    [false, `${venv} pytest '.[dev]'`],
    [false, `${venv} -r deps.txt`, { "deps.txt": "pytest\n./lib\n" }],
    [false, `${venv} -e .`, { "setup.py": "setup(ext_modules=[])" }],
    [false, "uv sync --no-editable"],
    [false, "uv sync", { "pyproject.toml": 'build-backend = "maturin"' }],
    [false, "uv sync", { "pyproject.toml": 'lib = { path = "lib" }' }],
  ];
  for (const [expected, setup, files = {}] of cases) {
    for (const [name, text] of Object.entries(files)) box.write(name, text);
    const isInput = inputsOfInstall(setup, "", { top: box.dir, paths: Object.keys(files) });
    assert.equal(isInput !== undefined, expected, `${setup} with ${JSON.stringify(files)}`);
    if (setup.endsWith("dev.txt")) assert.ok(isInput({ path: "deps/all.txt", status: "M" }));
  }
});

Deno.test("nothing that a job leaves reaches the next, or the user's repository", async () => {
  await using box = await project({ "run.sh": "#!/bin/sh\n" });
  box.link("find");
  box.link("sort");
  box.write(".env", "A=1\n");
  const pool = box.pool({ setup: "npm ci", copy: [".env"] });
  const look = `find .. -path '*/.git/*' -prune -o -printf '%p %m\\n' | sort; ls .git/hooks
    cat src/* .env node_modules/dep/*; git config --local -l; git for-each-ref; git status -s`;
  const users = () => box.spawn("/bin/sh", ["-c", "cat .git/config; ls -R .git"]).done;
  const [clean, usersBefore] = [await pool.ok(look), await users()];
  const patch = (file) => `cp -p ${file} ~/was; echo ORIGINAL > ${file}; touch -r ~/was ${file}`;
  const leftovers = {
    "echo x > src/a.txt; rm src/b.txt; chmod -x run.sh; echo B=2 > .env": 0,
    "git update-index --assume-unchanged src/a.txt; echo x > src/a.txt": 0,
    "mkdir -p ro/in node_modules/dep/__pycache__; touch ro/in/x; chmod 0 ro/in; chmod 555 ro src":
      0,
    "git init -q nested; git init -q src; mkdir ../node_modules": 0,
    "rm -r src; ln -s ~ src": 0,
    "touch \"src/$(printf 'a\\377')\"": 0,
    "git config a.b c; touch .git/hooks/pre-commit; git tag t; echo x > .env; git stash -qa -- .env":
      0,
    "rm -rf .git": 0,
    "mkdir node_modules/new; touch CACHEDIR.TAG src/CACHEDIR.TAG node_modules/new/CACHEDIR.TAG": 0,
    "mkdir .venv; touch .venv/CACHEDIR.TAG .venv/pyvenv.cfg": 0,
    [`touch node_modules/CACHEDIR.TAG; ${patch("node_modules/dep/index.js")}`]: 1,
    "rm node_modules/dep/index.js": 1,
    'rm -rf "$PWD"; ln -s ~ "$PWD"': 1,
  };
  for (const [command, setUps] of Object.entries(leftovers)) {
    const before = box.count("setups");
    await pool.ok(command);
    assert.equal(await pool.ok(look), clean, command);
    assert.equal(box.count("setups") - before, setUps, command);
  }
  assert.deepEqual(await users(), usersBefore);
  assert.equal(box.read(join(box.home, "store.js")), "original\n");
  assert.equal(box.checkouts().length, 1);
});

Deno.test("build caches stay, but set-up's output is guarded even if it has their tag", async () => {
  await using box = await project();
  const pool = box.pool({
    setup: "npm ci && mkdir out && touch out/CACHEDIR.TAG && echo 1 > out/x",
  });
  await pool.ok(
    "mkdir target node_modules/.cache; touch target/CACHEDIR.TAG node_modules/.cache/c",
  );
  await pool.ok("echo 2 > out/x");
  const look = "cat out/x; ls target; ls node_modules/.cache";
  assert.equal(await pool.ok(look), "1\nCACHEDIR.TAG\nc");
  await box.change({ "src/a.txt": "2" });
  assert.equal(await pool.ok(look), "1\nCACHEDIR.TAG\nc");
  await box.change({ "target/tracked": "" });
  assert.equal(await pool.ok("ls target"), "tracked");
});

Deno.test("only the files that change are written, so incremental builds stay right", async () => {
  await using box = await project({ "gone/c.txt": "c\n" });
  const pool = box.pool();
  const dir = await pool.ok("pwd");
  const times = () => ["a", "b"].map((name) => +Deno.statSync(`${dir}/src/${name}.txt`).mtime);
  const [a, b] = times();
  await box.change({ "src/a.txt": "A\n", "gone": null });
  await pool.ok("test ! -e gone");
  assert.ok(times()[0] > a);
  assert.equal(times()[1], b);
  await box.change({ ".gitattributes": "*.txt eol=crlf\n" });
  await pool.ok("true");
  assert.equal(box.read(`${dir}/src/b.txt`), "b\r\n");
});

Deno.test("a set-up that fails is the job's result, and the next job is set up anew", async () => {
  await using box = await project();
  const setup = "mkdir made && grep a src/a.txt | cat";
  const pool = box.pool({ setup });
  const { commit } = await box.candidate({ "src/a.txt": null });
  const failed = await pool.run("touch ~/ran", commit);
  assert.deepEqual([failed.exitCode, failed.failedSetup], [2, setup]);
  assert.match(box.read(failed.log), /No such file/);
  assert.ok(!box.exists(join(box.home, "ran")));
  await pool.ok("true");
  const late = await pool.call("run", { commit: "HEAD", command: "sleep 600", timeoutMs: 50 });
  assert.deepEqual([late.exitCode, late.timedOut], [124, true]);
});

Deno.test("a daemon ends with its job, and a killed lmctl's checkouts go with their processes", async () => {
  await using box = await project();
  const [killed, alive] = [box.pool(), box.pool()];
  assert.ok(!isRunning(Number(await alive.ok("sleep 600 >/dev/null 2>&1 & echo $!"))));
  const own = box.checkouts();
  const cutOff = assert.rejects(killed.run("echo $$ > ~/pid; exec sleep 600"));
  await until("the job runs", () => box.count("pid"));
  await killed.process.end("SIGKILL");
  await cutOff;
  const pid = Number(box.read(join(box.home, "pid")));
  assert.ok(isRunning(pid));
  const next = box.pool();
  await next.ok("true");
  await next.close();
  assert.deepEqual([isRunning(pid), box.checkouts()], [false, own]);
});

Deno.test("a submodule is filled, follows the commit, and is cleaned too", async () => {
  await using box = await project();
  const first = await box.addSubmodule();
  const pool = box.pool();
  assert.equal(await pool.ok("git status -s; cat lib/*; echo x > lib/lib.txt; touch lib/new"), "2");
  assert.equal(await pool.ok("git status -s; ls lib; cat lib/*"), "lib.txt\n2");
  assert.equal(await pool.ok("git status -s; cat lib/*", first), "1");
  await pool.ok("test ! -e lib", `${first}~`);
});

Deno.test("a filter that is a script in the tree runs as the user has it, never as a candidate does", async () => {
  await using box = await project({ "filter.sh": "sed s/pointer/content/\n" });
  await box.change({ ".gitattributes": "x.bin filter=big\n" });
  const { commit } = await box.candidate({
    "filter.sh": "echo >>~/escapes; cat\n",
    "x.bin": "pointer\n",
  });
  await box.git(["config", "filter.big.smudge", "sh filter.sh"]);
  const output = await box.pool().ok("cat x.bin", commit);
  assert.deepEqual([output, box.count("escapes")], ["content", 0]);
});

Deno.test("SHA-256, shallow, partial, sparse and filtered repositories are checked out", async () => {
  await using box = await Driver.with({ "in/a": "a\n", "out/b": "b\n" }, [
    "--object-format=sha256",
  ]);
  await box.change({ "in/a": "A\n" });
  await box.git(["config", "uploadpack.allowFilter", "true"]);
  const look = "git status -s; git log --format=%s; cat */*";
  for (
    const [flag, expected] of [["--depth=1", "Commit\nA\nb"], [
      "--filter=blob:none",
      "Commit\nCommit\nA\nb",
    ]]
  ) {
    const checkout = join(box.root, flag.slice(2, 7));
    await box.git(["clone", "-q", "--no-checkout", flag, `file://${box.dir}`, checkout]);
    assert.equal(await box.pool({ checkout }).ok(look), expected);
  }
  const { commit } = await box.candidate({ "new/c": "c\n" });
  await box.git(["sparse-checkout", "set", "in"]);
  const sparse = box.pool();
  assert.equal(await sparse.ok("git status -s; cat */*", commit), "A\nc");
  assert.equal(await sparse.ok("git status -s; cat */*"), "A");
  await box.git(["sparse-checkout", "disable"]);
  await box.git(["config", "filter.big.clean", "sed s/content/pointer/"]);
  await box.git(["config", "filter.big.smudge", "sed s/pointer/content/"]);
  await box.change({ ".gitattributes": "*.bin filter=big\n", "x.bin": "content\n" });
  assert.equal(
    await box.pool().ok("git status -s; cat x.bin; git show :x.bin"),
    "content\npointer",
  );
});

Deno.test("a commit can't send a copied file elsewhere, or move the check, with a link", async () => {
  await using box = await project();
  Deno.symlinkSync(box.home, box.path("config"));
  const { commit } = await box.candidate({});
  box.write("config/.env", "A=1\n");
  await box.pool({ copy: ["config/.env"] }).ok("test ! -e ~/.env", commit);
  const moved = await box.pool({ folder: "config" }).run("true", commit);
  assert.deepEqual([moved.exitCode, /config is no folder/.test(moved.output)], [1, true]);
});
