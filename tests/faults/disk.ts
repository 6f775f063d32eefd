/** A file system of a sandbox's own, which a round can fill up for real. */
import assert from "node:assert/strict";
import { statfsSync } from "node:fs";
import { join } from "node:path";
import type { Sandbox } from "../support/sandbox.ts";

/** What the system, SQLite and git say of a full disk. */
export const NO_ROOM = /no space left|disk is full|disk I\/O error|out of disk ?space/i;
const ROOMY = "size=4g";

export class Disk {
  /** How often it was filled. */
  fills = 0;
  readonly #folder: string;
  readonly #mounted: string[] = [];

  /**
   * Moves the project and `LMCTL_HOME` to a new disk, at the same paths. That takes the right to
   * mount, which `unshare -rm` gives, so it gives nothing unless `FAULT_FULL_DISK` is set.
   */
  static under(box: Sandbox) {
    return Deno.env.get("FAULT_FULL_DISK") ? new Disk(box) : undefined;
  }

  private constructor(box: Sandbox) {
    this.#folder = join(box.root, "disk");
    Deno.mkdirSync(this.#folder);
    this.#mount(["-t", "tmpfs", "-o", ROOMY, "tmpfs"], this.#folder);
    for (const [name, path] of Object.entries({ project: box.dir, lmctl: box.lmctlHome })) {
      Deno.mkdirSync(path, { recursive: true });
      assert.ok(run("cp", "-a", path, join(this.#folder, name)));
      this.#mount(["--bind", join(this.#folder, name)], path);
    }
  }

  /** Leaves only so many bytes free until the result is disposed of. */
  fill(freeBytes = 0): Disposable {
    const used = () => {
      const { blocks, bfree, bsize } = statfsSync(this.#folder);
      return (blocks - bfree) * bsize;
    };
    // It is refused if more was written meanwhile.
    while (!this.#resize(`size=${used() + freeBytes}`));
    this.fills++;
    return { [Symbol.dispose]: () => assert.ok(this.#resize(ROOMY)) };
  }

  [Symbol.dispose]() {
    for (const path of this.#mounted.reverse()) run("umount", "--lazy", path);
  }

  #resize(size: string) {
    return run("mount", "-o", `remount,${size}`, this.#folder);
  }

  #mount(args: string[], path: string) {
    assert.ok(
      run("mount", ...args, path),
      "FAULT_FULL_DISK needs `unshare -rm` before the command",
    );
    this.#mounted.push(path);
  }
}

/** How much room a full disk has left: often none, or enough for a write or two to go through. */
export const LAST_BYTES = [0, 0, 8192, 65_536, 200_000];

function run(program: string, ...args: string[]) {
  return new Deno.Command(program, { args }).outputSync().success;
}
