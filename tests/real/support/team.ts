/** A team of real CLIs in a sandbox, with a scripted model behind them. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { Sandbox } from "../../support/sandbox.ts";
import { installClis, pointAtModel } from "./install.ts";
import { type Received, ScriptedModel } from "./model.ts";
import type { Recipe } from "./recipe.ts";
import type { Message } from "./wire/format.ts";

/** What the CLIs and the scripts run, besides what any sandbox has. */
const PROGRAMS = ["bash", "ls", "touch", "printenv", "uname", "which", "grep", "sed", "tr", "rm"];

export class RealTeam extends Sandbox {
  readonly model = new ScriptedModel();

  /** Installs the CLIs and writes `team.lmctl`, given each member's pairs. It doesn't seed. */
  static async create(recipes: Recipe[], members: string[]): Promise<RealTeam> {
    const path = await installClis(recipes);
    const team = new RealTeam();
    for (const name of PROGRAMS) team.link(name);
    Object.assign(team.env, {
      PATH: [team.bin, ...path].join(":"),
      SHELL: join(team.bin, "bash"),
      ...pointAtModel(recipes, team.home, team.model.origin),
    });
    team.write("team.lmctl", members.map((pairs) => `_MEMBER_ ${pairs}\n`).join(""));
    return team;
  }

  seedAll(): Promise<string> {
    return this.ok(["seed", "team.lmctl"]);
  }

  /** Makes the project a repository with one commit, "start". */
  async initGit(): Promise<void> {
    await this.git(["init"]);
    await this.git(["commit", "--allow-empty", "-m", "start"]);
  }

  /** Runs a turn that must succeed, and gives the last line of `chat --json`. */
  async chat(alias: string, text: string) {
    const outcome = await this.tryChat(alias, text);
    assert.equal(outcome.status, "ok", JSON.stringify(outcome));
    return outcome;
  }

  /** Gives the last line of `chat --json`, however the turn ends. */
  tryChat(alias: string, text: string) {
    return this.json(["chat", `team.lmctl:${alias}`, "--prompt-file", "-"], { stdin: text });
  }

  /** A value on a member's line. */
  pair(alias: string, key: string): string | undefined {
    return pairPattern(key).exec(this.#line(alias))?.[1].replaceAll('"', "");
  }

  setPair(alias: string, key: string, value: string): void {
    const line = this.#line(alias);
    const changed = `${line.replace(pairPattern(key), "")} ${key}="${value}"`;
    this.write("team.lmctl", this.read("team.lmctl").replace(line, () => changed));
  }

  override async [Symbol.asyncDispose](): Promise<void> {
    await super[Symbol.asyncDispose]();
    await this.model[Symbol.asyncDispose]();
  }

  #line(alias: string): string {
    const line = this.read("team.lmctl").split("\n").find((line) =>
      line.includes(`alias=${alias} `)
    );
    assert.ok(line, `the team has no ${alias}`);
    return line;
  }
}

/** All that one side said in a request, oldest first. */
export function said(request: Received, role: Message["role"]): string {
  const own = request.messages.filter((message) => message.role === role);
  return own.map(({ text }) => text).join("\n");
}

function pairPattern(key: string): RegExp {
  return new RegExp(` ${key}=("[^"]*"|\\S*)`);
}
