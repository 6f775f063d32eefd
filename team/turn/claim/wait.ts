import { LmctlError } from "../../error.ts";
import { type Caller, senderOf } from "../../programs/runtime/mod.ts";
import {
  addWait,
  memberById,
  type MemberRef,
  releaseWaiter,
  removeWait,
  type Store,
  type TurnRow,
} from "../../base/store/mod.ts";
import { nameChain } from "./call_chain.ts";
import { holderAmong, liveTurns, liveWaits } from "./holder.ts";

export interface WaitOptions {
  /** Whether the wait is for the member's next turn, and not just for a reply. */
  inLine: boolean;
  /** Aborts when the caller stops listening, and so is no longer held up. */
  gone?: AbortSignal;
}

/** A recorded wait for a member, which other processes see. */
export class Wait {
  readonly id: number;
  readonly #store: Store;
  readonly #ended = new AbortController();

  /** Throws `deadlock` if the member is, through any processes, waiting for the caller. */
  constructor(caller: Caller, member: MemberRef, options: WaitOptions) {
    const { store, liveness } = caller.runtime;
    const waiterTurnId = options.gone?.aborted ? undefined : caller.turn?.id;
    this.#store = store;
    // Only a new wait can close a loop, so checking here, as the only writer, finds them all.
    this.id = store.transaction(() => {
      if (waiterTurnId !== undefined) refuseLoop(store, waiterTurnId, member);
      return addWait(store, {
        memberId: member.id,
        senderId: senderOf(caller)?.id,
        waiterTurnId,
        inLine: options.inLine,
        owner: liveness.owner,
      });
    });
    options.gone?.addEventListener(
      "abort",
      () => store.attempt(() => releaseWaiter(store, this.id)),
      {
        signal: this.#ended.signal,
      },
    );
  }

  [Symbol.dispose](): void {
    this.#ended.abort();
    this.#store.attempt(() => removeWait(this.#store, this.id));
  }
}

function refuseLoop(store: Store, waiterTurnId: number, member: MemberRef): void {
  const turns = liveTurns(store);
  const waits = liveWaits(store);
  const holderOf = (memberId: number): TurnRow[] =>
    [holderAmong(turns, memberById(store, memberId))].filter((turn) => turn !== undefined);
  const awaitedBy = (turn: TurnRow): TurnRow[] => [
    ...turns.filter((child) => child.parentId === turn.id && child.awaited),
    ...waits.filter((wait) => wait.waiterTurnId === turn.id).flatMap((w) => holderOf(w.memberId)),
  ];

  const paths = holderOf(member.id).map((turn) => [turn]);
  const seen = new Set<TurnRow>();
  for (const path of paths) {
    const last = path[path.length - 1];
    if (last.id === waiterTurnId) {
      const loop = nameChain([last, ...path].map((turn) => memberById(store, turn.memberId)));
      throw new LmctlError("deadlock", `deadlock: each would wait for the next (${loop})`, {
        hint: `end this turn, so that ${member.alias} can go on`,
      });
    }
    if (!seen.has(last)) paths.push(...awaitedBy(last).map((next) => [...path, next]));
    seen.add(last);
  }
}
