/** Runs one step of a flow to its end: through a busy member, usage limits and retries. */
import { type Claim, claimMember } from "../claim/mod.ts";
import { asError, type ErrorKind, type LmctlError } from "../error.ts";
import { collectReply } from "../mail/mod.ts";
import { turnTexts } from "../store/mod.ts";
import type { TeamMember } from "../teamfile/mod.ts";
import { localTime, sleep } from "../time.ts";
import { runTurn, type TurnRequest } from "../turn/mod.ts";
import type { FlowRun } from "./run.ts";
import { withTurn } from "./state.ts";

export interface Step {
  id: string;
  member: TeamMember;
  /** Called for each try, once the member is held. What it puts in `held` lasts for that try. */
  order(claim: Claim, held: DisposableStack): Promise<TurnRequest>;
  /** Runs in the transaction that records the step as done. */
  done?(reply: string): void;
}

/** The others would only fail again, or undo a `stop`. */
const RETRIED: readonly ErrorKind[] = ["provider_error", "timeout"];
const PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 5 * 60_000;
/** How long a limit that names no reset time is waited for, unless `--timeout` says. */
const PATIENCE_MS = 8 * 3_600_000;

/** Gives the reply, or nothing if the step didn't finish. Either way its row says so. */
export async function runStep(run: FlowRun, step: Step): Promise<string | undefined> {
  const { signal } = run.caller;
  const { retries = 0, timeoutMs = PATIENCE_MS } = run.settings;
  let [failures, throttles, waitedMs] = [0, 0, 0];
  while (true) {
    const end = await attempt(run, step).catch(asError);
    run.store.transaction(() => settleStep(run, step, false));
    if (typeof end === "string") {
      run.announce(step.id);
      return end;
    }

    let pauseMs: number | undefined;
    if (end.kind === "upstream_throttled") {
      const backOff = Math.min(PAUSE_MS * 2 ** throttles++, LONGEST_PAUSE_MS);
      const untilReset = (end.resetAt ?? 0) - Date.now();
      if (untilReset > 0) pauseMs = Math.max(untilReset, PAUSE_MS);
      else if ((waitedMs += backOff) <= timeoutMs) pauseMs = backOff;
    } else if (RETRIED.includes(end.kind) && failures++ < retries) pauseMs = PAUSE_MS;
    if (pauseMs === undefined || signal.aborted) return void fail(run, step.id, end);

    const note = `trying again at ${localTime(Date.now() + pauseMs)}: ${end.message}`;
    run.announce(step.id, { state: "waiting", errorKind: end.kind, note });
    const stopped = await sleep(pauseMs, signal).catch(asError);
    if (stopped) return void fail(run, step.id, stopped);
  }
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
  run.update(step.id, { ...settled, reply });
  step.done?.(reply);
}

async function attempt(run: FlowRun, step: Step): Promise<string> {
  const { caller, settings: { timeoutMs, idleTimeoutMs }, budgets } = run;
  using claim = await claimMember(caller, step.member, {
    kind: "op",
    waitMs: Infinity,
    waiting: (busy) => run.announce(step.id, { state: "waiting", note: busy.message }),
  });
  using held = new DisposableStack();
  const order = await step.order(claim, held);
  run.update(step.id, { state: "running", turnId: claim.turnId, errorKind: null, note: null });
  const { line } = claim.member;
  const outcome = await runTurn(claim, {
    ...order,
    // Only `seed` makes a teamfile's worktrees. Without one, the op would change the checkout.
    session: run.settings.teamfile && line.worktree ? "existing" : "either",
    timeoutMs,
    idleTimeoutMs,
    budgets,
    watch: run.listener?.watch(step.id),
    accepted(messageId) {
      // A member that started the flow gets the summary, not each reply with its next turn.
      held.defer(() => collectReply(caller, messageId));
      run.announce(step.id);
    },
  });
  return outcome.replyText;
}

function fail(run: FlowRun, id: string, error: LmctlError): void {
  const state = error.kind === "interrupted" ? "interrupted" : "failed";
  // The hints of these kinds speak of `chat`. The summary says how a flow goes on.
  const bare = ["timeout", "budget_exceeded", "upstream_throttled"].includes(error.kind);
  run.announce(id, {
    state,
    errorKind: error.kind,
    note: bare ? error.message : error.explanation,
  });
}
