/** What is said on pull requests. lmctl's replies come from the user's login, so each has a mark. */
import type { Json } from "../../../../providers/contract.ts";
import type { Comment } from "../forge.ts";
import { batches, type Gh, PAGE_INFO } from "./gh.ts";
import { ownWords } from "./markdown.ts";
import { COMMENT, loginOf, type Writers } from "./writers.ts";

const ON_LINE = `${COMMENT} state pullRequestReview { authorCanPushToRepository }`;
const NODES = {
  comments: COMMENT,
  reviews: `${COMMENT} state authorCanPushToRepository comments(last: 1) { totalCount }`,
  reviewThreads: `id isResolved isOutdated path line startLine originalLine
    comments(first: 20) { ${PAGE_INFO} nodes { ${ON_LINE} } }`,
};
const COMMENTS = `query($ids: [ID!]!) { nodes(ids: $ids) { ... on PullRequest { id ${
  Object.entries(NODES)
    .map(([field, nodes]) => `${field}(first: 20) { ${PAGE_INFO} nodes { ${nodes} } }`).join(" ")
} } } }`;

const COMMENT_ON = `mutation($input: AddCommentInput!) {
  addComment(input: $input) { clientMutationId }
}`;
const REPLY_IN = `mutation($input: AddPullRequestReviewThreadReplyInput!) {
  addPullRequestReviewThreadReply(input: $input) { clientMutationId }
}`;

/** A person who quotes a reply has `>` before this. */
const MARK = /^<!-- lmctl (\S+) -->/;

export async function readComments(
  { gh, writers }: { gh: Gh; writers: Writers },
  ids: readonly string[],
): Promise<Map<string, Comment[]>> {
  const found = new Map<string, Comment[]>();
  for (const batch of batches(ids, 25)) {
    for (const node of (await gh.query(COMMENTS, { ids: batch })).list("nodes")) {
      const id = node.string("id");
      if (id) found.set(id, await commentsOn(node, gh, writers));
    }
  }
  return found;
}

export async function sendReply(
  gh: Gh,
  id: string,
  { key, text, thread }: { key: string; text: string; thread?: string },
): Promise<void> {
  const body = `<!-- lmctl ${key} -->\n\n${text}`;
  if (thread) await gh.mutate(REPLY_IN, { pullRequestReviewThreadId: thread, body });
  else await gh.mutate(COMMENT_ON, { subjectId: id, body });
}

/**
 * Puts a space of no width into what GitHub would act on: mentions, references to issues, HTML,
 * entities and images. A code fence wouldn't do, since a squash makes the body a commit's message.
 */
export function inert(text: string): string {
  const starts = [
    /@(?=\S)|#(?=\d)|\bGH\\?-(?=\d)|\/(?:issues|pull)\\?\/(?=\d)/,
    /<(?=[a-z!/?])|&(?=#|\w+;)|!(?=\[)/,
  ];
  return text.replace(new RegExp(starts.map(({ source }) => source).join("|"), "gi"), "$&\u200b");
}

async function commentsOn(pullRequest: Json, gh: Gh, writers: Writers): Promise<Comment[]> {
  const all = (field: keyof typeof NODES): Promise<Json[]> =>
    gh.allNodes(pullRequest, { type: "PullRequest", field, nodes: NODES[field] });
  const comments: Comment[] = [];
  const add = async (node: Json, more: Partial<Comment>, canPush?: boolean): Promise<void> => {
    const text = node.string("body") ?? "";
    const replyKey = node.boolean("viewerDidAuthor") ? text.match(MARK)?.[1] : undefined;
    // The user's own drafts are listed too.
    if (node.string("state") === "PENDING" && !replyKey) return;
    comments.push({
      key: node.string("id") ?? "",
      author: loginOf(node.at("author")),
      url: node.string("url") ?? "",
      isFromWriter: await writers.wrote(node, canPush),
      ...{ text, replyKey, asksForChange: false, ...more },
    });
  };

  for (const comment of await all("comments")) await add(comment, {});
  for (const review of await all("reviews")) {
    const state = review.string("state");
    if (state !== "CHANGES_REQUESTED" && !review.string("body")) continue;
    const asksForChange = state === "CHANGES_REQUESTED" ||
      (state === "COMMENTED" && review.number("comments.totalCount") !== 0);
    await add(review, { asksForChange }, review.boolean("authorCanPushToRepository"));
  }
  for (const thread of await all("reviewThreads")) {
    const asksForChange = !thread.boolean("isResolved");
    const about = { asksForChange, place: placeOf(thread), thread: thread.string("id") };
    const connection = { type: "PullRequestReviewThread", field: "comments", nodes: ON_LINE };
    for (const comment of await gh.allNodes(thread, connection)) {
      await add(comment, about, comment.boolean("pullRequestReview.authorCanPushToRepository"));
    }
  }
  const others = comments.filter(({ isFromWriter }) => !isFromWriter).map(({ text }) => text);
  return comments.map((comment) =>
    comment.isFromWriter ? { ...comment, text: ownWords(comment.text, others) } : comment
  );
}

function placeOf(thread: Json): string {
  const path = thread.string("path") ?? "";
  const [start, line] = [thread.number("startLine"), thread.number("line")];
  if (line) return `${path}:${start && start !== line ? `${start}-` : ""}${line}`;
  const earlier = thread.number("originalLine");
  return earlier ? `${path}:${earlier} (in an earlier commit)` : path;
}
