/**
 * Runs `deno test` on the given paths, against an install of this checkout unless `LMCTL_BIN` names
 * another. With `--latest`, the tests of real CLIs install each one's newest version, not the pinned one.
 */
import { join, resolve } from "node:path";
import { findProgram } from "../team/base/platform/programs.ts";
import { deno } from "./deno.ts";
import { keptInstall } from "./kept_install.ts";

const given = Deno.env.get("LMCTL_BIN");
using installed = given ? { launcher: given, [Symbol.dispose]: () => {} } : await keptInstall();
// Source that runs without the lockfile asks the registry about its packages, and a test's
// sandbox has no way there. This puts the answers in Deno's cache.
await deno(["cache", "-q", "--no-config", "cli/main.ts", "mod.ts", "tests/support/acp_agent.ts"]);
const LMCTL_BIN = resolve(installed.launcher);
const DENO_DIR: string = JSON.parse(await deno(["info", "--json"])).denoDir;
const home = Deno.makeTempDirSync({ prefix: "lmctl-empty-" });
using _home = { [Symbol.dispose]: () => Deno.removeSync(home, { recursive: true }) };
const LMCTL_TEST_STORE = makeEmptyStore();
const args = ["test", "-A", "--no-check", ...Deno.args.filter((arg) => arg !== "--latest")];
const latest = Deno.args.includes("--latest") && { LMCTL_TEST_LATEST: "1" };
// Tests spend much of their time waiting for processes, so even two cores can take six at once.
const DENO_JOBS = Deno.env.get("DENO_JOBS") ?? String(Math.max(6, navigator.hardwareConcurrency));
const env = { LMCTL_BIN, LMCTL_TEST_STORE, DENO_DIR, DENO_JOBS, ...latest };
const test = new Deno.Command(Deno.execPath(), { args, env });
Deno.exitCode = (await test.spawn().status).code;
if (Deno.args.some((arg) => /^--ignore=.*tests\/confinement/.test(arg))) {
  const needs = Deno.build.os === "linux" ? ["bwrap", "socat"].filter((p) => !findProgram(p)) : [];
  console.error(
    "Left out: the gate's slow tests, which `deno task test:gate` runs, and the sandbox's, which " +
      "`deno task test:confinement` runs" +
      (needs.length > 0 ? ". Those need the packages bubblewrap and socat" : ""),
  );
}

/** Making a store takes as long as a short command, so most tests start with a copy of this one. */
function makeEmptyStore(): string {
  const { success } = new Deno.Command(LMCTL_BIN, {
    args: ["status"],
    cwd: home,
    clearEnv: true,
    env: { HOME: home, PATH: Deno.env.get("PATH") ?? "", DENO_DIR },
    stderr: "inherit",
  }).outputSync();
  if (!success) throw new Error(`Cannot make a store for the tests: ${LMCTL_BIN} status failed`);
  return join(home, ".lmctl", "teams.db");
}
