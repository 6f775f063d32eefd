/** Opening pull requests, and asking how many of them stand. */
import type { Json } from "../../../../providers/contract.ts";
import { LmctlError } from "../../../error.ts";
import type { NewPullRequest, OpenedPullRequest, PullRequestStatus } from "../forge.ts";
import { batches, type Gh, type Repo, repositoryIn } from "./gh.ts";

const EXISTING = `query(
  $owner: String!, $name: String!, $headOwner: String!, $headName: String!, $branch: String!
) {
  head: repository(owner: $headOwner, name: $headName) { id owner { login } }
  repository(owner: $owner, name: $name) {
    id
    pullRequests(first: 50, headRefName: $branch) { nodes { id number url headRepository { id } } }
  }
}`;

const CREATE = `mutation($input: CreatePullRequestInput!) {
  createPullRequest(input: $input) { pullRequest { id number url } }
}`;

const UPDATE = `mutation($input: UpdatePullRequestInput!) {
  updatePullRequest(input: $input) { pullRequest { id } }
}`;

const TEMPLATES = `query($owner: String!, $name: String!) {
  repository(owner: $owner, name: $name) { pullRequestTemplates { filename body } }
}`;

/** A comment on a line is always part of a review, so these counts cover every comment. */
const STATUSES = `query($ids: [ID!]!) { nodes(ids: $ids) { ... on PullRequest {
  id state updatedAt headRefOid baseRefName mergeable mergeCommit { oid }
  comments(last: 1) { totalCount }
  reviews(last: 1, states: [COMMENTED, CHANGES_REQUESTED, APPROVED, DISMISSED]) { totalCount }
  timelineItems(last: 2, itemTypes: [BASE_REF_DELETED_EVENT, CLOSED_EVENT]) { nodes { __typename } }
  commits(last: 1) { nodes { commit { oid statusCheckRollup { contexts(last: 1) {
    checkRunCountsByState { state count }
    statusContextCountsByState { state count }
  } } } } }
} } }`;

export const FAILED_STATES = ["FAILURE", "TIMED_OUT", "ERROR"];

export async function openPullRequest(
  gh: Gh,
  { repo, head }: { repo: Repo; head: Repo },
  { branch, baseBranch, title, body, draft, earlier }: NewPullRequest,
): Promise<OpenedPullRequest> {
  const variables = { ...repo, headOwner: head.owner, headName: head.name, branch };
  const data = await gh.query(EXISTING, variables);
  const [repository, from] = [repositoryIn(data, repo), repositoryIn(data, head, "head")];
  // Anyone's fork can have a branch of the same name.
  const existing = repository.list("pullRequests.nodes")
    .filter((node) => node.string("headRepository.id") === from.string("id"))
    .map(openedIn).find(({ number }) => !earlier.includes(number));
  if (existing) return existing;
  const isFork = from.string("id") !== repository.string("id");
  const created = await gh.mutate(CREATE, {
    repositoryId: repository.string("id"),
    baseRefName: baseBranch,
    headRefName: isFork ? `${from.string("owner.login")}:${branch}` : branch,
    ...{ title, body, draft },
  }).catch((thrown) => {
    // GitHub's lists lag behind, and so may lack the one that a lost request opened.
    if (!(thrown instanceof LmctlError && /already exists/.test(thrown.message))) throw thrown;
    throw new LmctlError("unreachable", `GitHub doesn't list the pull request of ${branch} yet`);
  });
  return openedIn(created.at("createPullRequest.pullRequest"));
}

export async function retarget(gh: Gh, pullRequestId: string, baseRefName: string): Promise<void> {
  await gh.mutate(UPDATE, { pullRequestId, baseRefName });
}

/** The one that GitHub fills in by itself. Those in a folder of templates are a person's choice. */
export async function readTemplate(gh: Gh, repo: Repo): Promise<string | undefined> {
  return repositoryIn(await gh.query(TEMPLATES, repo), repo).list("pullRequestTemplates")
    .find((each) => /^pull[_-]request[_-]template(\.|$)/i.test(each.string("filename") ?? ""))
    ?.string("body");
}

export async function readStatuses(
  gh: Gh,
  ids: readonly string[],
): Promise<Map<string, PullRequestStatus>> {
  const statuses = new Map<string, PullRequestStatus>();
  // GitHub ends a query after ten seconds, and working out `mergeable` is slow.
  for (const batch of batches(ids, 50)) {
    for (const node of (await gh.query(STATUSES, { ids: batch })).list("nodes")) {
      const id = node.string("id");
      if (id) statuses.set(id, statusIn(node));
    }
  }
  return statuses;
}

function statusIn(node: Json): PullRequestStatus {
  const events = node.list("timelineItems.nodes").map((event) => event.string("__typename"));
  const closed = events.join() === "BaseRefDeletedEvent,ClosedEvent" ? "orphaned" : "closed";
  const [state, mergeable] = [node.string("state"), node.string("mergeable")];
  const said = ["comments", "reviews"].map((field) => node.number(`${field}.totalCount`));
  const commit = node.at("commits.nodes.0.commit");
  const counts = ["checkRunCountsByState", "statusContextCountsByState"]
    .flatMap((field) => commit.list(`statusCheckRollup.contexts.${field}`))
    .filter((each) => each.number("count"));
  const hasFailed = counts.some((each) => FAILED_STATES.includes(each.string("state") ?? ""));
  const tally = counts.map((each) => `${each.string("state")} ${each.number("count")}`);
  return {
    state: state === "CLOSED" ? closed : state === "MERGED" ? "merged" : "open",
    head: node.string("headRefOid") ?? "",
    baseBranch: node.string("baseRefName") ?? "",
    mergedAs: node.string("mergeCommit.oid"),
    conflicts: mergeable === "UNKNOWN" ? undefined : mergeable === "CONFLICTING",
    commentsMark: said.some(Boolean) ? `${said} ${node.string("updatedAt")}` : undefined,
    checksMark: hasFailed ? `${commit.string("oid")} ${tally}` : undefined,
  };
}

function openedIn(node: Json): OpenedPullRequest {
  const [id, number, url] = [node.string("id"), node.number("number"), node.string("url")];
  if (id && number && url) return { id, number, url };
  throw new LmctlError("unreachable", "GitHub didn't say which pull request it has opened");
}
