/** Writes a commit's files into a folder. git runs under the user's config, never the folder's. */
import { join } from "node:path";
import {
  entriesBetween,
  foreignFolder,
  git,
  gitDirIn,
  gitOutput,
  isSparseCheckout,
  nulSeparated,
  SUBMODULE_MODE,
} from "../../base/git/mod.ts";
import { isFolder } from "../../base/platform/mod.ts";
import { borrowedObjects } from "../../programs/sandbox/mod.ts";
import { readSource, type Source, writeGitFolder } from "./source.ts";

/** With these, git trusts no stale record of a file. */
const EXACT_STAT = ["-c", "core.trustctime=true", "-c", "core.checkStat=default"];

/** The tracked files of a checkout, or of a submodule in it, with an index that no job can reach. */
export class TrackedFiles {
  readonly #source: Source;
  readonly #path: string;
  readonly #index: string;
  readonly #submodules = new Map<string, TrackedFiles>();
  /** Each file's mode, object and stage, by its path. */
  entries: ReadonlyMap<string, string> = new Map();

  constructor(source: Source, path: string, index: string) {
    this.#source = source;
    this.#path = path;
    this.#index = index;
  }

  /** git writes the files that differ or are missing, so the others keep their times. */
  async checkOut(commit: string): Promise<void> {
    await this.git(["read-tree", "--reset", "-u", commit]);
    if (isSparseCheckout(this.#source)) await this.#writeChangedFiles(commit);
    this.entries = await this.listIndex();
    for (const [path, entry] of this.entries) {
      if (entry.startsWith(SUBMODULE_MODE)) await this.#fill(path, entry.split(" ")[1]);
    }
    await this.writeGitFolder(commit);
  }

  /** Gives the folder a new `.git`, in which all that differs from `head` is staged. */
  writeGitFolder(head: string, hooksPath?: string): Promise<void> {
    return writeGitFolder(this.#source, { path: this.#path, index: this.#index, head, hooksPath });
  }

  /** The user's folders of objects, which git in this folder reads. */
  borrowed(): string[] {
    const ofSubmodules = [...this.#submodules.values()].flatMap((files) => files.borrowed());
    return [...borrowedObjects(this.#source.commonDir), ...ofSubmodules];
  }

  /** Whether a path is the `.git` of this repository or of a submodule. */
  isGitFolder(path: string): boolean {
    return path === ".git" || path.endsWith("/.git") &&
        [...this.#submodules].some(([folder, files]) =>
          path.startsWith(`${folder}/`) && files.isGitFolder(path.slice(folder.length + 1))
        );
  }

  async listIndex(index?: string): Promise<Map<string, string>> {
    const listed = await this.git(["ls-files", "--stage", "-z"], { index });
    return new Map(
      [...listed.matchAll(/([^\t]+)\t([^\0]+)\0/g)].map(([, entry, path]) => [path, entry]),
    );
  }

  git(
    args: string[],
    { paths, index = this.#index }: { paths?: string[]; index?: string } = {},
  ): Promise<string> {
    const folder = foreignFolder(this.#source, { path: this.#path, index });
    const sparse = ["-c", `core.sparseCheckout=${isSparseCheckout(this.#source)}`];
    return gitOutput(folder, [...EXACT_STAT, ...sparse, ...args], {
      input: paths && nulSeparated(paths),
    });
  }

  /** Work may reach outside a sparse checkout's folders, and the check must see that too. */
  async #writeChangedFiles(commit: string): Promise<void> {
    const changed = await entriesBetween(this.#source.checkout, "HEAD", commit);
    const paths = changed.filter(({ status }) => status !== "D").map(({ path }) => path);
    const write = ["checkout-index", "--force", "--index", "--ignore-skip-worktree-bits"];
    await this.git([...write, "-z", "--stdin"], { paths });
  }

  /** A submodule stays empty if the user's own is empty, or lacks the commit. */
  async #fill(folder: string, commit: string): Promise<void> {
    const [from, to] = [join(this.#source.checkout, folder), join(this.#path, folder)];
    if (!isFolder(to) || !gitDirIn(from) || !(await git(from, ["cat-file", "-e", commit])).ok) {
      return;
    }
    const files = this.#submodules.get(folder) ??
      new TrackedFiles(await readSource(from), to, `${this.#index}-${this.#submodules.size}`);
    this.#submodules.set(folder, files);
    await files.checkOut(commit);
  }
}
