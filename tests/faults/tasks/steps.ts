/** Holds lmctl at chosen steps. The project's scripts and a wrapper of git look for them in a folder. */
import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { findProgram } from "../../../team/base/platform/programs.ts";
import type { Sandbox } from "../../support/sandbox.ts";

export const BRANCH = "lmctl/team/landed";
export const GIT = findProgram("git")!;

/** The steps that git takes, each with a pattern for its arguments. */
export const GIT_STEPS = {
  checkout: '*" read-tree --reset -u "*',
  snapshot: '*" write-tree"',
  candidate: '*" update-ref "*" refs/lmctl/tasks/"*',
  review: '*" diff-tree "*" --patch "*',
  merge: '*" merge-tree "*',
  "rebase-files": '*" checkout-index "*',
  "rebase-index": '*" read-tree --reset -i "*',
  // When the branch is made, its old commit is empty.
  landing: `*" update-ref "*" refs/heads/${BRANCH} "*" "?*`,
  "old-commit": '*" update-ref "*" refs/lmctl/landed/"*',
  "remote-branches": '*" ls-remote "*',
  push: '*" push "*',
};

export class Steps {
  readonly folder: string;
  /** `reach STEP` is true for the first process that comes to a step that is awaited. */
  readonly script: string;

  /** `within` must be in sight of every machine that runs a check. */
  constructor(box: Sandbox, within: string) {
    this.folder = Deno.makeTempDirSync({ dir: within, prefix: "lmctl-steps-" });
    Deno.chmodSync(this.folder, 0o777);
    for (const name of ["calls", "passed", "inherited"]) {
      Deno.writeTextFileSync(this.#path(name), "");
      Deno.chmodSync(this.#path(name), 0o666);
    }
    this.script = `steps=${this.folder}
reach() { [ -e "$steps/await-$1" ] && mv "$steps/await-$1" "$steps/reached-$1" 2>/dev/null; }`;
    Deno.removeSync(`${box.bin}/git`);
    // It stops after a command has had its effect, and before lmctl has heard so.
    const git = `#!/bin/sh
${this.script}
echo >> "$steps/calls"
case " $*" in
${Object.entries(GIT_STEPS).map(([step, pattern]) => `${pattern}) step=${step} ;;`).join("\n")}
*) step= ;;
esac
[ -e "$steps/await-$step" ] || exec ${GIT} "$@"
${GIT} "$@" || exit
reach $step || exit 0
while [ -e "$steps/reached-$step" ]; do sleep 0.1; done
`;
    box.writeScript(`${box.bin}/git`, git);
  }

  /** How often git was called. Unlike a clock, this tells how far lmctl is on a busy machine too. */
  get calls() {
    return Deno.statSync(this.#path("calls")).size;
  }

  /** The lines that the checks have added to one of their lists. */
  noted(list: "passed" | "inherited") {
    return Deno.readTextFileSync(this.#path(list)).split("\n").filter(Boolean);
  }

  await(steps: string[]) {
    for (const step of steps) Deno.writeTextFileSync(this.#path(`await-${step}`), "");
  }

  /** As `reach` in a script. */
  reach(step: string) {
    const isAwaited = this.#marks().includes(`await-${step}`);
    if (isAwaited) Deno.renameSync(this.#path(`await-${step}`), this.#path(`reached-${step}`));
    return isAwaited;
  }

  /** A step at which lmctl is held, if there is one. */
  get reached() {
    return this.#marks().find((name) => name.startsWith("reached-"))?.replace("reached-", "");
  }

  /** Awaits no more steps, and lets git and the queue go on. */
  release() {
    // A step may be reached meanwhile, which gives its file another name.
    for (let marks; (marks = this.#marks()).length > 0;) {
      for (const name of marks) rmSync(this.#path(name), { force: true });
    }
  }

  [Symbol.dispose]() {
    Deno.removeSync(this.folder, { recursive: true });
  }

  #marks() {
    return readdirSync(this.folder).filter((name) => /^(await|reached)-/.test(name));
  }

  #path(name: string) {
    return join(this.folder, name);
  }
}
