import { join } from "node:path";
import { LmctlError } from "../../error.ts";
import { FileLock } from "../../base/locks/mod.ts";
import { homeFolder } from "../../base/platform/mod.ts";
import { type Caller, senderOf } from "../../programs/runtime/mod.ts";
import {
  addNextTurn,
  addTurn,
  carryMessages,
  dropTurn,
  type MemberRef,
  touchTeam,
  type TurnKind,
  watchStore,
} from "../../base/store/mod.ts";
import { type AddressedMember, rereadMember } from "../../members/teamfile/mod.ts";
import { formatDuration } from "../../time.ts";
import { checkChain } from "./call_chain.ts";
import { recoverMember } from "./crash_recovery.ts";
import { busyError, holderAmong, liveTurns, liveWaits } from "./holder.ts";
import { Wait } from "./wait.ts";
import { endOthersWarmProcesses } from "./warm_processes.ts";

export interface ClaimOptions {
  kind: TurnKind;
  /** How long to wait in line for a busy member. By default that is a `busy` error at once. */
  waitMs?: number;
  /** Called once the claim has its place in line. */
  waiting?(busy: LmctlError): void;
  /** Called while it waits. It throws to give up. */
  whileWaiting?(): void;
  /** Aborts when the caller stops listening. */
  gone?: AbortSignal;
}

/** The right to run a member's turns. Disposing of it frees the member. */
export interface Claim extends AddressedMember, Disposable {
  caller: Caller;
  sender?: MemberRef;
  /** The turn that holds the member now, and its kind. */
  turnId: number;
  kind: TurnKind;
  gone?: AbortSignal;
  readonly held: boolean;
  /** Passes the member, and the messages in flight, on to a new turn. Use a transaction. */
  advance(kind: TurnKind): void;
  /** Frees the member. Call it inside the transaction that ends the turn. */
  unlock(): void;
}

/** Takes a member and its session, and clears away whatever another holder left. */
export async function claimMember(
  caller: Caller,
  member: MemberRef,
  options: ClaimOptions,
): Promise<Claim> {
  caller.signal.throwIfAborted();
  checkChain(caller, member);
  let claim = tryClaim(caller, member, options);
  if (claim instanceof LmctlError) {
    if (!options.waitMs) throw claim;
    claim = await waitInLine(caller, member, { ...options, busy: claim });
  }
  try {
    await caller.runtime.liveSettings.refresh();
    await recoverMember(caller.runtime, claim);
    await endOthersWarmProcesses(caller.runtime, claim.member);
    return claim;
  } catch (thrown) {
    claim[Symbol.dispose]();
    throw thrown;
  }
}

async function waitInLine(
  caller: Caller,
  member: MemberRef,
  options: ClaimOptions & { busy: LmctlError },
): Promise<Claim> {
  const { waitMs = 0, gone } = options;
  const deadline = Date.now() + waitMs;
  using wait = new Wait(caller, member, { inLine: true, gone });
  let { busy } = options;
  options.waiting?.(busy);
  for await (const _ of watchStore(caller.runtime.store, caller.signal)) {
    options.whileWaiting?.();
    const claim = tryClaim(caller, member, { ...options, place: wait.id });
    if (!(claim instanceof LmctlError)) return claim;
    busy = claim;
    if (Date.now() >= deadline) break;
  }
  throw new LmctlError("busy", `Waited ${formatDuration(waitMs)}, but ${busy.message}`, {
    details: busy.details,
  });
}

/**
 * Locks are taken and freed only inside a transaction that also writes the turn's row. So whoever
 * finds a member locked also finds who holds it, and nobody slips past the line.
 */
function tryClaim(
  caller: Caller,
  ref: MemberRef,
  options: ClaimOptions & { place?: number },
): Claim | LmctlError {
  const { store, liveness } = caller.runtime;
  const { kind, gone, place = Infinity } = options;
  using held = new DisposableStack();
  const files: string[] = [];
  const lock = (name: string): FileLock | undefined => {
    const file = lockFile(name);
    files.push(file);
    return held.use(FileLock.try(file));
  };
  const claim = store.transaction(() => {
    const memberLock = lock(`member-${ref.id}`);
    const target = rereadMember(store, ref);
    const { provider, sessionId } = target.member.line;
    const locked = memberLock && (!sessionId || lock(`${provider}-${sessionId}`));
    const ahead = liveWaits(store).find((w) => w.inLine && w.memberId === ref.id && w.id < place);
    if (!locked || ahead) {
      held.dispose();
      const holder = holderAmong(liveTurns(store), { id: ref.id, sessionId });
      return busyError(store, target.member, holder ?? ahead);
    }
    const sender = senderOf(caller);
    touchTeam(store, ref.team);
    const turnId = addTurn(store, {
      memberId: ref.id,
      senderId: sender?.id,
      parentId: caller.turn?.id,
      kind,
      provider,
      sessionId,
      owner: liveness.owner,
    });
    return { ...target, caller, sender, kind, turnId, gone };
  });
  if (claim instanceof LmctlError) return claim;

  // A task's or a review's session has no further turn once it is let go.
  if (claim.member.madeFrom) held.defer(() => caller.runtime.warm.release(ref.id));
  const locks = held.move();
  const unlock = (): void => {
    // Inside a transaction nobody is halfway through taking a lock, so its file can go.
    if (claim.member.madeFrom && !locks.disposed) files.forEach(removeLockFile);
    locks.dispose();
  };
  const taken: Claim = {
    ...claim,
    unlock,
    get held(): boolean {
      return !locks.disposed;
    },
    advance(kind) {
      const next = addNextTurn(store, this.turnId, kind);
      carryMessages(store, this.turnId, next);
      dropTurn(store, this.turnId);
      [this.turnId, this.kind] = [next, kind];
    },
    [Symbol.dispose]() {
      if (locks.disposed) return;
      store.attempt(() => {
        dropTurn(store, this.turnId);
        unlock();
      });
      locks.dispose();
    },
  };
  return taken;
}

function lockFile(name: string): string {
  // A file name has 255 bytes at most, and ids differ most at their end.
  const file = `${encodeURIComponent(name.toWellFormed()).slice(-240)}.lock`;
  return join(homeFolder("locks"), file);
}

function removeLockFile(path: string): void {
  try {
    Deno.removeSync(path);
  } catch {
    // A turn's end must not fail over an empty file, which `prune` removes too.
  }
}
