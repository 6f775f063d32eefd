import { join } from "node:path";

/** A test command, and what shows that a project uses it: each file, with text that it holds. */
type Sign = [command: string, files: Record<string, RegExp>];

const ANY = /^/;
/** `npm init` writes a test script that only fails. */
const TEST_SCRIPT = /"test"\s*:\s*"(?!echo \\"Error: no test)/;

const SIGNS: readonly Sign[] = [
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
  ["uv run pytest", { "uv.lock": ANY }],
  ["poetry run pytest", { "poetry.lock": ANY }],
  ["pytest", { "pyproject.toml": ANY }],
  ["pytest", { "pytest.ini": ANY }],
  ["pytest", { "setup.py": ANY }],
  ["./gradlew test", { "gradlew": ANY }],
  ["mvn test", { "pom.xml": ANY }],
  ["mix test", { "mix.exs": ANY }],
  ["bundle exec rspec", { "Gemfile": /rspec/ }],
];

/** The command that runs the tests of the project in `dir`, if its files show one. */
export function testCommand(dir: string): string | undefined {
  return SIGNS.find(([, files]) =>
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
