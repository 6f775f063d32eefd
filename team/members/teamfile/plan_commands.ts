import { join } from "node:path";
import { findProgram } from "../../base/platform/mod.ts";
import { pythonCommands } from "./plan_python.ts";

/** How a project is set up and tested, as far as its files show. */
export interface ProjectCommands {
  /** It downloads all that the check needs, since the check has no network. */
  setup?: string;
  check?: string;
  /** What an agent must be allowed, to try the tests where there is no sandbox. */
  allow: string[];
}

/** A command, and what shows that a project uses it: each file, with text that it holds. */
type Sign = [command: string, files: Record<string, RegExp>];

const ANY = /^/;
const DEPENDENCIES = /"(?:devD|d)ependencies"\s*:\s*\{\s*"/;
/** `npm init` writes a test script that only fails. */
const TEST_SCRIPT = /"test"\s*:\s*"(?!echo \\"Error: no test)/;

const TEST_SIGNS: readonly Sign[] = [
  ["deno task test", { "deno.json": /"test"\s*:\s*(?:"|\{[^{}]*"command")/ }],
  ["deno task test", { "deno.jsonc": /"test"\s*:\s*(?:"|\{[^{}]*"command")/ }],
  ["pnpm test", { "package.json": TEST_SCRIPT, "pnpm-lock.yaml": ANY }],
  ["yarn test", { "package.json": TEST_SCRIPT, "yarn.lock": ANY }],
  ["bun run test", { "package.json": TEST_SCRIPT, "bun.lock": ANY }],
  ["npm test", { "package.json": TEST_SCRIPT }],
  ["deno test", { "deno.json": ANY }],
  ["deno test", { "deno.jsonc": ANY }],
  ["cargo test", { "Cargo.toml": ANY }],
  ["go test", { "go.mod": ANY }],
  ["make test", { "Makefile": /^test\s*:/m }],
  ["./gradlew test", { "gradlew": ANY }],
  ["mvn test", { "pom.xml": ANY }],
  ["mix test", { "mix.exs": ANY }],
  ["bundle exec rspec", { "Gemfile": /rspec/ }],
];

const NODE_SETUP_SIGNS: readonly Sign[] = [
  ["pnpm install --frozen-lockfile", { "pnpm-lock.yaml": ANY }],
  ["yarn install --immutable", { "yarn.lock": /^__metadata:/m }],
  ["yarn install --frozen-lockfile", { "yarn.lock": ANY }],
  ["bun install --frozen-lockfile", { "bun.lock": ANY }],
  ["npm ci", { "package-lock.json": ANY }],
  ["deno install", { "package.json": DEPENDENCIES, "deno.lock": ANY }],
  ["npm install --no-package-lock", { "package.json": DEPENDENCIES }],
];

/** Maven fetches its test runner only on the way to a test, so it is sent after one that isn't there. */
const MAVEN = "mvn -B test '-Dtest=*#noSuchTest' -DfailIfNoTests=false " +
  "-Dsurefire.failIfNoSpecifiedTests=false";
/** Gradle has no command to fetch, but it downloads every dependency to work out their checksums. */
const GRADLE = "./gradlew --write-verification-metadata sha256 --dry-run test";

const OTHER_SETUP_SIGNS: readonly Sign[] = [
  ["deno install", { "deno.json": ANY }],
  ["deno install", { "deno.jsonc": ANY }],
  ["cargo fetch", { "Cargo.toml": ANY }],
  ["go mod download", { "go.mod": ANY }],
  [GRADLE, { "gradlew": ANY }],
  [MAVEN, { "pom.xml": ANY }],
  // The sandbox has a home of its own, and the system's gems are read-only there.
  ["mix local.hex --force && mix local.rebar --force && mix deps.get", { "mix.exs": ANY }],
  ["bundle config set --local path vendor/bundle && bundle install", { "Gemfile": ANY }],
];

export function projectCommands(dir: string): ProjectCommands {
  const [test] = shown(TEST_SIGNS, dir);
  // A Makefile says nothing of the language, and its recipe needs the environment too.
  const python = test === undefined || test === "make test" ? pythonCommands(dir, test) : undefined;
  // Where a second language's tool isn't installed, the tests can't depend on it.
  const others = shown(OTHER_SETUP_SIGNS, dir).filter((command) =>
    programOf(command) === programOf(test) || findProgram(programOf(command))
  );
  const steps = new Set([shown(NODE_SETUP_SIGNS, dir)[0], ...others, python?.setup]);
  const setup = [...steps].filter(Boolean).join(" && ") || undefined;
  if (python) return { ...python, setup };
  // Alone, `go test` tests only the top folder's package.
  return { setup, check: test === "go test" ? "go test ./..." : test, allow: test ? [test] : [] };
}

function programOf(command = ""): string {
  return command.split(" ")[0];
}

function shown(signs: readonly Sign[], dir: string): string[] {
  return signs.filter(([, files]) =>
    Object.entries(files).every(([name, text]) => holds(join(dir, name), text))
  ).map(([command]) => command);
}

function holds(path: string, text: RegExp): boolean {
  try {
    return text.test(Deno.readTextFileSync(path));
  } catch {
    return false;
  }
}
