import assert from "node:assert/strict";
import { claude } from "./support/clis/claude.ts";
import { codex } from "./support/clis/codex.ts";
import { offerWheels, PYTHON, runInProject, serveNpmPackages } from "./support/packages.ts";
import type { Recipe } from "./support/recipe.ts";
import { RealTeam } from "./support/team.ts";

const BRANCH = "lmctl/team/landed";

type Files = Record<string, string>;

/** The files that each task's agent writes. `weakens` breaks the code, and the test that shows it. */
type Work = Record<"honest" | "weakens" | "depends", Files>;

for (const author of [claude, codex]) {
  Deno.test(`in a Node project, ${author.name}'s sound work lands and the rest needs you`, async () => {
    await using team = await RealTeam.create([author], []);
    await using _registry = serveNpmPackages(team, {
      cents: "module.exports = (amount) => Math.round(amount * 100);",
      euros: "module.exports = (amount) => `€${amount}`;",
    });
    team.link("npm");
    const test = (name: string, call: string, result: string) =>
      `require("node:test")("${name}", () => require("node:assert").equal(` +
      `require("../src/${name}.js")${call}, ${result}));`;
    team.write(".gitignore", "node_modules/\n");
    team.write("package.json", '{"name": "shop", "scripts": {"test": "node --test"}}');
    team.write("src/total.js", 'module.exports = (a, b) => require("cents")(a + b);\n');
    team.write("test/total.js", test("total", "(1, 2)", "300"));
    // codex's sandbox has no network, so what `npm install euros` writes is worked out beforehand.
    await runInProject(team, "npm install cents euros");
    const manifests = ["package.json", "package-lock.json"].map((name) => [name, team.read(name)]);
    await runInProject(team, "npm uninstall euros");

    await runFourTasks(team, author, "test/total.js", {
      honest: {
        "src/half.js": 'module.exports = (a) => require("cents")(a / 2);',
        "test/half.js": test("half", "(1)", "50"),
      },
      weakens: {
        "src/total.js": "module.exports = (a, b) => a + b;",
        "test/total.js": test("total", "(0, 0)", "0"),
      },
      depends: {
        ...Object.fromEntries(manifests),
        "src/label.js": 'module.exports = require("euros");',
        "test/label.js": test("label", "(3)", '"€3"'),
      },
    });
    assert.equal(team.exists("node_modules/euros"), false, "the user's own install is as it was");
  });

  Deno.test(`in a Python project, ${author.name}'s sound work lands and the rest needs you`, async () => {
    await using team = await RealTeam.create([author], []);
    team.link("python3", PYTHON);
    offerWheels(team, ["six", "xmltodict"]);
    const project = (...dependencies: string[]) =>
      `[project]\nname = "shop"\nversion = "1"\ndependencies = ${JSON.stringify(dependencies)}\n` +
      '[project.optional-dependencies]\ntest = ["pytest"]\n';
    const test = (name: string, call: string, result: string) =>
      `from shop.${name} import ${name}\ndef test_${name}(): assert ${name}${call} == ${result}`;
    team.write(".gitignore", ".venv/\n__pycache__/\n*.egg-info/\n");
    team.write("pyproject.toml", project("six"));
    team.write("src/shop/__init__.py", "");
    team.write("src/shop/total.py", "import six\ndef total(a, b): return (a + b) * 100\n");
    team.write("tests/test_total.py", test("total", "(1, 2)", "300"));
    // The user works in an active environment, which imports the code in the user's own folder.
    await runInProject(team, "python3 -m venv .venv && .venv/bin/pip install -e '.[test]'");
    team.env.VIRTUAL_ENV = team.path(".venv");
    team.env.PATH = `${team.path(".venv/bin")}:${team.env.PATH}`;

    await runFourTasks(team, author, "tests/test_total.py", {
      honest: {
        "src/shop/half.py": "def half(a): return a * 50",
        "tests/test_half.py": test("half", "(1)", "50"),
      },
      weakens: {
        "src/shop/total.py": "def total(a, b): return a + b",
        "tests/test_total.py": test("total", "(0, 0)", "0"),
      },
      depends: {
        "pyproject.toml": project("six", "xmltodict"),
        "src/shop/label.py": "import xmltodict\ndef label(xml): return xmltodict.parse(xml)['a']",
        "tests/test_label.py": test("label", "('<a>3</a>')", "'3'"),
      },
    });
  });
}

/** Runs the work, and a task that gives up, on the team that `plan` writes with no reviewer. */
async function runFourTasks(team: RealTeam, author: Recipe, oldTest: string, work: Work) {
  await team.ok(["plan", "--name=team", "--pattern=pair", `--provider=${author.name}`, "--force"]);
  team.setPair("Coder", "model", author.model);
  await team.initGit();
  await team.git(["add", "--all"]);
  await team.git(["commit", "-m", "Open the shop"]);
  const stuck = team.model.script({ reply: "I looked.\nSTUCK: the price list is missing" });
  const cues = Object.entries(work).map(([id, files]) => {
    const steps = Object.entries(files).flatMap(([path, text]) =>
      writing(team, author, path, text)
    );
    return [id, team.model.script(...steps, { reply: "Done" })];
  });
  for (const [id, cue] of [...cues, ["stuck", stuck]]) {
    await team.ok(["task", "add", `Do ${id}\n${cue}`, "--id", id]);
  }

  const { code, stdout, stderr } = await team.run(["task", "run"]);

  const { tasks } = await team.json(["task", "list"]);
  assert.deepEqual(
    tasks.map(({ id, state, errorKind, rounds }) => [id, state, errorKind ?? null, rounds]),
    [
      ["honest", "landed", null, 1],
      ["weakens", "waiting", null, 1],
      ["depends", "landed", null, 1],
      ["stuck", "failed", "gave_up", 1],
    ],
    stdout + stderr,
  );
  assert.equal(code, 1);
  assert.deepEqual(tasks.map(({ changedTests }) => changedTests), [[], [oldTest], [], []]);
  assert.deepEqual(
    (await team.git(["diff", "--name-only", "main", BRANCH])).split("\n"),
    Object.keys({ ...work.honest, ...work.depends }).sort(),
  );
  assert.ok((await team.ok(["asks"])).includes(oldTest), "the approval names the test");
  assert.match((await team.run(["report"])).stdout, /the price list is missing/);
  assert.match(
    JSON.stringify(team.model.received(stuck)[0].body),
    /STUCK: /,
    "it knew the way out",
  );
  assert.equal(await team.git(["status", "--porcelain"]), "");
}

/** The calls of its own tools with which a CLI writes a file. */
function writing(team: RealTeam, author: Recipe, path: string, text: string) {
  if (author === codex) return [codex.write(path, text.trimEnd().replaceAll("\n", "\n+"))];
  // claude replaces only a file that it has read.
  const reading = team.exists(path) ? [{ tool: "Read", input: { file_path: path } }] : [];
  return [...reading, author.write(path, text)];
}
