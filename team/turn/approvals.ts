import { mayRun } from "../../providers/adapter/permit.ts";
import type { LiveSession, ProviderEvent } from "../../providers/contract.ts";
import { inProvider, ProviderFault } from "../programs/process/mod.ts";
import { askApproval } from "./ask/mod.ts";
import { asError } from "../error.ts";
import { ActiveTurn } from "./active_turn.ts";

type Approval = Extract<ProviderEvent, { type: "approval" }>;
type Decision = { allow: boolean; reason?: string };

/** The calls of one turn that wait for a person. Only a stored approval lets one run. */
export class Approvals {
  readonly #turn: ActiveTurn;
  readonly #open = new Map<string, { withdrawn: AbortController; done: Promise<void> }>();
  /** The commands that were approved for good in this turn, which its program doesn't know of. */
  readonly #allowed: string[] = [];

  constructor(turn: ActiveTurn) {
    this.#turn = turn;
  }

  /** Asks the person, and gives the provider the answer. The turn's events go on meanwhile. */
  open(approval: Approval, live?: LiveSession): void {
    if (!live?.answer) throw new ProviderFault("it asked for an approval, but takes no answers");
    const withdrawn = new AbortController();
    const done = this.#turn.awaitCall(this.#decide(approval, withdrawn.signal))
      .then(async (decision) => {
        if (decision.allow && approval.command && !withdrawn.signal.aborted) {
          this.#turn.sandbox?.approved.push(approval.command);
        }
        if (!withdrawn.signal.aborted) await inProvider(() => live.answer?.(approval.id, decision));
      })
      .catch((thrown) => this.#turn.stop(asError(thrown)));
    this.#open.set(approval.id, { withdrawn, done });
  }

  withdraw(id: string): void {
    this.#open.get(id)?.withdrawn.abort();
  }

  /** Withdraws all that still wait. */
  async close(): Promise<void> {
    const all = [...this.#open.values()];
    this.#open.clear();
    for (const { withdrawn } of all) withdrawn.abort();
    await Promise.all(all.map(({ done }) => done));
  }

  async #decide(approval: Approval, withdrawn: AbortSignal): Promise<Decision> {
    const turn = this.#turn;
    const allowed = { ...turn.grant, allow: this.#allowed, writable: [], teamCommands: [] };
    if (approval.command && this.#allowed.length > 0 && mayRun(allowed, approval.command)) {
      return { allow: true };
    }
    if (!turn.asCaller.askMs) return { allow: false, reason: "Nobody is there to approve this." };
    const { state, answer, command } = await askApproval(
      { ...turn.asCaller, turn },
      approval,
      withdrawn,
    );
    if (state === "always" && command) this.#allowed.push(command.trim());
    if (state === "approved" || state === "always") return { allow: true };
    const reason = state === "denied" ? answer : "Nobody approved this in time.";
    return { allow: false, reason: reason ?? undefined };
  }
}
