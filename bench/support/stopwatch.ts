import assert from "node:assert/strict";
import { join } from "node:path";
import type { Sandbox } from "../../tests/support/sandbox.ts";

/** Times programs in a sandbox. Each must exit with 0 and print what is expected of it. */
export class Stopwatch {
  /** The installed launcher, without the sandbox's script in front of it. */
  readonly launcher: string = Deno.env.get("LMCTL_BIN") ?? "lmctl";
  readonly #box: Sandbox;
  readonly #emptyScript: string;

  constructor(box: Sandbox) {
    this.#box = box;
    this.#emptyScript = box.write(join(box.root, "empty.js"), "");
    // The figures mustn't hang on the size of this user's caches, or on the network.
    Object.assign(box.env, { DENO_DIR: join(box.root, "deno"), DENO_NO_UPDATE_CHECK: "1" });
  }

  /** Milliseconds from the start of a program to its exit. */
  async time([program, ...args]: string[], expected: RegExp): Promise<number> {
    const { dir: cwd, env } = this.#box;
    const command = new Deno.Command(program, { args, cwd, env, clearEnv: true, stdin: "null" });
    const start = performance.now();
    const { success, stdout, stderr } = await command.output();
    const elapsed = performance.now() - start;
    const [output, errors] = [stdout, stderr].map((bytes) => new TextDecoder().decode(bytes));
    assert.ok(success, `${program} ${args.join(" ")} failed:\n${output}${errors}`);
    assert.match(output, expected);
    return elapsed;
  }

  lmctl(args: string[], expected: RegExp): Promise<number> {
    return this.time([this.launcher, ...args], expected);
  }

  /** The Deno executable itself, on an empty script. */
  empty(): Promise<number> {
    return this.time([Deno.execPath(), "run", "-q", "--no-config", this.#emptyScript], /^$/);
  }

  /** The peak resident size, in MiB, of a program or the largest child that it waited for. */
  async peak(command: string[], expected: RegExp): Promise<number> {
    const report = join(this.#box.root, "peak");
    await this.time(["/usr/bin/time", "--format=%M", `--output=${report}`, ...command], expected);
    return Number(this.#box.read(report)) / 1024;
  }

  /**
   * The most memory, in MiB, that a program and its descendants hold at one time, whatever its exit
   * code. It is sampled on Linux, and a page that several of them share counts once.
   */
  async peakTogether([program, ...args]: string[]): Promise<number> {
    const { dir: cwd, env } = this.#box;
    const silent = { stdin: "null", stdout: "null", stderr: "null" } as const;
    const child = new Deno.Command(program, { args, cwd, env, clearEnv: true, ...silent }).spawn();
    let peak = 0;
    const sampling = setInterval(
      () => peak = Math.max(peak, kibibytesBelow(String(child.pid))),
      20,
    );
    await child.status;
    clearInterval(sampling);
    return peak / 1024;
  }
}

function kibibytesBelow(pid: string): number {
  try {
    const own = /^Pss: +(\d+)/m.exec(Deno.readTextFileSync(`/proc/${pid}/smaps_rollup`))?.[1] ?? 0;
    return [...Deno.readDirSync(`/proc/${pid}/task`)]
      .flatMap(({ name }) =>
        Deno.readTextFileSync(`/proc/${pid}/task/${name}/children`).match(/\d+/g) ?? []
      )
      .reduce((sum, child) => sum + kibibytesBelow(child), Number(own));
  } catch {
    // The process has ended.
    return 0;
  }
}
