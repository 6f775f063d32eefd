/** A place to run the real program as a process: its own HOME, LMCTL_HOME, PATH and project. */
import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { denoArguments } from "../../team/base/platform/deno_arguments.ts";
import { findProgram } from "../../team/base/platform/programs.ts";
import { shellWord } from "../../team/words.ts";
import { Running, type RunOptions } from "./running.ts";

export const ROOT = join(import.meta.dirname!, "..", "..");

/** All that tests take from this machine's PATH, which may have real agent CLIs on it. */
const SYSTEM_PROGRAMS = ["sh", "env", "git", "ps", "kill", "sleep", "cat", "head", "dirname"];

/** Temporary homes would each start with an empty module cache. */
const DENO_DIR: string = Deno.env.get("DENO_DIR") ?? JSON.parse(
  new TextDecoder().decode(
    new Deno.Command(Deno.execPath(), { args: ["info", "--json"] }).outputSync().stdout,
  ),
).denoDir;

/** A zone in which it is about noon, so that no daily cap starts again during a test. */
const HOURS_PAST_NOON = new Date().getUTCHours() - 12;
const TZ = `Etc/GMT${HOURS_PAST_NOON < 0 ? "" : "+"}${HOURS_PAST_NOON}`;

const GIT_CONFIG = "[user]\nname = test\nemail = test@example.com\n[init]\ndefaultBranch = main\n";

export const TEAM = `_MEMBER_ alias=Lead provider=mock
_MEMBER_ alias=Coder provider=mock
_MEMBER_ alias=Reviewer provider=mock access=read
`;

/** What the latest sandbox has started. A wait that fails shows it, since the cause is often there. */
let lastStarted: Running[] = [];

