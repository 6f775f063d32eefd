/** Has the repository's pre-commit and commit-msg hooks judge a commit, as `git commit` would. */
import { join } from "node:path";
import {
  entriesBetween,
  git,
  gitOutput,
  scratchCommit,
  SUBMODULE_MODE,
  treeOf,
  treeWith,
} from "../../base/git/mod.ts";
import { isGone, plainFileText, removePath } from "../../base/platform/mod.ts";
import type { Checkouts, ReadyCheckout } from "./checkouts.ts";
import { hooksFor } from "./choose_hooks.ts";
import { type HookName, type Hooks, installHooks } from "./find_hooks.ts";
import { undoHookChanges } from "./hook_changes.ts";
import type { HookFailure, HookJob, HookResult } from "./runner.ts";

/** A checkout with the change staged, and what is needed to run a hook in it. */
interface Trial extends HookJob {
  checkout: ReadyCheckout;
  hooks: Hooks;
  env: Record<string, string>;
  /** The files that the candidate changed, which a hook may reformat. */
  changed: ReadonlySet<string>;
  isHookFile(path: string): boolean;
}

const HOOK_TIMEOUT_MS = 30 * 60_000;
const MESSAGE_FILE = ".git/COMMIT_EDITMSG";
/** As a shell exits when it can't find or start a program. */
const CANNOT_RUN = [126, 127];

export async function runHooks(checkouts: Checkouts, job: HookJob): Promise<HookResult> {
  const top = checkouts.options.checkout;
  const [tree, found] = await Promise.all([
    job.tree ?? treeOf(top, job.commit),
    hooksFor(checkouts, job.base, job.signal),
  ]);
  const untouched = { tree, message: job.message };
  if (!found) return untouched;
  const { hooks } = found;
  const base = await gitOutput(top, ["rev-parse", "--verify", `${job.base}^{commit}`]);
  const changes = await entriesBetween(top, base, job.commit);
  const { entries, isHookFile } = await undoHookChanges(found.base, hooks, changes);
  const shown = entries.length === 0 ? tree : await treeWith(top, job.commit, entries);
  const commit = shown === tree ? job.commit : await scratchCommit(top, shown, [base]);
  const undone = new Set(entries.map(({ path }) => path));
  return await checkouts.use({ ...job, base, commit }, async (checkout, failure) => {
    if (failure) return { ...untouched, failure: { ...failure, hook: hooks.names[0] } };
    // Set-up ran the candidate's code, which may have changed a tracked hook.
    await checkout.files.checkOut(checkout.commit ?? commit);
    const result = await judgeStaged(shown, {
      ...job,
      base,
      checkout,
      hooks: checkout.usable(hooks),
      env: await variablesOfGit(top),
      changed: new Set(changes.map(({ path }) => path)),
      isHookFile: (path) => isHookFile(path) || undone.has(path),
    });
    if (result.failure) return { ...untouched, failure: result.failure };
    const reformatted = await entriesBetween(top, shown, result.tree);
    return { message: result.message, tree: await treeWith(top, job.commit, reformatted) };
  });
}

/** Runs the hooks with nothing staged. A commit-msg hook may well refuse the made-up message. */
export async function tryHooks(
  checkouts: Checkouts,
  job: Omit<HookJob, "base" | "message">,
): Promise<HookFailure | undefined> {
  const message = "chore: try the hooks";
  const { failure } = await runHooks(checkouts, { ...job, base: job.commit, message });
  if (failure?.hook !== "commit-msg" || failure.failedSetup || failure.timedOut) return failure;
  if (CANNOT_RUN.includes(failure.exitCode)) return failure;
  if (failure.log) removePath(failure.log);
}

