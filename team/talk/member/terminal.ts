import { claimMember } from "../../turn/claim/mod.ts";
import type { Caller, Watcher } from "../../programs/runtime/mod.ts";
import type { TeamMember } from "../../members/teamfile/mod.ts";
import { runTurn } from "../../turn/mod.ts";
import { inProvider } from "../../programs/process/mod.ts";

/** Holds a member while a person works in its provider's interface. Gives that one's exit code. */
export async function openTerminal(
  caller: Caller,
  member: TeamMember,
  { waitMs, watch }: { waitMs?: number; watch?: Watcher },
): Promise<number> {
  using claim = await claimMember(caller, member, { kind: "terminal", waitMs });
  let exitCode = 1;
  await runTurn(claim, { watch }, async ({ turn, prepared, settings, host }) => {
    const { loaded: { provider }, session } = prepared;
    const invocation = session &&
      await inProvider(() => provider.interactive?.({ ...settings, session }, host));
    if (invocation) exitCode = await turn.unlessStopped(() => host.attach(invocation));
    return undefined;
  });
  return exitCode;
}
