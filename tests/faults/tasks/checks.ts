/** What must hold of a backlog once a run has gone to its end. Each check yields its faults. */
import { dirname, join } from "node:path";
import { sleep } from "../../../team/time.ts";
import { processesLeft } from "../processes.ts";
import { type Backlog, ROUNDS } from "./backlog.ts";
import type { Project } from "./project.ts";
import { BRANCH, GIT } from "./steps.ts";

/** Every commit that the branch or the remote ever had passes, and has passed a check of lmctl's. */
export async function* everyCommitPasses({ box, steps, remote }: Project) {
  const tips = (await box.git(["log", "-g", "--format=%H", BRANCH])).split("\n");
  const places = [
    { dir: box.dir, log: await box.git(["log", "--format=%T %s", ...tips, "^main"]) },
    { dir: remote?.dir, log: remote?.git("log", "--format=%T %s", "--reflog", "--all", "^main") },
  ];
  const passed = new Set(steps.noted("passed"));
  for (const [at, { dir, log = "" }] of places.entries()) {
    if (!log) continue;
    const [cwd, stdin] = [`${box.root}/clone-${at}`, `${log}\n`];
    await box.git(["clone", "-q", "--shared", dir!, cwd]);
    const script = `while read -r tree id; do
      ${GIT} read-tree --reset -u $tree && (. ./rules.sh) >/dev/null || echo $id; done`;
    const { stdout, stderr } = await box.spawn("sh", ["-c", script], { cwd, stdin }).done;
    for (const id of `${stdout}${stderr}`.split("\n").filter(Boolean)) {
      yield `${id} fails the check in ${dir}`;
    }
    for (const [tree, id] of log.split("\n").map((line) => line.split(" "))) {
      if (!passed.has(tree)) yield `${id} is unchecked in ${dir}`;
    }
  }
}

/** Each task ends as it should, and has landed its own file once, or nothing at all. */
export async function* tasksAccountedFor({ box }: Project, { planned }: Backlog) {
  const tasks = await box.tasks();
  const log = await box.git(["log", "--format=>%H %s", "--name-only", `main..${BRANCH}`]);
  const commits = log.split(">").slice(1).map((entry) => entry.trim().split(/\s+/));
  const held = (await box.git(["for-each-ref", "--format=%(objectname)"])).split("\n");
  for (const { id, file, ends, after, retries = 0, dropped } of planned) {
    const { state, reason, errorKind, commit, rounds, worktree } = tasks[id] ?? { state: "lost" };
    const isBlocked = after?.some((other) => tasks[other]?.state === "dropped");
    const mayBe = [
      ...dropped === "surely" ? [] : isBlocked ? ["blocked"] : ends,
      dropped && "dropped",
    ];
    if (!mayBe.includes(state)) yield `${id} is ${state}: ${reason}`;
    if (state === "failed" && !/^(check|review|merge)_/.test(errorKind)) yield `${id}: ${reason}`;
    if (state === "failed" && !box.exists(worktree)) yield `${id} has lost its folder`;
    if (state === "failed" && !held.includes(commit)) yield `${id} has lost its candidate`;
    if (state === "dropped" && !await box.git(["for-each-ref", "--contains", commit])) {
      yield `${id} has lost its commit`;
    }
    // A conflict costs no round, and comes each time that the file's other writer lands or leaves.
    const rival = planned.find((other) => other.id !== id && file && other.file === file);
    const free = rival ? 1 + retries + (rival.retries ?? 0) : 0;
    if (rounds > (1 + retries) * ROUNDS + free) yield `${id} had ${rounds} rounds`;
    const own = commits.filter(([, subject]) => subject === id).join(" and ");
    const due = state === "landed" ? [commit, id, file].join() : "";
    if (own !== due) yield `${id} is ${state}, but landed [${own}]`;
  }
  const states = planned.map(({ id }) => [id, tasks[id]?.state]);
  for (const [id, state] of states.filter(([id]) => id.endsWith("-left"))) {
    const other = tasks[id.replace("left", "right")]?.state;
    if (state === "failed" && other === "failed") yield `neither ${id} nor its rival has landed`;
  }
}

export function* checksStartClean({ steps }: Project) {
  for (const file of steps.noted("inherited")) yield `a check found ${file}`;
}

export async function* repositoryWhole({ box }: Project) {
  const { code, stdout, stderr } = await box.spawn("git", ["fsck", "--no-dangling"]).done;
  if (code !== 0) yield stdout + stderr;
}

export async function* nothingLeftOver(project: Project) {
  const { box } = project;
  // A task may have begun before the work that it needs was dropped.
  const unfinished = Object.values(await box.tasks())
    .filter(({ state, worktree }) => state === "failed" || (state === "blocked" && worktree));
  for (const branch of (await box.git(["branch", "--format=%(refname:short)"])).split("\n")) {
    if (!["main", BRANCH].includes(branch)) yield `the branch ${branch} is left`;
  }
  const worktrees = (await box.git(["worktree", "list"])).split("\n");
  if (worktrees.length !== 1) yield `the repository lists worktrees: ${worktrees}`;
  const kept = unfinished.flatMap(({ worktree }) => [worktree, `${worktree}.lmctl`]);
  for (const folder of ["worktrees", "checkouts"].map((name) => join(box.lmctlHome, name))) {
    for (const { name } of box.exists(folder) ? Deno.readDirSync(folder) : []) {
      if (name !== ".scratch" && !kept.includes(join(folder, name))) yield `${name} is left`;
    }
  }
  const refs = await box.git(["for-each-ref", "--format=%(refname)", "refs/lmctl/workspaces"]);
  const holders = new Set(refs.split("\n").filter(Boolean).map(dirname));
  if (holders.size !== unfinished.length) {
    yield `${unfinished.length} folders are kept, but these have refs: ${[...holders]}`;
  }
  const changed = await box.git(["status", "--porcelain"]);
  if (changed) yield `the checkout has changed: ${changed}`;
  const { turns } = await box.json(["status"]);
  for (const turn of turns) yield `status still shows ${JSON.stringify(turn)}`;
  yield* noProcessLeft(project);
  yield* await project.hosts?.leftovers() ?? [];
}

export async function* noProcessLeft({ box, hosts }: Project) {
  for (const { command } of await processesLeft(box)) yield `still running: ${command}`;
  const onHost = async () => await hosts?.hosts[0].processes() ?? [];
  let left = await onHost();
  for (let pause = 100; left.length > 0 && pause < 30_000; pause *= 2) {
    left = await sleep(pause).then(onHost);
  }
  for (const command of left) yield `still running on the ssh host: ${command.slice(0, 120)}`;
}