async function judgeStaged(tree: string, trial: Trial): Promise<HookResult> {
  const { message, hooks, checkout } = trial;
  if (hooks.names.includes("pre-commit")) {
    let failure = await runHook("pre-commit", trial);
    const staged = tree;
    tree = await takeReformatting(trial, failure !== undefined) ?? tree;
    // The pre-commit framework fails whenever it has changed a file, and passes the second time.
    if (failure && !failure.timedOut && tree !== staged) {
      if (failure.log) removePath(failure.log);
      failure = await runHook("pre-commit", trial);
      tree = await takeReformatting(trial, false) ?? tree;
    }
    if (failure) return { tree, message, failure };
  }
  if (!hooks.names.includes("commit-msg")) return { tree, message };
  const failure = await runHook("commit-msg", trial);
  // The hook may have edited the message, as those do that add a Change-Id.
  await checkout.fetch([MESSAGE_FILE]);
  const edited = plainFileText(join(checkout.path, MESSAGE_FILE))?.trim();
  return { tree, message: edited && edited !== message.trim() ? edited : message, failure };
}

async function runHook(hook: HookName, trial: Trial): Promise<HookFailure | undefined> {
  const { checkout, hooks, timeoutMs = HOOK_TIMEOUT_MS } = trial;
  await checkout.files.writeGitFolder(trial.base, hooks.hooksPath);
  installHooks(hooks, checkout.path);
  const args = hook === "commit-msg" ? [MESSAGE_FILE] : [];
  if (hook === "commit-msg") {
    Deno.writeTextFileSync(join(checkout.path, MESSAGE_FILE), `${trial.message.trimEnd()}\n`);
  }
  const { signal, started, env } = trial;
  const result = await checkout.runHook({ name: hook, args, hooks }, {
    signal,
    started,
    env,
    timeoutMs,
  });
  if (result.exitCode !== 0) return { ...result, hook };
  removePath(result.log);
}

/**
 * Stages what a hook did to the candidate's own files, and the other files that it staged, and
 * gives the new tree. A hook that fails and deletes a file has done more than to reformat.
 */
async function takeReformatting(trial: Trial, hasFailed: boolean): Promise<string | undefined> {
  const { checkout, checkout: { files }, changed } = trial;
  const before = await files.listIndex();
  const isFile = (path: string): boolean => before.get(path)?.startsWith(SUBMODULE_MODE) === false;
  await checkout.fetch([".git/index", ...[...changed].filter(isFile)]);
  const after = await files.listIndex(join(checkout.path, ".git/index")).catch(() => before);
  const isDeleted = (path: string): boolean => isGone(join(checkout.path, path));
  const differing = [...new Set([...before.keys(), ...after.keys()])]
    .filter((path) => before.get(path) !== after.get(path));
  // `git add --all` would bring in a copied file such as .env, or what set-up made.
  const untracked = await checkout.hadFiles(differing.filter((path) => !before.has(path)));
  const staged = differing.filter((path) => !untracked.has(path));
  await checkout.fetch(staged);
  const modified = (await files.git(["ls-files", "-z", "--modified"])).split("\0")
    .filter((path) => changed.has(path) && !isDeleted(path));
  const paths = [...staged, ...modified].filter((path) => !trial.isHookFile(path));
  if (paths.length === 0 || (hasFailed && paths.some(isDeleted))) return undefined;
  await files.git(["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], { paths });
  return await files.git(["write-tree"]);
}

/** What `git commit` adds to a hook's environment. */
async function variablesOfGit(top: string): Promise<Record<string, string>> {
  const { stdout } = await git(top, ["var", "GIT_AUTHOR_IDENT"]);
  const [, name = "lmctl", email = "lmctl@localhost", date] = stdout.match(/^(.*) <(.*)> (.*)/) ??
    [];
  return {
    GIT_INDEX_FILE: ".git/index",
    GIT_EDITOR: ":",
    GIT_AUTHOR_NAME: name,
    GIT_AUTHOR_EMAIL: email,
    // lint-staged makes a stash, which needs a committer, and the user's may depend on the folder.
    GIT_COMMITTER_NAME: name,
    GIT_COMMITTER_EMAIL: email,
    ...date && { GIT_AUTHOR_DATE: `@${date}` },
  };
}
