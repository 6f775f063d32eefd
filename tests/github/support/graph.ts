/** The objects that GitHub's GraphQL schema is executed on. Each request gets fresh ones. */
import { type Hub, type Pull, REPO, type Said, VIEWER } from "./hub.ts";

/** An error that GitHub answers with. Any other is a fault of lmctl's or of the stand-in's. */
export class Refusal extends Error {
  constructor(readonly type: string, message: string) {
    super(message);
  }
}

export function rootOf(hub: Hub, origin: string, worked: Map<string, string | undefined>) {
  let synced: Map<string, string>;
  const tips = () => synced ??= hub.sync();

  const comment = (said: Said) => ({
    ...{ id: said.id, body: said.body, url: `${origin}/${REPO}/pull#${said.id}` },
    author: actor(said.author),
    editor: actor(said.editor),
    isMinimized: said.isMinimized ?? false,
    viewerDidAuthor: said.author === VIEWER,
    state: said.state ?? "SUBMITTED",
    pullRequestReview: { authorCanPushToRepository: hub.mayWrite(said.author) },
  });

  const issue = (issue) => ({
    ...{ __typename: "Issue", lastEditedAt: null, ...issue },
    author: actor(issue.author),
    editor: actor(issue.editor),
    viewerDidAuthor: issue.author === VIEWER,
    comments: connection(issue.comments.map(comment)),
    timelineItems: (args) =>
      connection(
        args.itemTypes[0] === "LABELED_EVENT"
          ? issue.labellings.map((each) => event("LabeledEvent", { ...each, label: each }))
          : issue.renames.map((each) => event("RenamedTitleEvent", each)),
      )(args),
  });

  const rollup = (oid: string) => {
    const checks = hub.checks.filter(({ commit }) => commit === oid);
    const counts = (isStatus: boolean) =>
      [...Map.groupBy(
        checks.filter(({ description }) => isStatus === Boolean(description)),
        ({ conclusion }) => conclusion ?? "PENDING",
      )].map(([state, { length }]) => ({ state, count: length }));
    const nodes = checks.map(({ name, conclusion, startedAt, jobId, description, ...run }) =>
      description
        ? {
          ...{ __typename: "StatusContext", context: name, description, createdAt: startedAt },
          state: conclusion ?? "PENDING",
        }
        : {
          ...{ __typename: "CheckRun", name, conclusion, startedAt, title: null, summary: null },
          status: conclusion ? "COMPLETED" : "IN_PROGRESS",
          databaseId: jobId,
          checkSuite: {
            creator: { ...actor(run.creator ?? VIEWER), isViewer: !run.creator },
            workflowRun: { event: run.event ?? "pull_request", workflow: { name: "CI" } },
          },
        }
    );
    const more = { checkRunCountsByState: counts(false), statusContextCountsByState: counts(true) };
    const contexts = (args) => ({ ...connection(nodes)(args), ...more });
    return nodes.length ? { __typename: "StatusCheckRollup", id: `SCR_${oid}`, contexts } : null;
  };
  const commit = (oid: string) => ({ __typename: "Commit", oid, statusCheckRollup: rollup(oid) });

  /** GitHub begins to work this out when it is first asked. */
  const mergeable = ({ base, head, state }: Pull) => {
    const pair = [tips().get(base), head];
    if (state !== "OPEN" || !worked.has(`${pair}`)) {
      return worked.set(`${pair}`, undefined) && "UNKNOWN";
    }
    const answer = worked.get(`${pair}`) ??
      (hub.repo.tryGit("merge-tree", "--write-tree", ...pair) ? "MERGEABLE" : "CONFLICTING");
    worked.set(`${pair}`, answer);
    return answer;
  };

  const thread = (thread) => ({
    ...{ __typename: "PullRequestReviewThread", isResolved: false, isOutdated: false, ...thread },
    ...{ startLine: null, originalLine: thread.line },
    comments: connection(thread.comments.map(comment)),
  });

  const pull = (pull: Pull) => (tips(), {
    ...{ __typename: "PullRequest", ...pull, url: `${origin}/${REPO}/pull/${pull.number}` },
    ...{ headRefOid: pull.head, baseRefName: pull.base, headRepository: { id: pull.from.name } },
    mergeCommit: pull.mergedAs ? { oid: pull.mergedAs } : null,
    mergeable: () => mergeable(pull),
    commits: connection([{ commit: () => commit(pull.head) }]),
    timelineItems: connection(pull.events.map((__typename) => ({ __typename }))),
    comments: connection(pull.comments.map(comment)),
    reviewThreads: connection(pull.threads.map(thread)),
    reviews: (args) =>
      connection(
        pull.reviews.filter(({ state }) => args.states?.includes(state) ?? true).map((review) => ({
          ...comment(review),
          authorCanPushToRepository: hub.mayWrite(review.author),
          comments: connection(
            pull.threads.flatMap(({ comments }) => comments).filter((c) => c.review === review),
          ),
        })),
      )(args),
  });

  const repository = ({ owner, name }) => {
    const found = [hub.repo, ...hub.forks].find((each) => each.name === `${owner}/${name}`) ??
      notFound(`a Repository with the name '${owner}/${name}'`);
    return {
      id: found.name,
      owner: { __typename: "User", login: owner },
      label: ({ name }) => ["ready", "urgent"].includes(name) ? { name } : null,
      issue: ({ number }) =>
        issue(hub.issues.find((i) => i.number === number) ?? notFound("an Issue")),
      issues: ({ states, labels, filterBy, ...args }) =>
        connection(
          hub.issues.filter(({ state, labellings, updatedAt }) =>
            states.includes(state) && labellings.some(({ name }) => labels.includes(name)) &&
            updatedAt >= (filterBy?.since ?? "")
          ).map(issue),
        )(args),
      pullRequests: (args) =>
        connection(hub.pulls.filter(({ branch }) => branch === args.headRefName).map(pull))(args),
      object: ({ oid }) => commit(oid),
      pullRequestTemplates() {
        const body = found.read("main", ".github/pull_request_template.md");
        return body ? [{ filename: "pull_request_template.md", body }] : [];
      },
    };
  };

  const pullWith = (id: string) => hub.pulls.find((each) => each.id === id) ?? notFound("a node");
  const threadWith = (id: string) =>
    hub.pulls.flatMap((pull) => pull.threads.map((thread) => ({ pull, thread })))
      .find(({ thread }) => thread.id === id) ?? notFound("a node");
  const node = ({ id }) => {
    if (id.startsWith("SCR_")) return rollup(id.slice(4));
    if (id.startsWith("I_")) return issue(hub.issues.find((each) => each.id === id));
    return id.startsWith("PRRT_") ? thread(threadWith(id).thread) : pull(pullWith(id));
  };

  return {
    repository,
    node,
    nodes: ({ ids }) =>
      ids.length > 100 ? fault("more than 100 ids") : ids.map((id) => Promise.try(node, { id })),
    createPullRequest: ({ input }) => ({ pullRequest: pull(createPull(hub, input)) }),
    updatePullRequest({ input }) {
      const found = pullWith(input.pullRequestId);
      if (found.state !== "OPEN") refuse("Cannot change the base branch of a closed pull request.");
      found.base = input.baseRefName;
      return { pullRequest: pull(found) };
    },
    addComment: ({ input }) =>
      hub.comment(pullWith(input.subjectId), VIEWER, input.body) && { clientMutationId: null },
    addPullRequestReviewThreadReply({ input }) {
      const { pull, thread } = threadWith(input.pullRequestReviewThreadId);
      return hub.replyIn(pull, thread, { author: VIEWER, body: input.body }) &&
        { clientMutationId: null };
    },
  };
}

