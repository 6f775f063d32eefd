/** Which hooks judge a change: those that the user has, or else those that the base's set-up installs. */
import { join, relative, resolve } from "node:path";
import { LmctlError } from "../../error.ts";
import { git, gitOutput, listTree, type TreeFiles } from "../../base/git/mod.ts";
import type { BaseFiles } from "../guards/mod.ts";
import type { Checkouts } from "./checkouts.ts";
import { filesOutside, findHooks, type Hooks } from "./find_hooks.ts";
import type { JobResult } from "./runner.ts";
import { DEFAULT_HOOKS_PATH } from "./source.ts";

/** Without one of these, no set-up is run just to see whether it installs a hook. */
const SIGNS_OF_HOOKS = [
  ...[".husky", ".githooks", ".git-hooks", ".hooks", "githooks", ".pre-commit-config.yaml"],
  ...["lefthook.yml", ".lefthook.yml", "lefthook.yaml", "lefthook.toml"],
];

/** What a pool's set-up installs, for each version of those files. */
const installed = new WeakMap<Checkouts, Map<string, Hooks | undefined>>();

export async function hooksFor(
  checkouts: Checkouts,
  commit: string,
  signal: AbortSignal,
): Promise<{ hooks: Hooks; base: BaseFiles } | undefined> {
  const { checkout } = checkouts.options;
  let listing: Promise<TreeFiles> | undefined;
  const files = (): Promise<TreeFiles> => listing ??= listTree(checkout, commit);
  const own = await findHooks(await checkouts.source(), files);
  // A set-up's links aren't followed out of the sandbox, as an agent may have had them made.
  const hooks = own
    ? { ...own, outside: filesOutside(own) }
    : await hooksOfSetUp(checkouts, { commit, signal }, files);
  return hooks && { hooks, base: { checkout, files: await files() } };
}

/** It is the base that is set up for this, because a candidate could keep its hooks from being installed. */
async function hooksOfSetUp(
  checkouts: Checkouts,
  job: { commit: string; signal: AbortSignal },
  files: () => Promise<TreeFiles>,
): Promise<Hooks | undefined> {
  const { checkout, folder, setup } = checkouts.options;
  if (!setup) return undefined;
  const paths = SIGNS_OF_HOOKS.flatMap((name) => [name, join(folder, name)]);
  const signs = await gitOutput(checkout, [
    "--literal-pathspecs",
    "ls-tree",
    job.commit,
    "--",
    ...paths,
  ]);
  if (signs === "") return undefined;
  const known = installed.get(checkouts) ?? new Map<string, Hooks | undefined>();
  installed.set(checkouts, known);
  if (known.has(signs)) return known.get(signs);
  let found = await setUpBase(checkouts, job, files);
  if (found.failure) found = await setUpBase(checkouts, job, files);
  const { hooks, failure } = found;
  if (!failure) known.set(signs, hooks);
  if (hooks || !failure) return hooks;
  // To go on would let work past the hooks, and to refuse it would blame it for the base.
  const { exitCode, output } = failure;
  const what =
    `Cannot tell which hooks set-up installs: without the work, \`${setup}\` exited with ${exitCode}`;
  throw new LmctlError("invalid", `${what}\n${output}`.trim(), {
    hint: "correct setup= or what it needs, or add --no-verify to leave the hooks out",
    details: { setup: { command: setup, exitCode, output } },
  });
}

function setUpBase(
  checkouts: Checkouts,
  job: { commit: string; signal: AbortSignal },
  files: () => Promise<TreeFiles>,
): Promise<{ hooks?: Hooks; failure?: JobResult }> {
  return checkouts.use({ ...job, alwaysSetUp: true }, async (ready, failure) => {
    const { path: top } = ready;
    await ready.fetch([".git/config", DEFAULT_HOOKS_PATH]);
    const commonDir = join(top, ".git");
    const asked = ["config", "--file", join(commonDir, "config"), "core.hooksPath"];
    const hooksPath =
      ready.pathHere((await git(checkouts.options.checkout, asked)).stdout.trim()) ||
      (await checkouts.source()).hooksPath;
    // husky's hooks run those one folder up.
    if (hooksPath) await ready.fetch([relative(top, resolve(top, hooksPath)).replace(/\/_$/, "")]);
    return { hooks: await findHooks({ checkout: top, commonDir, hooksPath }, files), failure };
  });
}
