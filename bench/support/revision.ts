import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { ROOT } from "../../scripts/deno.ts";

/** An install to measure, and the checkout whose measures are used on it. */
export interface Subject {
  checkout: string;
  launcher: string;
}

/**
 * Checks out and installs a git revision in a new folder. It is measured by its own `bench/`,
 * because some measures fill the store directly, and only its own code writes its store format.
 */
export function installRevision(revision: string, folder: string): Subject {
  const checkout = join(folder, "checkout");
  const git = (cwd: string, ...args: string[]): string =>
    execFileSync("git", args, { cwd, encoding: "utf8" }).trim();
  const commit = git(ROOT, "rev-parse", "--verify", "--end-of-options", `${revision}^{commit}`);
  git(ROOT, "clone", "--quiet", "--shared", "--no-checkout", ".", checkout);
  git(checkout, "checkout", "--quiet", "--detach", commit);
  const env = { ...Deno.env.toObject(), DENO_INSTALL_ROOT: folder };
  execFileSync(Deno.execPath(), ["task", "-q", "install"], { cwd: checkout, env });
  // Its rounds go through this checkout's `medians`, where the two installs take turns.
  Deno.writeTextFileSync(
    join(checkout, "bench", "support", "measure.ts"),
    `export * from ${JSON.stringify(import.meta.resolve("./measure.ts"))};\n`,
  );
  return { checkout, launcher: join(folder, "bin", "lmctl") };
}
