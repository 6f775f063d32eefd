/** Has the gate judge a proposal, and makes it a pull request's next commit or a round for its agent. */
import { commitTree, readCommit, scratchCommit, treeOf } from "../../../base/git/mod.ts";
import { approvedWorkOf, type PullRequestRow, type TaskRow } from "../../../base/store/mod.ts";
import { LmctlError } from "../../../error.ts";
import type { Candidate, Demands, Refusal, Verdict } from "../../../gate/mod.ts";
import { command } from "../../../words.ts";
import { demandsOfTask } from "../branch/replay.ts";
import { conflictRefusal } from "../work/landing.ts";
import { parentsFor, type Proposal } from "./proposals.ts";
import { holdCommits, type Look, nameOf, waiting } from "./publishing.ts";
import { queueRound } from "./rounds.ts";
import { blankerFor, quoted } from "./texts.ts";
import { commitAlone, summaryOfCommit } from "../run/run_gate.ts";

/** Gives the row with the proposal as its head, or why that didn't pass. */
export async function tryProposal(
  look: Look,
  task: TaskRow,
  { row, proposal }: { row: PullRequestRow; proposal: Proposal },
): Promise<PullRequestRow | Refusal> {
  if (proposal.conflicts.length > 0) return conflictRefusal(proposal.conflicts);
  const { checkout } = look.remote;
  const next = { ...row, ...proposal.change };
  const parents = await parentsFor(checkout, next);
  let { head } = next;
  if (proposal.tree === await treeOf(checkout, next.base)) {
    throw waiting(`${nameOf(look, next.baseBranch)} has all its changes already`);
  }
  if (`${parents}` !== head || proposal.tree !== await treeOf(checkout, head)) {
    const blank = await blankerFor(task, demandsOfTask(look, checkout, task));
    const message = await blank((await readCommit(checkout, task.landingCommit ?? "")).message);
    const base = parents[parents.length - 1];
    const commit = await scratchCommit(checkout, proposal.tree, [base]);
    const candidate = { checkout, base, commit, tree: proposal.tree, message };
    if (look.rows.isDry) return look.rows.update(row, { ...proposal.change, head: commit });
    const { refusal, candidate: { tree } } = await look.known.verdicts.get(
      `judge ${task.id} ${task.rounds} ${base} ${proposal.tree}`,
      () => judge(look, task, { candidate, hasNewWork: proposal.hasNewWork }),
    );
    if (refusal) return refusal;
    head = await commitTree(checkout, { tree, parents, message });
  }
  if (!look.rows.isDry) await holdCommits(task, { head, source: proposal.change.source });
  return look.rows.update(row, { ...proposal.change, head });
}

/** Queues a round for a proposal that didn't pass. It throws if no round would help, or may run. */
export async function askAgent(
  look: Look,
  task: TaskRow,
  { row, proposal, refusal }: { row: PullRequestRow; proposal: Proposal; refusal: Refusal },
): Promise<void> {
  const { tree, conflicts, change, together } = proposal;
  const what = `together with ${together}, it ${refusal.summary}`;
  if (refusal.findings) {
    const hint = `${command("task", "retry", task.name, "NOTE")} has its agent take that out`;
    throw new LmctlError("invalid", what, { hint });
  }
  if (conflicts.length === 0) await refuseBrokenBase(look, task, change);
  if (!look.queued) {
    throw new LmctlError("invalid", `${what}\n${refusal.evidence ?? ""}`.trim(), {
      hint: `${command("task", "run", "--publish")} gives it a round to mend that`,
    });
  }
  const note = [
    `Your work is for a pull request, and your folder has that pull request's files. But ${what}.`,
    quoted(refusal.evidence ?? ""),
    refusal.advice,
  ].filter(Boolean).join("\n\n");
  await queueRound(look, task, { row, change, work: { tree, conflicts }, note, what });
}

/** The old tests were judged when the work landed. So were the guards, but against another base. */
async function judge(
  look: Look,
  task: TaskRow,
  { candidate, hasNewWork }: { candidate: Candidate; hasNewWork: boolean },
): Promise<Verdict> {
  const { store, gate, options, caller: { signal } } = look;
  const skip: Demands["skip"] = [
    "old tests",
    ...hasNewWork ? [] : ["guards" as const],
    ...options.noVerify ? ["hooks" as const] : [],
  ];
  const demands = { ...demandsOfTask(look, candidate.checkout, task), protect: [], skip };
  const request = { signal, of: { taskId: task.id, round: task.rounds } };
  // Having landed isn't enough: the run that landed it may not have known a secret as one.
  const approved = task.memberId === null ? [] : approvedWorkOf(store, task.memberId);
  const wasWarnedOf = (finding: string): boolean =>
    approved.some((text) => text.replace(/:\d+ /g, " ").includes(` ${finding}`));
  return await gate.judge(candidate, demands, { ...request, wasWarnedOf });
}

/** Nobody is paid to mend a check that fails without the task too. */
async function refuseBrokenBase(
  look: Look,
  task: TaskRow,
  { base: commit, baseBranch }: Proposal["change"],
): Promise<void> {
  const { remote: { checkout }, gate, caller: { signal } } = look;
  const demands = demandsOfTask(look, checkout, task);
  const commands = demands.commands.filter((each) => each !== task.checkCommand);
  const { refusal } = await look.known.verdicts.get(`base ${commit} ${commands}`, async () => {
    const base = commitAlone(checkout, { commit, tree: await treeOf(checkout, commit) });
    return await gate.judge(base, { ...demands, commands }, { signal });
  });
  if (!refusal) return;
  const what = `${nameOf(look, baseBranch)} itself ${summaryOfCommit(refusal)}`;
  throw new LmctlError("invalid", `${what}\n${refusal.evidence ?? ""}`.trim(), {
    hint: "mend that there, or push the commits of yours that the check needs",
  });
}
