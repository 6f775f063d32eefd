import type { Json } from "../../../../providers/contract.ts";
import { LmctlError } from "../../../error.ts";
import { excerpt } from "../../../words.ts";
import type { Issue } from "../forge.ts";
import { batches, type Gh, PAGE_INFO, type Repo, repositoryIn } from "./gh.ts";
import { ownWords, visible, withoutTags } from "./markdown.ts";
import { ACTOR, COMMENT, isSameActor, loginOf, type Writers } from "./writers.ts";

interface Source {
  gh: Gh;
  repo: Repo;
  writers: Writers;
}

const ISSUES = `query(
  $owner: String!, $name: String!, $label: String!, $since: DateTime, $after: String
) { repository(owner: $owner, name: $name) {
  label(name: $label) { name }
  issues(
    first: 50, after: $after, states: OPEN, labels: [$label], filterBy: { since: $since }
    orderBy: { field: CREATED_AT, direction: ASC }
  ) { ${PAGE_INFO} nodes {
    id number title body createdAt lastEditedAt viewerDidAuthor author ${ACTOR} editor ${ACTOR}
    renames: timelineItems(last: 1, itemTypes: RENAMED_TITLE_EVENT) {
      nodes { ... on RenamedTitleEvent { createdAt actor ${ACTOR} } }
    }
    labellings: timelineItems(last: 30, itemTypes: LABELED_EVENT) {
      nodes { ... on LabeledEvent { createdAt actor ${ACTOR} label { name } } }
    }
    comments(first: 50) { ${PAGE_INFO} nodes { ${COMMENT} } }
  } }
} }`;

export async function readIssues(source: Source, label: string, since?: number): Promise<Issue[]> {
  const { gh, repo } = source;
  const issues: Issue[] = [];
  const variables = { ...repo, label, since: since && new Date(since).toISOString() };
  let after: string | undefined;
  while (true) {
    const repository = repositoryIn(await gh.query(ISSUES, { ...variables, after }), repo);
    const name = repository.string("label.name");
    if (name === undefined) {
      const why = `${repo.owner}/${repo.name} has no label "${excerpt(label, 70)}"`;
      throw new LmctlError("invalid", why, { hint: "`gh label list` shows its labels" });
    }
    for (const node of repository.list("issues.nodes")) {
      if (node.value) issues.push(await issueIn(node, name, source));
    }
    if (!repository.boolean("issues.pageInfo.hasNextPage")) return issues;
    after = repository.string("issues.pageInfo.endCursor");
  }
}

export async function closedIssues(source: Source, numbers: readonly number[]): Promise<number[]> {
  const states = await fieldOfIssues(source, numbers, "state");
  return numbers.filter((number) => states.get(number) !== "OPEN");
}

/** One field of each of some issues, by their numbers. One that doesn't exist is left out. */
export async function fieldOfIssues(
  { gh, repo }: Source,
  numbers: readonly number[],
  field: "state" | "title",
): Promise<Map<number, string>> {
  const values = new Map<number, string>();
  for (const batch of batches(numbers, 200)) {
    const fields = batch.map((number) => `n${number}: issue(number: ${number}) { ${field} }`);
    const query = `query($owner: String!, $name: String!) {
      repository(owner: $owner, name: $name) { ${fields.join(" ")} } }`;
    const repository = repositoryIn(await gh.query(query, repo), repo);
    for (const number of batch) {
      const value = repository.string(`n${number}.${field}`);
      if (value !== undefined) values.set(number, value);
    }
  }
  return values;
}

async function issueIn(node: Json, label: string, { gh, writers }: Source): Promise<Issue> {
  const all = await gh.allNodes(node, { type: "Issue", field: "comments", nodes: COMMENT });
  const written: Json[] = [];
  const others: string[] = [];
  for (const comment of all) {
    if (await writers.wrote(comment)) written.push(comment);
    else others.push(comment.string("body") ?? "");
  }
  return {
    number: node.number("number") ?? 0,
    title: withoutTags(node.string("title") ?? ""),
    body: visible(node.string("body") ?? ""),
    unvouchedBy: await unvouchedAuthor(node, label, writers),
    comments: written.map((comment) => ({
      author: loginOf(comment.at("author")),
      text: ownWords(comment.string("body") ?? "", others),
    })),
    leftOut: others.length,
  };
}

/**
 * Whoever sets a label vouches for the text as it is then. But its author can still edit it, and a
 * template sets its labels in the author's name. An app sets them by rules that an author can meet.
 */
async function unvouchedAuthor(
  issue: Json,
  label: string,
  writers: Writers,
): Promise<string | undefined> {
  const [author, rename] = [issue.at("author"), issue.at("renames.nodes.0")];
  const written = { by: author, at: issue.string("createdAt") ?? "" };
  const editedAt = issue.string("lastEditedAt");
  const edits = [
    editedAt ? { by: issue.at("editor"), at: editedAt } : written,
    rename.value ? { by: rename.at("actor"), at: rename.string("createdAt") ?? "" } : written,
  ];
  const labellings = issue.list("labellings.nodes")
    .filter((event) => event.string("label.name") === label)
    .filter((event) => event.string("actor.__typename") === "User");
  for (const { by, at } of edits) {
    if (issue.boolean("viewerDidAuthor") && isSameActor(by, author)) continue;
    const isVouched = labellings.some((event) =>
      !isSameActor(event.at("actor"), by) && (event.string("createdAt") ?? "") >= at
    );
    if (!isVouched && !await writers.has(by)) return loginOf(by);
  }
}
