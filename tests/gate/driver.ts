/** Runs the gate's parts in a process of their own, so that they have a sandbox's environment. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { Repository } from "../support/repository.ts";
import type { Running } from "../support/running.ts";
import { ROOT, until } from "../support/sandbox.ts";

const DENO_RUN = ["run", "-qA", "--config", join(ROOT, "deno.json")];
const PROGRAMS = "grep touch ls mkdir rm mv cp ln chmod sed basename";

export class Driver extends Repository {
  static override async with(files: Record<string, string> = {}, initFlags: string[] = []) {
    const box = new Driver();
    for (const name of PROGRAMS.split(" ")) box.link(name);
    await box.git(["init", "-q", ...initFlags]);
    await box.change(files);
    return box;
  }

  /** Commits files, or with null their removal, and gives the commit. A script is made executable. */
  async change(files: Record<string, string | null>) {
    for (const [name, text] of Object.entries(files)) {
      if (text === null) Deno.removeSync(this.path(name), { recursive: true });
      else if (text.startsWith("#!")) this.writeScript(name, text);
      else this.write(name, text);
    }
    await this.git(["add", "--all"]);
    await this.git(["-c", "core.hooksPath=/dev/null", "commit", "-qm", "Commit", "--allow-empty"]);
    return await this.git(["rev-parse", "HEAD"]);
  }

  /** Makes a commit on top of HEAD, and leaves the checkout where it was. */
  async candidate(files: Record<string, string | null>) {
    const base = await this.git(["rev-parse", "HEAD"]);
    const commit = await this.change(files);
    await this.git(["reset", "-q", "--hard", base]);
    return { base, commit };
  }

  /** Commits a submodule whose lib/lib.txt says 1, and then 2. It gives the first of those commits. */
  async addSubmodule() {
    await using library = await Driver.with({ "lib.txt": "1\n" });
    const add = ["submodule", "-q", "add", library.dir, "lib"];
    await this.git(["-c", "protocol.file.allow=always", ...add]);
    const first = await this.change({});
    this.write("lib/lib.txt", "2\n");
    await this.git(["commit", "-qam", "Two"], { cwd: "lib" });
    await this.change({});
    return first;
  }

  /** How many lines have been added to a file in HOME. */
  count(name: string) {
    const path = join(this.home, name);
    return this.exists(path) ? this.read(path).split("\n").length - 1 : 0;
  }

  /** The names of the clean checkouts that exist. */
  checkouts() {
    const path = join(this.lmctlHome, "checkouts");
    return this.exists(path) ? [...Deno.readDirSync(path)].map(({ name }) => name) : [];
  }

  /** Chooses a runner with one slot, whose `ssh` only starts a shell here, with a home of its own. */
  onHost(keys = "sandbox = false") {
    const host = join(this.root, "host");
    for (const name of ["home", "tmp"]) Deno.mkdirSync(join(host, name), { recursive: true });
    this.writeScript(
      join(this.bin, "ssh"),
      `#!/bin/sh\necho >>~/connections; for command; do :; done
      exec env -i HOME=${host}/home TMPDIR=${host}/tmp PATH=${this.bin}:/usr/bin:/bin sh -c "$command"`,
    );
    const table = `[runners.lab]\nssh = ["host"]\nslots = 1\n${keys}\n`;
    this.write(join(this.lmctlHome, "config.toml"), `runner = "lab"\n${table}`);
    return this;
  }

  pool(options = {}) {
    const args = [join(import.meta.dirname!, "pool_program.ts"), JSON.stringify(options)];
    return new Pool(this.spawn(Deno.execPath(), [...DENO_RUN, ...args], { keepStdin: true }));
  }

  /** Runs each command with its options in the project, and gives the results. */
  async shell(commands: object[]) {
    const program = this.write(
      join(this.root, "shell.js"),
      `import { runShellCommand } from "${ROOT}/team/programs/process/mod.ts";
      const results = [];
      for (const { command, ...options } of ${JSON.stringify(commands)}) {
        const [dir, mark, { signal }] = [Deno.cwd(), crypto.randomUUID(), new AbortController()];
        const policy = { expose: [] };
        results.push(await runShellCommand(command, { dir, mark, signal, policy, ...options }));
      }
      console.log(JSON.stringify(results));`,
    );
    const { code, stdout, stderr } = await this.spawn(Deno.execPath(), [...DENO_RUN, program]).done;
    assert.equal(code, 0, stderr);
    return JSON.parse(stdout);
  }
}

class Pool {
  readonly process: Running;
  #calls = 0;

  constructor(process: Running) {
    this.process = process;
  }

  async call(verb: string, job: object) {
    const id = ++this.#calls;
    this.process.send(`${JSON.stringify({ id, verb, job })}\n`);
    const { result, error } = await until(`${verb} has ended`, () => {
      assert.equal(this.process.code, undefined, this.process.stderr);
      return this.process.stdout.split("\n").slice(0, -1).map((line) => JSON.parse(line))
        .find((answer) => answer.id === id);
    });
    assert.equal(error, undefined);
    return result;
  }

  /** Aborts the jobs that run. */
  abort() {
    this.process.send(`${JSON.stringify({ verb: "abort" })}\n`);
  }

  run(command: string, commit = "HEAD") {
    return this.call("run", { command, commit });
  }

  /** Runs a command that must pass, and gives its output. */
  async ok(command: string, commit = "HEAD") {
    const { exitCode, output } = await this.run(command, commit);
    assert.equal(exitCode, 0, `${command}\n${output}`);
    return output;
  }

  hooks(change: { base: string; commit: string }, message = "Do it") {
    return this.call("runHooks", { ...change, message });
  }

  async close() {
    await this.process.closeStdin();
    const { code, stderr } = await this.process.done;
    assert.equal(code, 0, stderr);
  }
}
