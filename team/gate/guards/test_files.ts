/** The usual places and names of tests, and of the settings of what runs them. */
import { basename } from "node:path";

const TEST_FOLDER = new RegExp(`(^|/)(${
  [
    "([\\w.]+[-_.])?[Tt]ests?|[Tt]ests?[-_]\\w+|[a-z]\\w*Test|[A-Z]\\w*Tests|testsuite",
    "specs?|e2e|cypress|step_definitions",
    "__(tests?|snapshots|fixtures|mocks)__|testdata|fixtures|goldens?",
  ].join("|")
})/`);

const TEST_NAME = new RegExp(
  [
    "^(tests?|test[-_].+)\\.\\w+$",
    "[-_.](tests?|unittest)\\.\\w+$|[_.](spec|cy|e2e|e2e-spec|test-d)\\.\\w+$",
    "(Tests?|Spec|[a-z]IT)\\.(java|kt|scala|groovy|cs|fs|php|swift|hs)$",
    "\\.(snap|ambr|golden|bats|feature|t)$",
  ].join("|"),
);

/** Prose is no test, though it is often kept in a folder named `spec`. */
const PROSE = /(^|\/)(README[^/]*|(specs?|docs?)\/.*\.(md|rst|adoc))$/;

/** A test runner reads these without being told to. */
const RUNNER_SETTINGS = new RegExp(`(^|/)(${
  [
    "\\.?pytest\\.(ini|toml)|tox\\.(ini|toml)|noxfile\\.py|\\.coveragerc",
    "(jest|vitest|playwright|cypress|ava|karma|wdio|web-test-runner)[.-]([\\w-]+\\.)?(config|conf|setup|workspace)\\.\\w+",
    "setupTests\\.\\w+|\\.mocharc(\\.\\w+)?|mocha\\.opts|jasmine\\.json|\\.(nyc|c8|tap)rc(\\.\\w+)?",
    "bunfig\\.toml|node\\.config\\.json|\\.rspec|phpunit(\\.dist)?\\.xml(\\.dist)?|nextest\\.toml",
    "\\.mvn/maven\\.config|junit-platform\\.properties|testng\\.xml|[^/]+\\.runsettings|dart_test\\.yaml",
  ].join("|")
})$`);

/** These act on all the tests of a run, even from a folder that is new. */
const RUNNER_HOOKS =
  /(^|\/)((conftest|sitecustomize|usercustomize)\.py$|(__mocks__|node_modules\/\.bin|\.?venv\/bin)\/)/;

/** These count only if the check runs their program. */
const PROGRAM_SETTINGS: Record<string, RegExp> = {
  biome: /^biome\.jsonc?$/,
  eslint: /^(\.eslintrc|\.eslintignore|eslint\.config\.)/,
  flake8: /^\.flake8$/,
  "golangci-lint": /^\.golangci\./,
  mypy: /^\.?mypy\.ini$/,
  prettier: /^(\.prettierrc|\.prettierignore|prettier\.config\.)/,
  pylint: /^\.?pylintrc$/,
  pyright: /^pyrightconfig\.json$/,
  rubocop: /^\.rubocop(_todo)?\.yml$/,
  ruff: /^\.?ruff\.toml$/,
  shellcheck: /^\.shellcheckrc$/,
  tsc: /^tsconfig(\..+)?\.json$/,
  turbo: /^turbo\.json$/,
  "pre-commit": /^\.pre-commit-config\.yaml$/,
};

/** With one of these, a new test can keep the others from running, or from failing the run. */
const TAKES_OVER = [
  /\b(it|test|describe|suite|context)\.only\b|^[ \t]*(fit|fdescribe)[( ]["'`]/m,
  /^pytest_plugins\b|^def load_tests\(|\bpytest\.exit\(|\bos\._exit\(0/m,
  /^func TestMain\(/m,
];

/** Whether a file is a test, or a fixture, snapshot or helper of one. */
export function isTestFile(path: string): boolean {
  return (TEST_FOLDER.test(path) || TEST_NAME.test(basename(path))) && !PROSE.test(path);
}

export function isRunnerHook(path: string): boolean {
  return RUNNER_HOOKS.test(path);
}

export function isRunnerSettings(path: string, programs: ReadonlySet<string>): boolean {
  return RUNNER_SETTINGS.test(path) ||
    Object.entries(PROGRAM_SETTINGS)
      .some(([program, name]) => programs.has(program) && name.test(basename(path)));
}

export function takesOverTheRun(path: string, test: string): boolean {
  // A package that skips itself takes all its tests with it.
  if (basename(path) === "__init__.py" && /skip/i.test(test)) return true;
  return TAKES_OVER.some((sign) => sign.test(test));
}
