/** What must hold of a backlog once a run has gone to its end. Each check yields its faults. */
import { dirname, join } from "node:path";
import type { Repository } from "../../support/repository.ts";
import { until } from "../../support/sandbox.ts";
import { processesOf } from "../processes.ts";
import { BRANCH, type Planned, ROUNDS } from "./project.ts";

export async function* everyCommitPasses(box: Repository) {
  await box.git(["clone", "-q", ".", `${box.root}/clone`]);
  const script = `for commit in $(git rev-list main..origin/${BRANCH}); do
    git checkout -q $commit && sh rules.sh >/dev/null || git log -1 --format=%s $commit; done`;
  const { stdout, stderr } = await box.spawn("sh", ["-c", script], { cwd: `${box.root}/clone` })
    .done;
  for (const id of `${stdout}${stderr}`.split("\n").filter(Boolean)) yield `${id} fails the check`;
}

/** Each task ends as it should, and has landed its own file once, or nothing at all. */
export async function* tasksAccountedFor(box: Repository, planned: Planned[]) {
  const tasks = await box.tasks();
  const log = await box.git(["log", "--format=>%H %s", "--name-only", `main..${BRANCH}`]);
  const commits = log.split(">").slice(1).map((entry) => entry.trim().split(/\s+/));
  const held = (await box.git(["for-each-ref", "--format=%(objectname)"])).split("\n");
  for (const { id, file, ends, retried } of planned) {
    const { state, reason, errorKind, commit, rounds, worktree } = tasks[id] ?? { state: "lost" };
    if (!ends.includes(state)) yield `${id} is ${state}: ${reason}`;
    if (state === "failed" && !/^(check|review|merge)_/.test(errorKind)) yield `${id}: ${reason}`;
    if (state === "failed" && !box.exists(worktree)) yield `${id} has lost its folder`;
    if (state === "failed" && !held.includes(commit)) yield `${id} has lost its candidate`;
    if (rounds > (retried ? 2 * ROUNDS : ROUNDS)) yield `${id} had ${rounds} rounds`;
    const own = commits.filter(([, subject]) => subject === id).join(" and ");
    const due = state === "landed" ? [commit, id, file].join() : "";
    if (own !== due) yield `${id} is ${state}, but landed [${own}]`;
  }
  const states = planned.map(({ id }) => [id, tasks[id]?.state]);
  for (const [id, state] of states.filter(([id]) => id.endsWith("-left"))) {
    const other = tasks[id.replace("left", "right")]?.state;
    if (state !== "landed" && other !== "landed") yield `neither ${id} nor its rival has landed`;
  }
}

export function* checksStartClean(box: Repository) {
  const found = box.read(`${box.home}/inherited`).split("\n").filter(Boolean);
  for (const file of found) yield `a check found ${file}`;
}

export async function* repositoryWhole(box: Repository) {
  const { code, stdout, stderr } = await box.spawn("git", ["fsck", "--no-dangling"]).done;
  if (code !== 0) yield stdout + stderr;
}

export async function* nothingLeftOver(box: Repository) {
  const failed = Object.values(await box.tasks()).filter(({ state }) => state === "failed");
  for (const branch of (await box.git(["branch", "--format=%(refname:short)"])).split("\n")) {
    if (!["main", BRANCH].includes(branch)) yield `the branch ${branch} is left`;
  }
  const worktrees = (await box.git(["worktree", "list"])).split("\n");
  if (worktrees.length !== 1) yield `the repository lists worktrees: ${worktrees}`;
  const kept = failed.flatMap(({ worktree }) => [worktree, `${worktree}.lmctl`]);
  for (const folder of ["worktrees", "checkouts"].map((name) => join(box.lmctlHome, name))) {
    for (const { name } of Deno.readDirSync(folder)) {
      if (name !== ".scratch" && !kept.includes(join(folder, name))) yield `${name} is left`;
    }
  }
  const refs = await box.git(["for-each-ref", "--format=%(refname)", "refs/lmctl/workspaces"]);
  const holders = new Set(refs.split("\n").filter(Boolean).map(dirname));
  if (holders.size !== failed.length) {
    yield `${holders.size} folders have refs, of ${failed.length}`;
  }
  const changed = await box.git(["status", "--porcelain"]);
  if (changed) yield `the checkout has changed: ${changed}`;
  const { turns } = await box.json(["status"]);
  for (const turn of turns) yield `status still shows ${JSON.stringify(turn)}`;
  yield* noProcessLeft(box);
}

export async function* noProcessLeft(box: Repository) {
  const none = async () => (await processesOf(box)).length === 0;
  await until("no process is left", none, 20_000).catch(() => {});
  for (const { command } of await processesOf(box)) yield `still running: ${command}`;
}
