/** Runs the gate's parts in a process of their own, so that they have a sandbox's environment. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { Repository } from "../support/repository.ts";
import { ROOT } from "../support/sandbox.ts";

export class Driver extends Repository {
  static override async with(files: Record<string, string> = {}) {
    const box = new Driver();
    for (const name of ["grep", "touch", "ls", "mkdir", "rm", "chmod"]) box.link(name);
    for (const [name, text] of Object.entries(files)) box.write(name, text);
    await box.git(["init", "-q"]);
    await box.commit();
    return box;
  }

  /** Runs each command with its options in the project, and gives the results. */
  async shell(commands: object[]) {
    const { code, stdout, stderr } = await this.#start(`
      import { runShellCommand } from "${ROOT}/team/programs/process/mod.ts";
      const results = [];
      for (const { command, ...options } of ${JSON.stringify(commands)}) {
        const [dir, mark, { signal }] = [Deno.cwd(), crypto.randomUUID(), new AbortController()];
        results.push(await runShellCommand(command, { dir, mark, signal, ...options }));
      }
      console.log(JSON.stringify(results));
    `).done;
    assert.equal(code, 0, stderr);
    return JSON.parse(stdout);
  }

  #start(program: string) {
    const path = this.write(join(this.root, `${crypto.randomUUID()}.js`), program);
    const args = ["run", "-qA", "--config", join(ROOT, "deno.json"), path];
    return this.spawn(Deno.execPath(), args, { keepStdin: true });
  }
}
