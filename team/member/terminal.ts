import { claimMember } from "../claim/mod.ts";
import { LmctlError } from "../error.ts";
import type { Caller } from "../runtime/mod.ts";
import { beginTurn, endTurn } from "../store/mod.ts";
import type { TeamMember } from "../teamfile/mod.ts";
import { ActiveTurn, prepareTurn, thrownError, type TurnTraits, Watchdog } from "../turn/mod.ts";

/** Holds a member while a person works in its provider's interface. Gives that one's exit code. */
export async function openTerminal(
  caller: Caller,
  member: TeamMember,
  options: Pick<TurnTraits, "watch"> & { waitMs?: number },
): Promise<number> {
  const { store } = caller.runtime;
  using claim = await claimMember(caller, member, { kind: "terminal", waitMs: options.waitMs });
  const prepared = await prepareTurn(claim);
  const { loaded: { provider }, session } = prepared;
  if (!provider.interactive || !session) {
    throw new LmctlError("invalid", `${provider.name} has no interactive interface to open`, {
      hint: "use `lmctl chat` and `lmctl tail --watch`",
    });
  }

  using turn = new ActiveTurn(prepared, options);
  using _watchdog = new Watchdog(turn);
  const { host } = turn;
  beginTurn(store, turn.id, { prompt: "", messages: 0 });
  host.signal.addEventListener("abort", () => host.endProcesses().catch(() => {}));
  let error: LmctlError | undefined;
  try {
    const code = await host.attach(await provider.interactive({ ...turn.request, session }, host));
    host.signal.throwIfAborted();
    return code;
  } catch (thrown) {
    throw error = thrownError(turn, thrown);
  } finally {
    await host.close(error !== undefined);
    store.attempt(() => {
      endTurn(store, turn.id, { error });
      claim.unlock();
    });
  }
}
