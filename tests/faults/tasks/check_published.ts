/** What must hold of the remote once all that has landed is published. */
import type { Backlog } from "./backlog.ts";
import type { Project } from "./project.ts";

/** The landed tasks that have no branch on the remote, or on GitHub no pull request. */
export function unpublished({ remote, hub }: Project, { onBranch }: Backlog) {
  const branches = hub?.pulls.map(({ branch }) => branch) ?? [...remote!.tips().keys()];
  return onBranch.filter((id) => !branches.map(taskOf).includes(id));
}

/** Each task that has landed has one branch, one push and one pull request, with only its work. */
export async function* publishedOnce(project: Project, backlog: Backlog) {
  const { box, remote, hub } = project;
  if (!remote) return;
  for (const id of unpublished(project, backlog)) yield `${id} isn't published`;
  const again = await box.json(["task", "publish"]);
  for (const { id, outcome, reason } of again.tasks) {
    if (outcome !== "current") yield `publishing again, ${id} is ${outcome}: ${reason}`;
  }
  const tips = remote.tips();
  if (tips.get("main") !== await box.git(["rev-parse", "main"])) yield "main was pushed to";
  const branches = [...tips.keys()].filter((name) => name !== "main");
  for (const branch of branches) {
    const task = backlog.named(taskOf(branch));
    if (!backlog.hasLanded.has(task.id)) yield `${task.id} is published, but never landed`;
    if (branches.find((other) => taskOf(other) === task.id) !== branch) {
      yield `${task.id} has a second branch`;
    }
    // Work that has left the branch and landed again may be another, which is pushed too.
    const pushes = remote.git("log", "-g", "--format=%T", branch).split("\n");
    const most = 1 + (task.retries ?? 0);
    if (pushes.length > most || new Set(pushes).size < pushes.length) {
      yield `${task.id} was pushed ${pushes.length} times`;
    }
    const due = new Set([task, ...backlog.needs(task)].map(({ file }) => file));
    const files = remote.files(branch);
    if (`${files}` !== `${[...due].sort()}`) yield `the branch of ${task.id} has [${files}]`;
    const pulls = hub?.pulls.filter((pull) => pull.branch === branch) ?? [];
    if (pulls.length > 1) yield `${task.id} has ${pulls.length} pull requests`;
  }
}

function taskOf(branch: string) {
  return branch.replace(/^lmctl\/team\/(.*)-[0-9a-f]{8}(-\d+)?$/, "$1");
}
