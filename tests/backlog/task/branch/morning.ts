/** A project after a night's run, and what a person does there in the morning. */
import assert from "node:assert/strict";
import { LANDED, ScriptedProject, teamWith } from "../../../support/scripted_project.ts";

export const adds = (name: string) => `echo ${name} > ${name}.txt`;

/** A project in which these tasks have landed, in their order. A name alone adds a file. */
export async function morningAfter(
  tasks: string | Parameters<ScriptedProject["addTasks"]>[0],
  { team = teamWith(), files = {} } = {},
) {
  const box = await ScriptedProject.with(team, files);
  await night(box, tasks);
  return box;
}

export async function night(
  box: ScriptedProject,
  tasks: string | Parameters<ScriptedProject["addTasks"]>[0] = {},
  ...flags: string[]
) {
  const named = typeof tasks === "string"
    ? Object.fromEntries(tasks.split(" ").map((name) => [name, adds(name)]))
    : tasks;
  if (Object.keys(named).length > 0) await box.addTasks(named);
  const result = await box.runTasks("--parallel", "1", ...flags);
  assert.equal(result.code, 0, result.stdout + result.stderr);
  return result;
}

/** The subjects of the commits that the branch has on top of main, oldest first, without "Do ". */
export async function onBranch(box: ScriptedProject, base = "main") {
  const log = await box.git(["log", "--reverse", "--format=%s", `${base}..${LANDED}`]);
  return log.split("\n").filter(Boolean).map((subject) => subject.replace(/^Do /, "")).join(" ");
}

/** Each task's state, with `taken` for a landed one that is. */
export async function fates(box: ScriptedProject) {
  return Object.values(await box.tasks())
    .map(({ id, state, taken }) => `${id}:${taken ? "taken" : state}`).join(" ");
}

export async function squash(box: ScriptedProject, message?: string) {
  await box.git(["merge", "-q", "--squash", LANDED]);
  await box.git(["commit", "-q", ...message ? ["-m", message] : ["--no-edit"]]);
}

/** Does something with the landing branch checked out. */
export async function onTheBranch(box: ScriptedProject, work: () => Promise<unknown>) {
  await box.git(["switch", "-q", LANDED]);
  await work();
  await box.git(["switch", "-q", "main"]);
}

export async function commitFile(box: ScriptedProject, file: string, text: string, subject = file) {
  box.write(file, text);
  await box.git(["add", file]);
  await box.git(["commit", "-q", "--author", "Owner <owner@example.com>", "-m", subject]);
}

/** Has git forget all that no ref leads to. */
export async function collectGarbage(box: ScriptedProject) {
  await box.git(["reflog", "expire", "--expire=now", "--all"]);
  await box.git(["gc", "-q", "--prune=now"]);
}
