/** Reads and moves the branches of a remote. No ref of the user's changes but git's own copies. */
import { git, gitOutput, setRef, startGit } from "../../base/git/mod.ts";
import { LmctlError } from "../../error.ts";
import { excerpt } from "../../words.ts";
import type { Forge } from "./forge.ts";
import { type ClientResult, finishClient } from "./run_client.ts";

export interface RemoteOptions {
  checkout: string;
  /** The remote that work is merged into, and the one that branches go to. In a fork they differ. */
  name: string;
  pushName: string;
  /** Where the first of those is. A folder has no address. */
  addresses: URL[];
  /** The branch there that the user's base follows, if it follows one. */
  upstream?: string;
  forge?: Forge;
  signal: AbortSignal;
}

/** The branches that matter, as the remote had them at one moment. */
export interface RemoteBranches {
  /** The branch that pull requests are for. */
  base: string;
  tips: Map<string, string>;
}

const NO_LOGIN =
  /Authentication failed|could not read (Username|Password)|Permission denied \(|error: 401/i;
const PROGRESS = /\d+% \(|(Enumerating|Counting) objects|Total \d+|Processing \d+|^remote: \.?$/;

export class Remote {
  readonly checkout: string;
  readonly name: string;
  readonly addresses: readonly URL[];
  /** Undefined if the remote is a plain git server. */
  readonly forge?: Forge;
  readonly #options: RemoteOptions;
  #base?: string;

  constructor(options: RemoteOptions) {
    this.checkout = options.checkout;
    this.name = options.name;
    this.addresses = options.addresses;
    this.forge = options.forge;
    this.#options = options;
  }

  /** Lists lmctl's branches, the base and any `others`. */
  async branches(others: readonly string[] = []): Promise<RemoteBranches> {
    const { name, pushName, upstream } = this.#options;
    const base = this.#base ?? upstream ?? await this.#defaultBranch();
    const tips = await this.#tips(name, ["lmctl/*", base, ...others]);
    if (!tips.has(base) && this.#base === undefined && upstream) {
      this.#base = await this.#defaultBranch();
      return await this.branches(others);
    }
    if (!tips.has(base)) throw noBase(name);
    this.#base = base;
    const ours = name === pushName ? [] : await this.#tips(pushName, ["lmctl/*"]);
    return { base, tips: new Map([...tips, ...ours]) };
  }

  /** Makes sure that a branch's tip is in the user's repository. */
  async fetch(branch: string, commit: string): Promise<void> {
    const complete = ["rev-list", "--quiet", "--objects", commit, "--not", "--all"];
    if ((await git(this.checkout, complete)).ok) return;
    const isOurs = branch.startsWith("lmctl/");
    const from = isOurs ? this.#options.pushName : this.name;
    const alone = ["--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-gc"];
    await this.#read(from, ["fetch", "--progress", ...alone, from, commit]);
    // The next fetch then brings only what is newer.
    if (!isOurs) await setRef(this.checkout, "refs/lmctl/fetched", { to: commit });
  }

  /**
   * Points one of lmctl's branches at a commit, if it is still at `lease` (or doesn't exist, if that
   * is undefined). It gives what the server said, or undefined if the branch had moved.
   */
  async push(
    branch: string,
    { commit, lease }: { commit: string; lease: string | undefined },
  ): Promise<string | undefined> {
    const { pushName: to } = this.#options;
    const ref = `refs/heads/${branch}`;
    // lmctl's git runs no hooks, and it is a hook that uploads large files.
    if (await this.#usesLfs(commit)) await this.#read(to, ["lfs", "push", to, commit]);
    const alone = ["--no-follow-tags", "--no-recurse-submodules", "--no-mirror"];
    const flags = ["--porcelain", "--progress", `--force-with-lease=${ref}:${lease ?? ""}`];
    const result = await this.#run(to, ["push", ...flags, ...alone, to, `${commit}:${ref}`]);
    const answer = linesOf(result.stderr).filter((line) => line.startsWith("remote:")).join("\n");
    if (result.code === 0) return answer;
    const refusal = result.stdout.match(/^!\t.*\t(.*)$/m)?.[1];
    if (refusal?.includes("stale info") || /cannot lock ref/.test(answer)) return undefined;
    if (!refusal?.includes("rejected")) throw failure(to, result);
    throw new LmctlError("invalid", `${to} refused ${branch}: ${refusal}\n${answer}`.trim(), {
      hint: "if a rule protects that branch, have it let you push to lmctl/**",
    });
  }

  /** Without `--heads`, GitHub would send a ref for every pull request that there ever was. */
  async #tips(remote: string, branches: readonly string[]): Promise<Map<string, string>> {
    const refs = branches.map((branch) => `refs/heads/${branch}`);
    const listed = await this.#read(remote, ["ls-remote", "--heads", remote, ...refs]);
    const lines = listed.matchAll(/^([\da-f]{40,})\trefs\/heads\/(.+)$/gm);
    return new Map(lines.map(([, commit, branch]) => [branch, commit]));
  }

  async #defaultBranch(): Promise<string> {
    const listed = await this.#read(this.name, ["ls-remote", "--symref", this.name, "HEAD"]);
    const branch = listed.match(/^ref: refs\/heads\/(.+)\tHEAD$/m)?.[1];
    if (branch === undefined) throw noBase(this.name);
    return branch;
  }

  async #usesLfs(commit: string): Promise<boolean> {
    const search = ["grep", "-q", "filter=lfs", commit, "--", "*.gitattributes"];
    return (await git(this.checkout, search)).ok &&
      await gitOutput(this.checkout, ["config", "--default=", "filter.lfs.clean"]) !== "";
  }

  async #read(remote: string, args: string[]): Promise<string> {
    const result = await this.#run(remote, args);
    if (result.code !== 0) throw failure(remote, result);
    return result.stdout;
  }

  #run(peer: string, args: string[]): Promise<ClientResult> {
    const { signal } = this.#options;
    signal.throwIfAborted();
    const settings = this.forge?.gitSettings.flatMap((setting) => ["-c", setting]) ?? [];
    // A trace would show the login.
    const env = { GIT_LFS_FORCE_PROGRESS: "1", GIT_TRACE_CURL: undefined, GH_DEBUG: undefined };
    return finishClient(startGit(this.checkout, [...settings, ...args], { env }), { peer, signal });
  }
}

function noBase(remote: string): LmctlError {
  return new LmctlError("invalid", `Cannot publish: ${remote} has no branch to merge work into`, {
    hint: `push yours first, with \`git push -u ${remote} HEAD\``,
  });
}

function failure(remote: string, { stderr }: ClientResult): LmctlError {
  const said = excerpt(linesOf(stderr).join(" "), 500);
  return NO_LOGIN.test(said)
    ? new LmctlError("auth_required", `git can't log in to ${remote}: ${said}`, {
      hint: `see that \`git push ${remote}\` works without asking for anything`,
    })
    : new LmctlError("unreachable", `git failed to talk to ${remote}: ${said}`);
}

function linesOf(stderr: string): string[] {
  return stderr.split(/[\r\n]+/).map((line) => line.trimEnd())
    .filter((line) => /[^\s]/.test(line.replace(/^remote:/, "")) && !PROGRESS.test(line));
}