export class Sandbox {
  readonly root = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "lmctl-test-" }));
  /** The project folder, where commands run. */
  readonly dir = join(this.root, "project");
  readonly home = join(this.root, "home");
  readonly lmctlHome = join(this.home, ".lmctl");
  /** The whole PATH. */
  readonly bin = join(this.root, "bin");
  /**
   * The whole environment. A test may add to it. lmctl's own sandbox is off, since most tests signal
   * through the home, and must pass on a machine with no bubblewrap.
   */
  readonly env: Record<string, string> = {
    HOME: this.home,
    PATH: this.bin,
    DENO_DIR,
    // A Deno that has asked for its newest version doesn't exit until the answer has come.
    DENO_NO_UPDATE_CHECK: "1",
    TZ,
    LMCTL_SANDBOX: "false",
  };
  readonly #started: Running[] = [];
  #hasRunLmctl = false;

  constructor() {
    for (const folder of [this.dir, this.home, this.bin]) Deno.mkdirSync(folder);
    for (const name of SYSTEM_PROGRAMS) this.link(name);
    const installed = Deno.env.get("LMCTL_BIN");
    const source = [Deno.execPath(), ...denoArguments(join(ROOT, "cli", "main.ts"))];
    this.program("lmctl", installed ? [installed] : source);
  }

  /** A sandbox with a seeded `team.lmctl`. */
  static async seeded(teamfile = TEAM, env: Record<string, string> = {}): Promise<Sandbox> {
    const box = new Sandbox();
    Object.assign(box.env, env);
    await box.seed("team.lmctl", teamfile);
    return box;
  }

  /** Turns lmctl's own sandbox on, as it is for a user. */
  confine() {
    delete this.env.LMCTL_SANDBOX;
    if (Deno.build.os === "linux") ["bwrap", "socat"].forEach((name) => this.link(name));
    return this;
  }

  /** Puts one of this machine's programs on the PATH. */
  link(name: string, target = findProgram(name)) {
    assert.ok(target, `the tests need ${name} on PATH`);
    Deno.symlinkSync(target, join(this.bin, name));
  }

  /** Puts a program on the PATH that runs a command line with its arguments added. */
  program(name: string, command: string[]) {
    const script = `#!/bin/sh\nexec ${command.map(shellWord).join(" ")} "$@"\n`;
    this.writeScript(join(this.bin, name), script);
  }

  /**
   * Writes a file that can be run. Another process makes it, because test files run as threads of
   * this one: a child that one of them starts would keep the file open, and Linux wouldn't run it.
   */
  writeScript(name: string, script: string) {
    const [draft, path] = [this.write(`${name}.draft`, script), this.path(name)];
    const args = ["-m", "755", draft, path];
    assert.ok(new Deno.Command("install", { args }).outputSync().success, `can't write ${path}`);
    Deno.removeSync(draft);
  }

  path(name: string) {
    return name.startsWith("/") ? name : join(this.dir, name);
  }

  write(name: string, content: string | Uint8Array) {
    Deno.mkdirSync(dirname(this.path(name)), { recursive: true });
    Deno.writeFileSync(
      this.path(name),
      typeof content === "string" ? new TextEncoder().encode(content) : content,
    );
    return this.path(name);
  }

  /** A file's text, with any BOM kept. */
  read(name: string) {
    return new TextDecoder("utf-8", { ignoreBOM: true }).decode(Deno.readFileSync(this.path(name)));
  }

  exists(name: string) {
    try {
      return Boolean(Deno.lstatSync(this.path(name)));
    } catch {
      return false;
    }
  }

  /** Changes a file as a person would in an editor. */
  edit(name: string, from: string | RegExp, to: string) {
    const text = this.read(name);
    assert.notEqual(text.replace(from, to), text, `${name} has no ${from}`);
    this.write(name, text.replace(from, to));
  }

  /** Spares the sandbox's first command the making of a store, which it would need anyway. */
  copyEmptyStore() {
    const [empty, store] = [Deno.env.get("LMCTL_TEST_STORE"), join(this.lmctlHome, "teams.db")];
    if (!empty || this.#hasRunLmctl || this.env.LMCTL_HOME || this.exists(store)) return;
    Deno.mkdirSync(this.lmctlHome, { recursive: true, mode: 0o700 });
    Deno.copyFileSync(empty, store);
  }

  async seed(name: string, teamfile: string) {
    this.copyEmptyStore();
    this.write(name, teamfile);
    await this.ok(["seed", name]);
  }

  sessionOf(alias: string, file = "team.lmctl") {
    return this.read(file).match(new RegExp(`alias=${alias} .*sessionid=(\\S+)`))?.[1];
  }

  /** Starts any program in the sandbox. What still runs at the end is stopped. */
  spawn(program: string, args: string[], options: RunOptions = {}) {
    const env = { ...this.env, ...options.env };
    const running = new Running(program, args, {
      ...options,
      env,
      cwd: this.path(options.cwd ?? "."),
    });
    this.#started.push(running);
    lastStarted = this.#started;
    return running;
  }

  /** Starts lmctl. */
  start(args: string[], options?: RunOptions) {
    this.#hasRunLmctl = true;
    return this.spawn(join(this.bin, "lmctl"), args, options);
  }

  /** Runs lmctl to its end. */
  run(args: string[], options?: RunOptions) {
    return this.start(args, options).done;
  }

  /** Runs lmctl, expects exit code 0, and gives its output without the last line end. */
  async ok(args: string[], options?: RunOptions) {
    const { code, stdout, stderr } = await this.run(args, options);
    assert.equal(code, 0, `lmctl ${args.join(" ").slice(0, 200)} failed:\n${stdout}${stderr}`);
    return stdout.replace(/\n$/, "");
  }

  /** Runs lmctl, expects that exit code and no stack trace, and gives its error output. */
  async fails(args: string[], options: RunOptions & { code?: number } = {}) {
    const { code, stdout, stderr } = await this.run(args, options);
    assert.equal(
      code,
      options.code ?? 1,
      `lmctl ${args.join(" ").slice(0, 200)}:\n${stdout}${stderr}`,
    );
    assert.doesNotMatch(stderr, /^\s+at .*:\d+/m);
    return stderr;
  }

  /** Runs lmctl with `--json`, and gives its last line, whatever the exit code. */
  async json(args: string[], options?: RunOptions) {
    const { stdout, stderr } = await this.run([...args, "--json"], options);
    assert.ok(stdout, `lmctl ${args.join(" ")} printed nothing:\n${stderr}`);
    return JSON.parse(stdout.trimEnd().split("\n").at(-1)!);
  }

  /** Runs git in the project, and gives its output. */
  async git(args: string[], options?: RunOptions) {
    // It is written once, because a running lmctl could read it while it is empty.
    const config = join(this.home, ".gitconfig");
    if (!this.exists(config)) this.write(config, GIT_CONFIG);
    const { code, stdout, stderr } = await this.spawn(join(this.bin, "git"), args, options).done;
    assert.equal(code, 0, stderr);
    return stdout.trimEnd();
  }

  async [Symbol.asyncDispose]() {
    await Promise.all(this.#started.map((running) => running.end()));
    await until(
      "the sandbox can be removed",
      () => Deno.remove(this.root, { recursive: true }).then(() => true, () => false),
    );
  }
}

/** Waits for a condition, and gives its value. The limit only keeps a broken test from hanging. */
export async function until<T>(
  what: string,
  condition: () => T | Promise<T>,
  limitMs = Number(Deno.env.get("LMCTL_TEST_WAIT_MS") ?? 120_000),
) {
  for (const deadline = Date.now() + limitMs; Date.now() < deadline;) {
    const value = await condition();
    if (value) return value as NonNullable<T>;
    await new Promise((resolve) => setTimeout(resolve, 25));
  }
  const suspects = lastStarted.filter(({ code }) => code !== 0).slice(-5);
  assert.fail([`gave up waiting until ${what}`, ...suspects].join("\n\n"));
}
