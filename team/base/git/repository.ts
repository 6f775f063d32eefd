/** What lmctl needs to know of the user's repository, and how git runs as it in another folder. */
import { join, resolve } from "node:path";
import { ifExists, LmctlError } from "../../error.ts";
import { shellWord } from "../../words.ts";
import { homeFolder, realPath } from "../platform/mod.ts";
import { type ForeignFolder, git, gitFailure, gitFields, gitOutput } from "./run_git.ts";

export interface Repository {
  checkout: string;
  gitDir: string;
  /** It differs from `gitDir` if the user's checkout is itself a linked worktree. */
  commonDir: string;
  /** Its settings in the order that git reads them. `isLocal` ones are the repository's own. */
  settings: { key: string; value: string; isLocal: boolean }[];
}

/** Tasks start in quick succession, so what was read is kept for this long. */
const KEPT_MS = 10_000;
const kept = new Map<string, { repository: Promise<Repository>; readAt: number }>();

/** An index of lmctl's is one plain file, and nothing that git notes in it is taken on trust. */
const PLAIN_INDEX = [
  "core.splitIndex",
  "core.untrackedCache",
  "core.ignoreStat",
  "core.sparseCheckout",
  "index.sparse",
].map((key) => ({ key, value: "false" }));

/** The repository whose checkout has its top at a folder. */
export function repositoryAt(checkout: string): Promise<Repository> {
  const known = kept.get(checkout);
  if (known && Date.now() - known.readAt < KEPT_MS) return known.repository;
  const repository = readRepository(checkout);
  kept.set(checkout, { repository, readAt: Date.now() });
  repository.catch(() => kept.delete(checkout));
  return repository;
}

/** Where the repository that has its top in a folder keeps its data, if there is one. */
export function gitDirIn(folder: string): string | undefined {
  const entry = join(folder, ".git");
  const found = ifExists(() => Deno.statSync(entry));
  if (!found?.isFile) return found && entry;
  return resolve(folder, Deno.readTextFileSync(entry).replace(/^gitdir: |\n$/g, ""));
}

/** The value that counts for a key. Give its section and its name in lower case. */
export function settingOf({ settings }: Repository, key: string): string | undefined {
  return settings.findLast((setting) => setting.key === key)?.value;
}

/** Whether the user's checkout has only some of its files. */
export function isSparseCheckout(repository: Repository): boolean {
  return /^(true|yes|on|1)$/i.test(settingOf(repository, "core.sparsecheckout") ?? "");
}

/** Where git-lfs keeps the file with a SHA-256. */
export function lfsFile(repository: Repository, oid: string): string {
  const store = resolve(repository.commonDir, settingOf(repository, "lfs.storage") || "lfs");
  return join(store, "objects", oid.slice(0, 2), oid.slice(2, 4), oid);
}

/** Has git take a folder as a work tree of the user's repository, with an index of its own. */
export function foreignFolder(
  repository: Repository,
  { path, index }: { path: string; index: string },
): ForeignFolder {
  const { checkout, gitDir, settings } = repository;
  const filters = settings
    .filter(({ key }) => /^filter\..+\.(clean|smudge|process)$/.test(key))
    .map(({ key, value }) => ({ key, value: value && inCheckout(value, checkout) }));
  const quoted = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`;
  const parameters = [...PLAIN_INDEX, ...filters]
    .map(({ key, value }) => `${quoted(key)}=${quoted(value)}`).join(" ");
  const gitEnv = { GIT_DIR: gitDir, GIT_INDEX_FILE: index, GIT_CONFIG_PARAMETERS: parameters };
  return { path, checkout, gitEnv };
}

export function oldGitError(version?: string): LmctlError {
  const found = version ? `is ${version}` : "is older";
  return new LmctlError(
    "invalid",
    `Worktrees and tasks need git 2.38 or newer, but yours ${found}`,
    {
      hint: "install a newer git, and put it first on your PATH",
    },
  );
}

/** A filter may be a script in the tree, so it runs where the user's own copy of that is. */
function inCheckout(command: string, checkout: string): string {
  // These two look at the file of that name, and git-lfs 3.3 cuts its input short by that file's
  // size. With no files at all, it takes its settings from the user's index.
  const folder = /git[- ](lfs|annex)/.test(command) ? homeFolder("empty") : checkout;
  return `unset GIT_INDEX_FILE; export GIT_WORK_TREE=${shellWord(folder)}; ` +
    `cd "$GIT_WORK_TREE" || exit; ${command}`;
}

async function readRepository(checkout: string): Promise<Repository> {
  // The trace starts with git's version, which saves a process.
  const env = { GIT_TRACE2: "2", GIT_TRACE2_BRIEF: "1" };
  const [found, fields] = await Promise.all([
    git(checkout, ["rev-parse", "--git-dir", "--git-common-dir"], { env }).then(async (found) => {
      await refuseOldGit(checkout, found.stderr);
      return found;
    }),
    // An old git may not know these options, and is refused above.
    gitFields(checkout, ["config", "--list", "--show-scope", "-z"]).catch(async (thrown) => {
      await refuseOldGit(checkout, "");
      throw thrown;
    }),
  ]);
  if (!found.ok) {
    const stderr = found.stderr.match(/^fatal: .*/m)?.[0] ?? found.stderr;
    throw gitFailure(checkout, "rev-parse", { ...found, stderr });
  }
  const [gitDir, commonDir] = found.stdout.split("\n").map((dir) =>
    realPath(resolve(checkout, dir))
  );
  const settings: Repository["settings"] = [];
  for (let at = 0; at < fields.length; at += 2) {
    const [key, ...lines] = fields[at + 1].split("\n");
    const value = lines.length === 0 ? "true" : lines.join("\n");
    // lmctl itself gives each of its gits this one.
    if (fields[at] === "command" && key === "core.hookspath") continue;
    settings.push({ key, value, isLocal: ["local", "worktree"].includes(fields[at]) });
  }
  return { checkout, gitDir, commonDir, settings };
}

async function refuseOldGit(checkout: string, trace: string): Promise<void> {
  const pattern = /^(?:git )?version ((\d+)\.(\d+)\S*)/m;
  const found = trace.match(pattern) ?? (await gitOutput(checkout, ["--version"])).match(pattern);
  if (found && Number(found[2]) * 1000 + Number(found[3]) < 2038) throw oldGitError(found[1]);
}
