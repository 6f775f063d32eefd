/** Runs one step of a flow to its end: through a busy member, usage limits and retries. */
import type { Claim } from "../../turn/claim/mod.ts";
import { asError, type ErrorKind, LmctlError, WORK_FAILURES } from "../../error.ts";
import { collectReply } from "../../talk/mail/mod.ts";
import { recordKeptOutcomes } from "../../turn/messages/mod.ts";
import { notify } from "../../programs/notify/mod.ts";
import { DEFAULT_PROBE } from "../../base/policy/mod.ts";
import { turnTexts } from "../../base/store/mod.ts";
import type { TeamMember } from "../../members/teamfile/mod.ts";
import { localTime } from "../../time.ts";
import type { TurnRequest } from "../../turn/mod.ts";
import { runWork, type WorkEvent, type WorkRequest } from "../../work/mod.ts";
import type { FlowRun } from "./run.ts";
import { withTurn } from "../run/mod.ts";

export interface Step extends Pick<WorkRequest, "request" | "checks"> {
  id: string;
  member: TeamMember;
  /** Runs in the transaction that records the step as done. */
  done?(reply: string): void;
}

/** Trying again after any other failure would only fail again, or undo a `stop`. */
const RETRIED: readonly ErrorKind[] = ["provider_error", "timeout"];

/** Gives the reply, or nothing if the step didn't finish. Either way its row says so. */
export async function runStep(run: FlowRun, step: Step): Promise<string | undefined> {
  const { retries, timeoutMs = DEFAULT_PROBE.totalMs } = run.settings;
  const probe = { ...DEFAULT_PROBE, totalMs: timeoutMs };
  const end = await runWork(run.caller, step.member, {
    kind: "op",
    name: `op ${run.id} ${step.id}`,
    checks: step.checks,
    waitMs: Infinity,
    retry: { retries, kinds: RETRIED, waitUntil: Infinity, probe },
    waiting: (busy) => run.announce(step.id, { state: "waiting", note: busy.message }),
    request: (claim, held) => startTry(run, step, { claim, held }),
    listen: (event) => recordEvent(run, step, event),
  }).catch(asError);
  if (end instanceof LmctlError) return void fail(run, step.id, end);
  run.announce(step.id);
  return end.replyText;
}

/**
 * Moves the outcome of a step's latest turn into its row. The turn's id was written before it
 * began, so a reply is found even if lmctl was `killed` just as the turn ended.
 */
export function settleStep(run: FlowRun, step: Pick<Step, "id" | "done">, killed: boolean): void {
  const row = run.step(step.id);
  if (row.turnId === null) return;
  const settled = withTurn(run.store, row, !killed);
  if (settled.state !== "done") return run.update(step.id, settled);
  const reply = turnTexts(run.store, row.turnId).reply ?? "";
  run.update(step.id, { ...settled, reply, note: null });
  step.done?.(reply);
}

function recordEvent(run: FlowRun, step: Step, event: WorkEvent): void {
  if (event.type === "began") {
    const { stage, turnId, round } = event;
    const turn = round > 1 ? `round ${round}` : null;
    const note = { turn, check: "checking", review: "reviewing" }[stage];
    run.store.transaction(() => {
      if (stage === "turn") settleStep(run, step, false);
      const counted = stage === "turn" && { turnId };
      run.update(step.id, { state: "running", errorKind: null, note, ...counted });
    });
    if (note) run.announce(step.id);
  } else if (event.type === "freed") {
    // A turn that ended on a full disk looks unfinished until its outcome has been recorded.
    recordKeptOutcomes(run.caller.runtime);
    run.store.transaction(() => settleStep(run, step, false));
  } else if (event.type === "paused") {
    const note = `trying again at ${localTime(event.until)}: ${event.failure.message}`;
    run.announce(step.id, { state: "waiting", errorKind: event.failure.kind, note });
  }
}

async function startTry(
  run: FlowRun,
  step: Step,
  { claim, held }: { claim: Claim; held: DisposableStack },
): Promise<TurnRequest> {
  const { caller, settings: { timeoutMs, idleTimeoutMs, teamfile }, budgets } = run;
  return {
    ...await step.request(claim, held),
    // Only `seed` makes a teamfile's worktrees. Without one, the op would change the checkout.
    session: teamfile && claim.member.line.worktree ? "existing" : "either",
    timeoutMs,
    idleTimeoutMs,
    budgets,
    watch: run.listener?.watch(step.id),
    accepted(messageId) {
      // A member that started the flow gets the summary, not each reply with its next turn.
      held.defer(() => collectReply(caller, messageId));
      run.announce(step.id);
    },
  };
}

function fail(run: FlowRun, id: string, error: LmctlError): void {
  const state = error.kind === "interrupted" ? "interrupted" : "failed";
  // The hints of these kinds speak of `chat`. The summary says how a flow goes on.
  const bare = ["timeout", "budget_exceeded", "upstream_throttled", ...WORK_FAILURES].includes(
    error.kind,
  );
  run.announce(id, {
    state,
    errorKind: error.kind,
    stopped: Number(error.stopped),
    note: bare ? error.message : error.explanation,
  });
  if (state !== "failed") return;
  const { caller, folder, settings: { teamfile: team = null } } = run;
  const text = `Op ${id} failed: ${error.message.split("\n")[0]}`;
  notify(caller, { event: "failed", text, team, folder, op: id, errorKind: error.kind });
}
