/** A real bare repository on a server, and the commits that people make in it. */
import assert from "node:assert/strict";
import { join } from "node:path";

const PERSON = { NAME: "Maintainer", EMAIL: "maintainer@example.com" };

export class BareRepository {
  readonly dir: string;
  readonly env: Record<string, string> = { PATH: Deno.env.get("PATH")!, GIT_CONFIG_NOSYSTEM: "1" };

  constructor(root: string, readonly name: string) {
    this.dir = join(root, `${name}.git`);
    for (const [key, value] of Object.entries(PERSON)) {
      this.env[`GIT_AUTHOR_${key}`] = this.env[`GIT_COMMITTER_${key}`] = value;
    }
    Deno.mkdirSync(this.dir, { recursive: true });
    this.git("init", "-q", "--bare", "--initial-branch=main");
  }

  /** Runs git, and gives its output, or undefined if it fails. */
  tryGit(...args: string[]) {
    const env = { ...this.env, GIT_INDEX_FILE: join(this.dir, "index") };
    const result = new Deno.Command("git", { args, cwd: this.dir, clearEnv: true, env })
      .outputSync();
    return result.success ? new TextDecoder().decode(result.stdout).trimEnd() : undefined;
  }

  git(...args: string[]) {
    return this.tryGit(...args) ?? assert.fail(`git ${args.join(" ")} failed in ${this.name}`);
  }

  tips() {
    const lines = this.git(
      "for-each-ref",
      "--format=%(refname:strip=2) %(objectname)",
      "refs/heads",
    );
    return new Map(lines.split("\n").filter(Boolean).map((line) => line.split(" ")));
  }

  tip(branch: string) {
    return this.git("rev-parse", `refs/heads/${branch}`);
  }

  read(branch: string, path: string) {
    return this.tryGit("show", `${branch}:${path}`);
  }

  /** The commits that a branch has beyond another, oldest first. */
  commits(branch: string, base = "main") {
    return this.git("rev-list", "--reverse", `${base}..${branch}`).split("\n").filter(Boolean);
  }

  /** The files that a branch changes, as a pull request shows them. */
  files(branch: string, base = "main") {
    return this.git("diff", "--name-only", `${base}...${branch}`).split("\n").filter(Boolean);
  }

  contains(branch: string, commit: string) {
    return this.tryGit("merge-base", "--is-ancestor", commit, branch) !== undefined;
  }

  /** Pushes a person's commit to a branch. It gives nothing if the branch moved meanwhile. */
  push(branch: string, files: Record<string, string>, message = "A person's commit") {
    const parent = this.tip(branch);
    this.git("read-tree", parent);
    for (const [path, text] of Object.entries(files)) {
      Deno.writeTextFileSync(join(this.dir, "blob"), text);
      const blob = this.git("hash-object", "-w", "blob");
      this.git("update-index", "--add", "--cacheinfo", `100644,${blob},${path}`);
    }
    const commit = this.git("commit-tree", this.git("write-tree"), "-p", parent, "-m", message);
    return this.tryGit("update-ref", `refs/heads/${branch}`, commit, parent) === ""
      ? commit
      : undefined;
  }

  /** Merges a commit into a branch in one of GitHub's three ways. */
  merge(branch: string, head: string, how: "merge" | "squash" | "rebase") {
    let tip = this.tip(branch);
    for (const commit of how === "rebase" ? this.commits(head, tip) : [head]) {
      const tree = this.git("merge-tree", "--write-tree", tip, commit);
      const message = how === "rebase" ? this.git("log", "-1", "--format=%B", commit) : "Merged";
      const parents = ["-p", tip, ...how === "merge" ? ["-p", head] : []];
      tip = this.git("commit-tree", tree, ...parents, "-m", message);
    }
    this.git("update-ref", `refs/heads/${branch}`, tip);
  }
}
