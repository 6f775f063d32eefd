import type { Caller } from "./caller.ts";
import { LmctlError } from "./error.ts";
import { beginTurn, endTurn } from "./store/turns.ts";
import type { TeamMember } from "./teamfile/team.ts";
import { ActiveTurn, type TurnTraits } from "./turn/active.ts";
import { claimMember } from "./turn/claim.ts";
import { thrownError } from "./turn/failure.ts";
import { prepareTurn } from "./turn/prepare.ts";
import { Watchdog } from "./turn/watchdog.ts";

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
  host.signal.addEventListener("abort", () => host.reap().catch(() => {}));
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
