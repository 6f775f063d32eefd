/** The checks that CI has run on commits, and their logs. */
import type { Json } from "../../../../providers/contract.ts";
import type { CiCheck } from "../forge.ts";
import { batches, type Gh, PAGE_INFO, type Repo, repositoryIn } from "./gh.ts";
import { FAILED_STATES } from "./pull_requests.ts";
import type { Writers } from "./writers.ts";

const CONTEXT = `
  ... on StatusContext { context state description createdAt }
  ... on CheckRun {
    name status conclusion startedAt databaseId title summary
    checkSuite { creator { __typename login isViewer } workflowRun { event workflow { name } } }
  }`;
const ROLLUP = `... on Commit {
  statusCheckRollup { id contexts(first: 100) { ${PAGE_INFO} nodes { ${CONTEXT} } } }
}`;

export async function readChecks(
  { gh, repo, writers }: { gh: Gh; repo: Repo; writers: Writers },
  commits: readonly string[],
): Promise<Map<string, CiCheck[]>> {
  const found = new Map<string, CiCheck[]>();
  for (const batch of batches([...new Set(commits)], 40)) {
    const fields = batch.map((oid) => `c${oid}: object(oid: "${oid}") { ${ROLLUP} }`);
    const query = `query($owner: String!, $name: String!) {
      repository(owner: $owner, name: $name) { ${fields.join(" ")} } }`;
    const repository = repositoryIn(await gh.query(query, repo), repo);
    for (const oid of batch) {
      const connection = { type: "StatusCheckRollup", field: "contexts", nodes: CONTEXT };
      const all = await gh.allNodes(repository.at(`c${oid}.statusCheckRollup`), connection);
      const nodes: Json[] = [];
      for (const node of all) if (!await isForOthers(node, writers)) nodes.push(node);
      // A check that ran again is listed once for each run, and the latest counts.
      const checks = nodes.sort((a, b) => startOf(a).localeCompare(startOf(b)))
        .map((node) => checkIn(node, gh, repo));
      found.set(oid, [...new Map(checks.map((check) => [check.name, check])).values()]);
    }
  }
  return found;
}

/**
 * A commit also gets the workflows that a comment sets off, and those of anyone's pull request with
 * the same commit. Their logs can have that comment or that title.
 */
async function isForOthers(node: Json, writers: Writers): Promise<boolean> {
  const [event, by] = [node.string("checkSuite.workflowRun.event"), node.at("checkSuite.creator")];
  if (event === undefined) return false;
  if (/review|comment/.test(event)) return true;
  return event.startsWith("pull_request") && Boolean(by.value) && !by.boolean("isViewer") &&
    !await writers.has(by);
}

/** One that is queued hasn't started, and is the latest. */
function startOf(node: Json): string {
  return node.string("startedAt") ?? node.string("createdAt") ?? "9999";
}

function checkIn(node: Json, gh: Gh, { owner, name }: Repo): CiCheck {
  const workflow = node.string("checkSuite.workflowRun.workflow.name");
  const outcome = node.string("conclusion") ?? node.string("state") ?? "PENDING";
  const isPending = outcome === "PENDING" || outcome === "EXPECTED";
  return {
    name: [workflow, node.string("name") ?? node.string("context")].filter(Boolean).join(" / "),
    state: isPending ? "pending" : FAILED_STATES.includes(outcome) ? "failed" : "over",
    async log() {
      // A job of GitHub Actions has the id of its check. Other services keep their logs themselves.
      const path = `repos/${owner}/${name}/actions/jobs/${node.number("databaseId")}/logs`;
      const log = workflow === undefined ? undefined : await gh.getColoured(path);
      if (log) return upToFailure(log);
      return ["title", "summary", "description"].flatMap((key) => node.string(key) ?? []).join(
        "\n",
      );
    },
  };
}

/** A job's log ends with its clean-up, and each line begins with the time. */
function upToFailure(log: string): string {
  const end = log.indexOf("\n", log.lastIndexOf("##[error]"));
  const told = log.includes("##[error]") && end > 0 ? log.slice(0, end) : log;
  return told.replace(/^\uFEFF?\d{4}-\d\d-\d\dT[\d:.]+Z /gm, "");
}
