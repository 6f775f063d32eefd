/** A repository with scripted agents, whose origin is on the stand-in for GitHub. */
import assert from "node:assert/strict";
import { until } from "../../support/sandbox.ts";
import { ScriptedProject, teamWith } from "../../support/scripted_project.ts";
import { GitHubStandIn } from "./stand_in.ts";

export class GitHubProject {
  private constructor(readonly box: ScriptedProject, readonly hub: GitHubStandIn) {}

  static async with({ team = teamWith(), files = {}, host = undefined, login = undefined } = {}) {
    const project = new GitHubProject(
      await ScriptedProject.with(team, files),
      new GitHubStandIn(host),
    );
    await project.hub.connect(project.box, { login });
    return project;
  }

  /** Adds tasks, and lands them with no `--publish`. */
  async land(tasks: Parameters<ScriptedProject["addTasks"]>[0]) {
    await this.box.addTasks(tasks);
    const { code, stdout, stderr } = await this.box.runTasks("--parallel", "1");
    assert.equal(code, 0, stdout + stderr);
  }

  /** Adds tasks, and lands and publishes them. */
  async publish(tasks: Parameters<ScriptedProject["addTasks"]>[0]) {
    await this.box.addTasks(tasks);
    return await this.run("--parallel", "1");
  }

  /** Runs with `--publish`, expects exit code 0, and gives all that it printed. */
  async run(...flags: string[]) {
    const { code, stdout, stderr } = await this.box.runTasks("--publish", ...flags);
    assert.equal(code, 0, stdout + stderr);
    return stdout + stderr;
  }

  /** Starts a run that follows. `until` fails as soon as that run has ended. */
  follow(...flags: string[]) {
    const run = this.box.start(["task", "run", "--publish", "--follow", ...flags]);
    return Object.assign(run, {
      until: (what: string, condition: () => unknown) =>
        until(what, () => (assert.ok(!run.exited, String(run)), condition())),
    });
  }

  /** Waits until a run that follows has looked at its pull requests from start to end once more. */
  async anotherLook() {
    const looks = () => this.hub.asked.filter(({ what }) => what.includes("mergeable")).length;
    const before = looks();
    await until("the run has looked again", () => looks() > before + 1);
  }

  /** A task's latest pull request, with its branch's commit as it is now. */
  pullOf(id: string) {
    this.hub.sync();
    return this.hub.pulls.findLast(({ branch }) => branch.startsWith(`lmctl/team/${id}-`))!;
  }

  async [Symbol.asyncDispose]() {
    await this.box[Symbol.asyncDispose]();
    await this.hub[Symbol.asyncDispose]();
  }
}

/** The files under a folder that have a text in them. */
export function filesWith(text: string, folder: string) {
  const { stdout } = new Deno.Command("grep", { args: ["-rlF", "-D", "skip", text, folder] })
    .outputSync();
  return new TextDecoder().decode(stdout).split("\n").filter(Boolean);
}
