import { join } from "node:path";
import { pythonCommands } from "./plan_python.ts";

/** How a project is set up and tested, as far as its files show. */
export interface ProjectCommands {
  setup?: string;
  check?: string;
  /** What an agent may run to try the tests. */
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

/** Only for tools that keep dependencies in the project's folder, which a new worktree lacks. */
const SETUP_SIGNS: readonly Sign[] = [
  ["pnpm install --frozen-lockfile", { "pnpm-lock.yaml": ANY }],
  ["yarn install --immutable", { "yarn.lock": /^__metadata:/m }],
  ["yarn install --frozen-lockfile", { "yarn.lock": ANY }],
  ["bun install --frozen-lockfile", { "bun.lock": ANY }],
  ["npm ci", { "package-lock.json": ANY }],
  ["deno install", { "package.json": DEPENDENCIES, "deno.lock": ANY }],
  ["npm install --no-package-lock", { "package.json": DEPENDENCIES }],
  ["mix deps.get", { "mix.exs": ANY }],
  ["bundle install", { "Gemfile": ANY }],
];

export async function projectCommands(dir: string): Promise<ProjectCommands> {
  const [test, setup] = [firstShown(TEST_SIGNS, dir), firstShown(SETUP_SIGNS, dir)];
  // A Makefile says nothing of the language, and its recipe needs the environment too.
  const python = test === undefined || test === "make test"
    ? await pythonCommands(dir, test)
    : undefined;
  if (python) return { ...python, setup: setup ? `${setup} && ${python.setup}` : python.setup };
  // Alone, `go test` tests only the top folder's package.
  return { setup, check: test === "go test" ? "go test ./..." : test, allow: test ? [test] : [] };
}

function firstShown(signs: readonly Sign[], dir: string): string | undefined {
  return signs.find(([, files]) =>
    Object.entries(files).every(([name, text]) => holds(join(dir, name), text))
  )?.[0];
}

function holds(path: string, text: RegExp): boolean {
  try {
    return text.test(Deno.readTextFileSync(path));
  } catch {
    return false;
  }
}
