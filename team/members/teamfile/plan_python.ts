/**
 * How a Python project is set up and tested. After `pip install -e .`, the user's own environment
 * imports the code in the user's folder from anywhere, so each checkout needs one of its own.
 */
import { join } from "node:path";
import { parse } from "npm:smol-toml@1.9.1";
import type { Json } from "../../../providers/contract.ts";
import { JsonReader } from "../../json.ts";
import { shellWord } from "../../words.ts";

export interface PythonCommands {
  setup: string;
  /** It uses the folder's .venv if there is one. In the user's own folder there may be none. */
  check: string;
  /** What an agent may run, to try the tests in its own folder or in the user's. */
  allow: string[];
}

/** A named list of optional dependencies. */
type List = [name: string, content: unknown];

const NEW_ENVIRONMENT = "python3 -m venv .venv";
const PIP = ".venv/bin/pip install";
const REQUIREMENTS = /^((dev|tests?)[-_/])?requirements([-_./](base|dev|tests?|testing))?\.txt$/;

/** The commands for the project in `dir`, if it is one in Python. `own` runs its tests, if not pytest. */
export function pythonCommands(
  dir: string,
  own?: string,
): PythonCommands | undefined {
  const files = ["", "requirements", "test", "tests"].flatMap((folder) => filesIn(dir, folder));
  const has = (name: RegExp): boolean => files.some((file) => name.test(file));
  const lists = files.filter((file) => REQUIREMENTS.test(file));
  const isPython = has(/^(pyproject\.toml|setup\.py|\.?pytest\.ini|(uv|poetry)\.lock)$/) ||
    (lists.length > 0 && has(/(^|\/)(test_.*|.*_test|conftest)\.py$/)) ||
    // A project in another language may keep only its tests' driver in Python.
    (lists.some((list) => !/^tests?\//.test(list)) && has(/^tests?\/.*\.py$/));
  if (!isPython) return undefined;
  const text = (name: string): string => files.includes(name) ? textOf(join(dir, name)) : "";
  const project = readProject(text("pyproject.toml"));
  const extras = forTests([
    ...listsAt(project, "project.optional-dependencies"),
    ...listsAt(project, "tool.poetry.extras"),
    ...olderExtras(`${text("setup.py")}\n${text("setup.cfg")}`),
  ]);
  const groups = forTests(listsAt(project, "dependency-groups"));
  const hasPytest = (lock: string): boolean => /^name = "pytest"/m.test(text(lock));

  if (files.includes("uv.lock")) {
    const chosen = options("--extra", extras) +
      options("--group", groups.filter((g) => g !== "dev"));
    const setup = `uv sync${chosen}${hasPytest("uv.lock") ? "" : " && uv pip install pytest"}`;
    // A sync may need the network, and the pytest on PATH belongs to another environment.
    const check = `uv run --no-sync ${
      own ?? (hasPytest("uv.lock") ? "pytest" : "python -m pytest")
    }`;
    return { setup, check, allow: [check] };
  }
  if (files.includes("poetry.lock") || project.at("tool.poetry").value) {
    const optional = listsAt(project, "tool.poetry.group")
      .filter(([name]) => project.boolean(`tool.poetry.group.${name}.optional`));
    // Poetry uses whichever environment is active, and that may be the user's.
    const setup = [
      `${NEW_ENVIRONMENT} && . .venv/bin/activate`,
      `poetry install${options("-E", extras)}${options("--with", forTests(optional))}`,
      ...hasPytest("poetry.lock") ? [] : [`${PIP} pytest`],
    ].join(" && ");
    const test = `poetry run ${own ?? "pytest"}`;
    const check = `test ! -d .venv || . .venv/bin/activate; ${test}`;
    return { setup, check, allow: [".venv/bin/pytest", test] };
  }
  const isPackage = files.includes("setup.py") ||
    ["project", "build-system"].some((table) => project.at(table).value);
  const itself = shellWord(extras.length > 0 ? `.[${extras.join(",")}]` : ".");
  const setup = [
    NEW_ENVIRONMENT,
    ...groups.length > 0 ? [`${PIP} 'pip>=25.1'`] : [],
    // A list with hashes can't share a command with anything that has none.
    ...lists.length > 0 ? [PIP + options("-r", lists)] : [],
    `${PIP}${isPackage ? ` -e ${itself}` : ""}${options("--group", groups)} pytest`,
  ].join(" && ");
  // Code that isn't installed is found only through the current folder, which -m puts on the path.
  const test = isPackage ? "pytest" : "python3 -m pytest";
  const check = `PATH=$PWD/.venv/bin:$PATH ${own ?? test}`;
  return { setup, check, allow: [`.venv/bin/${test}`, own ?? test] };
}

/** The lists that tests need: those named for tests, or else `dev`, or else one with pytest. */
function forTests(lists: List[]): string[] {
  const plain = lists.filter(([name]) => /^\w[\w.-]*$/.test(name));
  const choices = [
    plain.filter(([name]) => /^(tests?|testing)$/.test(name)),
    plain.filter(([name]) => /^dev(elop(ment)?)?$/.test(name)),
    plain.filter(([, content]) => JSON.stringify(content).includes("pytest")).slice(0, 1),
  ];
  return [...new Set(choices.find(({ length }) => length > 0)?.map(([name]) => name))];
}

function listsAt(project: Json, path: string): List[] {
  return project.entries(path).map(([name, { value }]) => [name, value]);
}

/** The names that follow `extras_require` in setup.py or setup.cfg. pip only warns of a wrong one. */
function olderExtras(text: string): List[] {
  const rest = /extras_require[^]*/i.exec(text)?.[0] ?? "";
  return [...rest.matchAll(/(?:["']|^|[(,]\s*)(\w+)["']?\s*[:=]/gm)].map(([, name]) => [name, ""]);
}

function options(option: string, values: string[]): string {
  return values.map((value) => ` ${option} ${value}`).join("");
}

/** A manifest with a mistake still shows the language. The set-up will tell of the mistake. */
function readProject(text: string): Json {
  try {
    return new JsonReader(parse(text));
  } catch {
    return new JsonReader({ project: {} });
  }
}

function filesIn(dir: string, folder: string): string[] {
  try {
    return [...Deno.readDirSync(join(dir, folder))].map(({ name }) => join(folder, name)).sort();
  } catch {
    return [];
  }
}

function textOf(path: string): string {
  try {
    return Deno.readTextFileSync(path);
  } catch {
    return "";
  }
}
