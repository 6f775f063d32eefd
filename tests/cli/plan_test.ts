import assert from "node:assert/strict";
import { parseTeamfile } from "../../grammar/parse.ts";
import { withRoom } from "../support/limited_room.ts";
import { Sandbox } from "../support/sandbox.ts";

const roster = (text: string) => parseTeamfile(text).members.map((m) => `${m.alias}:${m.provider}`);

Deno.test("each pattern passes lint as written", async () => {
  await using box = new Sandbox();
  const names = ["solo", "pair", "review", "research"];
  for (const name of names) await box.run(["plan", "--name", name, "--pattern", name]);
  const { stdout } = await box.run(["lint", ...names.map((name) => `${name}.lmctl`)]);
  assert.match(stdout, /0 errors, 0 warnings\nok\n$/);
  assert.deepEqual(names.map((name) => roster(box.read(`${name}.lmctl`)).length), [1, 2, 3, 3]);
});

Deno.test("plan fits the team to the project and the installed CLIs", async () => {
  await using box = new Sandbox();
  box.write("package.json", '{"scripts": {"test": "vitest"}}');
  box.write("package-lock.json", "{}");
  box.program("claude", ["false"]);
  box.program("codex", ["false"]);
  const stdout = `${box.dir}/project.lmctl\n`;
  assert.deepEqual(await box.run(["plan"]), { code: 0, stdout, stderr: "" });
  const text = box.read("project.lmctl");
  const [, coder, reviewer] = parseTeamfile(text).members;
  assert.deepEqual(roster(text), ["Lead:claude", "Coder:codex", "Reviewer:claude"]);
  assert.deepEqual(coder.allow, ["npm test", "git add", "git commit"]);
  assert.deepEqual([coder.check, coder.setup], ["npm test", "npm ci"]);
  assert.equal(reviewer.access, "read");
  assert.match(text, /lmctl lint.*lmctl seed.*lmctl help teamfile/s);
  assert.match(box.read("durable-memory/index.md"), /^# /);
});

Deno.test("in the review pattern, every member that can take a task has a reviewer", async () => {
  await using box = new Sandbox();
  const reviewers = async (...flags: string[]) => {
    const { members } = parseTeamfile(box.read(await box.ok(["plan", "--force", ...flags])));
    assert.match((await box.run(["lint"])).stdout, /0 errors/);
    return members.map(({ reviewer, access }) => reviewer ?? access);
  };
  assert.deepEqual(await reviewers("--provider=claude"), ["Reviewer", "Reviewer", "read"]);
  assert.deepEqual(await reviewers("--provider=mock"), [undefined, undefined, "read"]);
  await box.git(["init", "-q"]);
  assert.deepEqual(await reviewers("--provider=mock"), ["Reviewer", "Reviewer", "read"]);
  assert.deepEqual(await reviewers("--provider=mock,mock,kimi"), [
    "Reviewer",
    "Reviewer",
    "Lead",
  ]);
  assert.deepEqual(await reviewers("--provider=mock", "--pattern=pair"), [undefined, undefined]);
});

Deno.test("with the sandbox on, plan allows nothing, and each set-up downloads what its check needs", async () => {
  await using box = new Sandbox();
  delete box.env.LMCTL_SANDBOX;
  box.program("claude", ["false"]);
  box.program("cargo", ["false"]);
  const projects: [string[], RegExp][] = [
    [["deno.json"], /^deno install$/],
    [["Cargo.toml"], /^cargo fetch$/],
    [["go.mod"], /^go mod download$/],
    [["gradlew"], /^\.\/gradlew .*--dry-run/],
    [["pom.xml"], /^mvn -B test '-Dtest=/],
    [["mix.exs"], /mix deps\.get$/],
    [["package-lock.json", "Cargo.toml", "Gemfile"], /^npm ci && cargo fetch$/],
  ];
  for (const [at, [files, setup]] of projects.entries()) {
    for (const name of files) box.write(`p${at}/${name}`, "");
    const { members, diagnostics } = parseTeamfile(box.read(await box.ok(["plan", `p${at}`])));
    assert.deepEqual([diagnostics, members[1].allow], [[], []]);
    assert.match(members[1].setup, setup);
  }
});

const VENV = "python3 -m venv .venv";
const PIP = ".venv/bin/pip install";
const IN_VENV = "PATH=$PWD/.venv/bin:$PATH";
const LOCKED_PYTEST = '[[package]]\nname = "pytest"\n';

const PYTHON_PROJECTS: [Record<string, string>, string?, string?][] = [
  [
    { "pyproject.toml": "[project.optional-dependencies]\ndocs = []\ntest = []\ndev = []" },
    `${VENV} && ${PIP} -e '.[test]' pytest`,
    `${IN_VENV} pytest`,
  ],
  [
    { "pyproject.toml": "[project]\n[dependency-groups]\ndev = []", "Makefile": "test:" },
    `${VENV} && ${PIP} 'pip>=25.1' && ${PIP} -e . --group dev pytest`,
    `${IN_VENV} make test`,
  ],
  [
    { "setup.py": "setup(extras_require={'tests': ['x']})", "requirements/test.txt": "" },
    `${VENV} && ${PIP} -r requirements/test.txt && ${PIP} -e '.[tests]' pytest`,
    `${IN_VENV} pytest`,
  ],
  [
    { "requirements.txt": "", "requirements-dev.txt": "", "tests/test_a.py": "" },
    `${VENV} && ${PIP} -r requirements-dev.txt -r requirements.txt && ${PIP} pytest`,
    `${IN_VENV} python3 -m pytest`,
  ],
  [
    { "pyproject.toml": "[project]", "tests/requirements.txt": "pytest-cov" },
    `${VENV} && ${PIP} -r tests/requirements.txt && ${PIP} -e . pytest`,
    `${IN_VENV} pytest`,
  ],
  [
    { "pyproject.toml": "[dependency-groups]\ntest = []", "uv.lock": LOCKED_PYTEST },
    "uv sync --group test",
    "uv run --no-sync pytest",
  ],
  [
    { "pyproject.toml": "[project]", "uv.lock": "" },
    "uv sync && uv pip install pytest",
    "uv run --no-sync python -m pytest",
  ],
  [
    { "pyproject.toml": "[tool.poetry.group.test]\noptional = true", "poetry.lock": LOCKED_PYTEST },
    `${VENV} && . .venv/bin/activate && poetry install --with test`,
    "test ! -d .venv || . .venv/bin/activate; poetry run pytest",
  ],
  [{ ".pytest.ini": "" }, `${VENV} && ${PIP} pytest`, `${IN_VENV} python3 -m pytest`],
  [{ "requirements.txt": "" }],
  [{ "tests/requirements.txt": "", "tests/run.py": "" }],
];

Deno.test("a Python project gets an environment for each checkout, and a check that uses it", async () => {
  await using box = new Sandbox();
  box.program("claude", ["false"]);
  for (const [at, [files, setup, check]] of PYTHON_PROJECTS.entries()) {
    for (const [name, text] of Object.entries(files)) box.write(`p${at}/${name}`, text);
    const path = await box.ok(["plan", `p${at}`]);
    const coder = parseTeamfile(box.read(path)).members[1];
    assert.deepEqual([coder.setup, coder.check], [setup, check]);
    assert.match(await box.ok(["lint", path]), /0 errors, 0 warnings/);
  }
});

Deno.test("the Python check runs the folder's own pytest, or else the user's", async () => {
  await using box = new Sandbox();
  box.write("pyproject.toml", "[project]");
  const { check } = parseTeamfile(box.read(await box.ok(["plan", "--provider=mock"]))).members[1];
  const run = async () => (await box.spawn("sh", ["-c", check]).done).stdout;
  box.writeScript(`${box.bin}/pytest`, "#!/bin/sh\necho user\n");
  assert.equal(await run(), "user\n");
  box.writeScript(".venv/bin/pytest", "#!/bin/sh\necho own\n");
  assert.equal(await run(), "own\n");
});

Deno.test("plan uses only the CLI that is installed", async () => {
  await using box = new Sandbox();
  box.program("codex", ["false"]);
  await box.run(["plan", "new", "--pattern", "pair"]);
  assert.deepEqual(roster(box.read("new/new.lmctl")), ["Lead:codex", "Coder:codex"]);
});

Deno.test("only --force replaces a teamfile, and nothing replaces the memory", async () => {
  await using box = new Sandbox();
  box.write("project.lmctl", "mine");
  box.write("durable-memory/index.md", "known");
  const { code, stderr } = await box.run(["plan"]);
  assert.deepEqual([code, box.read("project.lmctl")], [1, "mine"]);
  assert.match(stderr, /already exists.*--force/s);
  await box.run(["plan", "--force", "--provider", "Mock,codex"]);
  assert.deepEqual(roster(box.read("project.lmctl")), [
    "Lead:mock",
    "Coder:codex",
    "Reviewer:mock",
  ]);
  assert.equal(box.read("durable-memory/index.md"), "known");
});

Deno.test("a mistyped pattern or provider writes nothing", async () => {
  await using box = new Sandbox();
  assert.match((await box.run(["plan", "--pattern", "reveiw"])).stderr, /mean "review"/);
  assert.match((await box.run(["plan", "--provider", "cladue"])).stderr, /mean "claude"/);
  assert.deepEqual([...Deno.readDirSync(box.dir)], []);
});

Deno.test("plan takes a teamfile's name for the file, and --force keeps its mode", async () => {
  await using box = new Sandbox();
  const path = box.path("sub/team.lmctl");
  assert.equal(await box.ok(["plan", "sub/team.lmctl", "--provider=mock"]), path);
  Deno.chmodSync(path, 0o600);
  await box.ok(["plan", "sub/team.lmctl", "--provider=mock", "--pattern=solo", "--force"]);
  assert.deepEqual(roster(box.read(path)), ["Lead:mock"]);
  assert.equal(Deno.statSync(path).mode! & 0o777, 0o600);
});

Deno.test("a plan that can't be written leaves no half of a teamfile", async () => {
  await using box = new Sandbox();
  const { stderr } = await withRoom(box, 0, ["plan", "--provider", "mock"]);
  assert.ok(stderr.includes(`Cannot write ${box.path("project.lmctl")}`), stderr);
  assert.deepEqual([...Deno.readDirSync(box.dir)], []);
});

Deno.test("the manual that a plan points to fits 80 columns, and its example passes lint", async () => {
  await using box = new Sandbox();
  const lines = (await box.ok(["help", "teamfile"])).split("\n");
  assert.deepEqual(lines.filter((line) => line.length > 80), []);
  const example = lines.filter((line) => /^ {2}_(MEMBER|DEFAULTS)_/.test(line)).map((line) =>
    line.trim()
  );
  box.write("t.lmctl", example.join("\n"));
  assert.match(await box.ok(["lint"]), /0 errors, 0 warnings/);
});

Deno.test("on a terminal, plan leads to tasks, and to seed only for a team with no coder", async () => {
  await using box = new Sandbox();
  box.link("script");
  const shown = async (flags: string) => {
    const line = `lmctl plan --provider mock ${flags}`;
    const args = Deno.build.os === "darwin"
      ? ["-q", "/dev/null", "sh", "-c", line]
      : ["-qec", line, "/dev/null"];
    const env = { TERM: "xterm", SHELL: `${box.bin}/sh`, NO_COLOR: "1" };
    const { stdout } = await box.spawn(`${box.bin}/script`, args, { env, keepStdin: true }).done;
    return stdout.replace(/\s+/g, " ");
  };
  const coding = await shown("--name a");
  assert.match(coding, /`lmctl check --team a\.lmctl`.*`lmctl task add`.*`lmctl task run`/);
  assert.doesNotMatch(coding, /seed/);
  assert.match(await shown("--name b --pattern research"), /`lmctl seed b\.lmctl`/);
});
