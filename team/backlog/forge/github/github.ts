/** GitHub as a forge. It was written from GitHub's published schemas and its documentation. */
import type { Forge } from "../forge.ts";
import { readChecks } from "./checks.ts";
import { inert, readComments, sendReply } from "./comments.ts";
import { Gh, type Repo } from "./gh.ts";
import { closedIssues, fieldOfIssues, readIssues } from "./issues.ts";
import { openPullRequest, readStatuses, readTemplate, retarget } from "./pull_requests.ts";
import { Writers } from "./writers.ts";

/**
 * Gives the forge if a remote is on GitHub. `head` is where branches are pushed. No other server is
 * asked whether it is one, because gh would send it an enterprise token from the environment.
 */
export async function openGitHub(
  { address, head: headAddress, signal }: { address: URL; head: URL; signal: AbortSignal },
): Promise<Forge | undefined> {
  const host = address.hostname.toLowerCase().replace(/^(ssh|www)\.(?=github\.com$)/, "");
  const [repo, head] = [repoIn(address), repoIn(headAddress)];
  if (!repo || !head) return undefined;
  const gh = new Gh(host, signal);
  const isNamed = /^github\.com$|\.ghe\.com$/.test(host) ||
    host === Deno.env.get("GH_HOST")?.toLowerCase();
  if (!isNamed && !await gh.knowsHost()) return undefined;

  const source = { gh, repo, writers: new Writers(gh, repo) };
  const origin = address.protocol.startsWith("http") ? address.origin : `https://${host}`;
  return {
    isFork: JSON.stringify(repo).toLowerCase() !== JSON.stringify(head).toLowerCase(),
    // It comes after any helper of the user's own.
    gitSettings: [`credential.${origin}.helper=!gh auth git-credential`],
    requireClient: () => gh.require(),
    issues: (label, since) => readIssues(source, label, since),
    closedAmong: (numbers) => closedIssues(source, numbers),
    titlesOf: (numbers) => fieldOfIssues(source, numbers, "title"),
    template: () => readTemplate(gh, repo),
    open: (request) => openPullRequest(gh, { repo, head }, request),
    retarget: (id, baseBranch) => retarget(gh, id, baseBranch),
    statuses: (ids) => readStatuses(gh, ids),
    comments: (ids) => readComments(source, ids),
    checks: (commits) => readChecks(source, commits),
    reply: (id, reply) => sendReply(gh, id, reply),
    inert,
  };
}

function repoIn({ pathname }: URL): Repo | undefined {
  const [, owner, name] = pathname.match(/^\/([\w.-]+)\/([\w.-]+?)(?:\.git)?\/?$/) ?? [];
  return name ? { owner, name } : undefined;
}
