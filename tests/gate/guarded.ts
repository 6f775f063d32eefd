/** Makes candidate commits, and runs the guards on them in a process with a sandbox's environment. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { Repository } from "../support/repository.ts";
import { ROOT } from "../support/sandbox.ts";

/** Each file's new content. One that is null is deleted. */
export type Files = Record<string, string | Uint8Array | null>;

export class Guarded extends Repository {
  static async of(files: Files) {
    const box = new Guarded();
    box.#apply(files);
    await box.git(["init", "-q"]);
    await box.commit();
    return box;
  }

  /** Commits some changes on top of `main`, which stays where it is. */
  async candidate(files: Files) {
    await this.git(["switch", "-q", "--detach", "main"]);
    this.#apply(files);
    await this.commit();
    const commit = await this.git(["rev-parse", "HEAD"]);
    await this.git(["switch", "-q", "main"]);
    return commit;
  }

  /** Gives the value of an expression for each commit. It may use `guards`, `git` and `change`. */
  async evaluate(expression: string, commits: string[]) {
    const program = `
      import * as git from "${ROOT}/team/base/git/mod.ts";
      import * as guards from "${ROOT}/team/gate/guards/mod.ts";
      const [checkout, base, results] = [Deno.cwd(), "main", []];
      for (const [at, commit] of ${JSON.stringify(commits)}.entries()) {
        const entries = await git.entriesBetween(checkout, base, commit);
        const change = { checkout, base, commit, entries };
        results.push(await (${expression}) ?? null);
      }
      console.log(JSON.stringify(results));`;
    const path = this.write(join(this.root, "program.js"), program);
    const args = ["run", "-qA", "--config", join(ROOT, "deno.json"), path];
    const { code, stdout, stderr } = await this.spawn(Deno.execPath(), args).done;
    assert.equal(code, 0, stderr);
    return JSON.parse(stdout);
  }

  #apply(files: Files) {
    for (const [name, content] of Object.entries(files)) {
      if (content === null) Deno.removeSync(this.path(name));
      else this.write(name, content);
    }
  }
}
