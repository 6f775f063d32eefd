/** Brings the commit that a pull request is to have up to date, with the task and with the remote. */
import {
  changesBetween,
  commitsBetween,
  entriesOfEach,
  isAncestor,
  treeOf,
} from "../../../base/git/mod.ts";
import { type PullRequestRow, type TaskRow, tasksOfTeam } from "../../../base/store/mod.ts";
import { LmctlError } from "../../../error.ts";
import type { Refusal } from "../../../gate/mod.ts";
import { count } from "../../../words.ts";
import { landedCommitOf } from "../branch/fates.ts";
import { afterPerson, landedOn, movedTo, type Proposal, revised } from "./proposals.ts";
import { type Look, nameOf, tipOf } from "./publishing.ts";
import { baseBranchFor, baseBranchOf } from "./stacks.ts";
import { askAgent, tryProposal } from "./take_proposal.ts";

const MOST_GUESSES = 3;

/**
 * Gives the row, or nothing if the task has been queued for a round. `earlier` settles once the
 * tasks before this one have been published.
 */
export async function updateHead(
  look: Look,
  task: TaskRow,
  { row: given, earlier }: { row: PullRequestRow; earlier: Promise<unknown> },
): Promise<PullRequestRow | undefined> {
  if (given.head === undefined) return await firstHead(look, task, { row: given, earlier });
  let row = await notePush(look, given);
  for (const step of [followPerson, followRevision, followBase]) {
    const proposal = await step(look, task, row);
    if (!proposal) continue;
    const tried = await tryProposal(look, task, { row, proposal });
    if ("taskId" in tried) row = tried;
    else {
      if (proposal.hasNewWork) {
        refuseOwnCommits(look, await whatIsBelow(look, task, { proposal, refusal: tried }), tried);
      }
      return void await askAgent(look, task, { row, proposal, refusal: tried });
    }
  }
  return row;
}

/** A push may have come through though lmctl never heard so. */
async function notePush(look: Look, row: PullRequestRow): Promise<PullRequestRow> {
  const { checkout } = look.remote;
  const { head = "", lease, branch } = row;
  const there = look.tips.get(branch);
  if (there === lease) return row;
  const isOurs = there === undefined || there === head ||
    (await isAncestor(checkout, await tipOf(look, branch), head) &&
      !await isAncestor(checkout, there, lease ?? row.base));
  // A branch that was deleted comes back only if there is something new to push.
  if (!isOurs || (there === undefined && head === lease)) return row;
  return look.rows.update(row, { lease: there });
}

async function followPerson(look: Look, _: TaskRow, row: PullRequestRow): Promise<Proposal | void> {
  const there = look.tips.get(row.branch);
  if (there !== undefined && there !== row.lease) return await afterPerson(look, row);
}

async function followRevision(
  look: Look,
  task: TaskRow,
  row: PullRequestRow,
): Promise<Proposal | void> {
  if (task.rounds === row.revision) return;
  const proposal = await revised(look, task, row);
  if (proposal.conflicts.length === 0 || row.isShared) return proposal;
  // The revision may have resolved a conflict with the user's base, which the remote's has too.
  const anew = await landedOn(look, task, baseBranchOf(look, task, row));
  return anew.conflicts.length === 0 ? anew : proposal;
}

/** It moves only if it must, since every push runs CI again and may dismiss approvals. */
async function followBase(
  look: Look,
  task: TaskRow,
  row: PullRequestRow,
): Promise<Proposal | void> {
  const { checkout } = look.remote;
  const { base, head = "" } = row;
  const baseBranch = baseBranchOf(look, task, row);
  const tip = await tipOf(look, baseBranch);
  const status = look.statuses.get(task.id);
  const conflicts = (): Promise<boolean> | boolean =>
    (status && status.head === head && status.baseBranch === baseBranch
      ? status.conflicts
      : undefined) ??
      look.known.facts.get(
        `conflicts ${head} ${tip}`,
        async () => (await movedTo(look, row, baseBranch)).conflicts.length > 0,
      );
  const stands = tip === base ||
    (await look.known.facts.get(`below ${base} ${tip}`, () => isAncestor(checkout, base, tip)) &&
      // Only a forge can tell a branch that conflicts from one that was squashed long ago.
      !(look.remote.forge && await conflicts()));
  if (stands && baseBranch === row.baseBranch) return;
  const moved = await movedTo(look, row, baseBranch);
  return stands
    ? { ...moved, tree: await treeOf(checkout, head), change: { base, baseBranch } }
    : moved;
}

/** Work that doesn't stand alone may need a task that it didn't name, or the user's own commits. */
async function firstHead(
  look: Look,
  task: TaskRow,
  { row, earlier }: { row: PullRequestRow; earlier: Promise<unknown> },
): Promise<PullRequestRow | undefined> {
  const proposal = await landedOn(look, task, baseBranchFor(look, task));
  const refusal = await tryProposal(look, task, { row, proposal });
  if ("taskId" in refusal) return refusal;

  await earlier;
  const { tasks, own } = await whatIsBelow(look, task, { proposal, refusal });
  const published = tasks.filter(({ id }) => look.rows.of(id)?.lease !== undefined);
  // A conflict shows whose work it builds on. After a failed check that is a guess.
  for (const other of (refusal.conflicts ? tasks : published).slice(0, MOST_GUESSES)) {
    const stacked = await landedOn(look, task, baseBranchFor(look, task, other));
    const tried = await tryProposal(look, task, { row, proposal: stacked });
    if ("taskId" in tried) return tried;
  }
  refuseOwnCommits(look, { own }, refusal);
  await askAgent(look, task, { row, proposal, refusal });
}

/** A round would have the agent copy what the work needs of them into the pull request. */
function refuseOwnCommits(look: Look, { own }: { own: number }, refusal: Refusal): void {
  if (own === 0) return;
  const base = nameOf(look, look.base);
  const why = `it was built on ${count(own, "commit")} of yours that ${base} lacks, and there it`;
  throw new LmctlError("invalid", `${why} ${refusal.summary}`, {
    hint: "lmctl never publishes your own commits, so push them first",
  });
}

/** The tasks, latest first, and the number of the user's commits, that a refusal may be due to. */
async function whatIsBelow(
  look: Look,
  task: TaskRow,
  { proposal, refusal: { conflicts } }: { proposal: Proposal; refusal: Refusal },
): Promise<{ tasks: TaskRow[]; own: number }> {
  const { checkout } = look.remote;
  const [{ base }, parent] = [proposal.change, `${task.landingCommit}^`];
  const pushed = [base, await tipOf(look, look.base)];
  const commits = await commitsBetween(checkout, { from: pushed, to: [parent] });
  const [entries, { files }] = await Promise.all([
    entriesOfEach(checkout, commits),
    changesBetween(checkout, base, parent),
  ]);
  const paths = new Set(conflicts ?? files);
  const byCommit = new Map(tasksOfTeam(look.store, look.team).map((t) => [landedCommitOf(t), t]));
  const owners = commits.filter(({ id }) => entries.get(id)?.some(({ path }) => paths.has(path)))
    .map(({ id }) => byCommit.get(id)).reverse();
  const isUnpushed = (other?: TaskRow): boolean =>
    !other || (other.taken === 1 && !look.rows.of(other.id));
  return {
    tasks: owners.flatMap((other) => other && !other.taken ? other : []),
    own: owners.filter(isUnpushed).length,
  };
}
