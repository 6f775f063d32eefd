/** A sandbox whose project is a git repository, for tests of checks and tasks on `mock`. */
import type { SQLInputValue } from "node:sqlite";
import type { TaskView } from "../../team/backlog/task/mod.ts";
import { Sandbox } from "./sandbox.ts";
import { openStore } from "./store.ts";

export class Repository extends Sandbox {
  /** Commits the files and `team.lmctl`. Nothing is seeded. */
  static async with(teamfile: string, files: Record<string, string> = {}) {
    const box = new Repository();
    for (const name of ["grep", "touch", "ls"]) box.link(name);
    for (const [name, text] of Object.entries({ ...files, "team.lmctl": teamfile })) {
      box.write(name, text);
    }
    await box.git(["init", "-q"]);
    await box.commit();
    return box;
  }

  async commit() {
    await this.git(["add", "--all"]);
    await this.git(["commit", "-q", "--allow-empty", "-m", "Commit"]);
  }

  /** The team's tasks, by id. */
  async tasks() {
    const { tasks }: { tasks: TaskView[] } = await this.json(["task", "list"]);
    return Object.fromEntries(tasks.map((task) => [task.id, task]));
  }

  /** Each task's state, and its kind of error if it has one. */
  async states() {
    return Object.fromEntries(
      Object.values(await this.tasks()).map(({ id, state, errorKind }) => [
        id,
        errorKind ? `${state} ${errorKind}` : state,
      ]),
    );
  }

  add(id: string, script: string, ...flags: string[]) {
    this.copyEmptyStore();
    return this.ok(["task", "add", `Task ${id}\n${script}`, "--id", id, ...flags]);
  }

  query(sql: string, ...parameters: SQLInputValue[]) {
    using db = openStore(this);
    return db.prepare(sql).all(...parameters);
  }

  /** What a member or side session was sent, turn by turn. */
  prompts(alias: string): string[] {
    return this.query(
      `SELECT prompt FROM turns JOIN members ON members.id = member_id
       WHERE alias = ? AND kind NOT IN ('seed', 'check', 'review') ORDER BY turns.id`,
      alias,
    ).map(({ prompt }) => String(prompt));
  }
}

/**
 * A check that fails while any file says `bad`. `mock` acts on the lines that it is sent, so with a
 * file that says `bad fixable` the output tells it how to mend that file.
 */
export const CHECK_SCRIPT = `
echo run >> "$HOME/checks"
for file in $(grep -l "bad fixable" *.txt 2>/dev/null); do echo "!write $file good"; done
! grep -H bad *.txt 2>/dev/null | grep .
`;