function createPull(hub: Hub, { baseRefName: base, headRefName, title, body, draft }) {
  const [branch, owner] = headRefName.split(":").reverse();
  const from = owner ? hub.forks.find(({ name }) => name.startsWith(`${owner}/`)) : hub.repo;
  const head = from?.tips().get(branch) ?? refuse("Head ref must be a branch");
  if (from !== hub.repo) hub.repo.git("fetch", "-q", from.dir, head);
  if (!hub.repo.tips().has(base)) refuse("Base ref must be a branch");
  if (hub.repo.contains(base, head)) refuse(`No commits between ${base} and ${branch}`);
  if (title.length > 256 || body.length > 65536) refuse("It is too long");
  const isSame = (pull: Pull) => pull.from === from && pull.branch === branch && pull.base === base;
  if (hub.pulls.some((pull) => isSame(pull) && pull.state === "OPEN")) {
    refuse(`A pull request already exists for ${headRefName}.`);
  }
  const number = hub.nextNumber();
  hub.pulls.push({
    ...{ id: `PR_${number}`, number, title, body, draft, from, branch, base, head },
    ...{ state: "OPEN", updatedAt: hub.now(), events: [], comments: [], reviews: [], threads: [] },
  });
  return hub.pulls.at(-1)!;
}

/** GitHub wants `first` or `last` on every connection, from 1 to 100. */
function connection(items: object[]) {
  return ({ first, last, after }) => {
    if (!(first ?? last) || (first ?? last) > 100) {
      fault("a connection with no page size up to 100");
    }
    const start = last ? Math.max(0, items.length - last) : Number(after ?? 0);
    const end = Math.min(items.length, start + (first ?? last));
    const pageInfo = { hasNextPage: end < items.length, endCursor: String(end) };
    return { nodes: items.slice(start, end), totalCount: items.length, pageInfo };
  };
}

function actor(name?: string) {
  if (!name) return null;
  return { __typename: name.endsWith("[bot]") ? "Bot" : "User", login: name.replace("[bot]", "") };
}

function event(__typename: string, fields) {
  return { ...fields, __typename, actor: actor(fields.actor) };
}

function notFound(what: string): never {
  throw new Refusal("NOT_FOUND", `Could not resolve to ${what}.`);
}

function refuse(message: string): never {
  throw new Refusal("UNPROCESSABLE", message);
}

function fault(what: string): never {
  throw new Error(`GitHub would refuse ${what}`);
}
