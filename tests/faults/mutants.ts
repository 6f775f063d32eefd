/**
 * Shows that the fault test can fail, by running it on copies of lmctl that each lack one
 * safeguard: `deno task test:only tests/faults/mutants.ts`.
 */
import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../support/sandbox.ts";
import { runRound } from "./round.ts";

const MUTANTS = [
  {
    without: "the member's lock",
    file: "team/turn/claim.ts",
    change: ["!locked || ", ""],
    fault: /two turns at once/,
  },
  {
    without: "the ending of orphaned providers",
    file: "team/turn/recover.ts",
    change: ["await reap(", "void ("],
    fault: /the stand-in saw two turns at once/,
  },
];

for (const { without, file, change: [from, to], fault } of MUTANTS) {
  Deno.test(`the fault test fails without ${without}`, async () => {
    using cleanUp = new DisposableStack();
    const copy = Deno.makeTempDirSync({ prefix: "lmctl-mutant-" });
    cleanUp.defer(() => Deno.removeSync(copy, { recursive: true }));
    cpSync(ROOT, copy, { recursive: true, filter: (path) => path !== join(ROOT, ".git") });
    const source = Deno.readTextFileSync(join(copy, file));
    assert.ok(source.includes(from), `${file} no longer has "${from}"`);
    Deno.writeTextFileSync(join(copy, file), source.replace(from, to));
    const env = { DENO_INSTALL_ROOT: join(copy, "installed") };
    const install = new Deno.Command(Deno.execPath(), {
      args: ["task", "install"],
      cwd: copy,
      env,
    });
    assert.ok((await install.output()).success, "the copy can't be installed");

    const program = join(env.DENO_INSTALL_ROOT, "bin", "lmctl");
    const { faults } = await runRound({ seed: 1, kills: 60, program });
    const expected = faults.filter((text) => fault.test(text));
    console.log(`${faults.length} faults, such as: ${expected[0]}`);
    assert.notDeepEqual(expected, []);
  });
}
