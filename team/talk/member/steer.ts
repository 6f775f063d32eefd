import { recordedGrant } from "../../members/access/mod.ts";
import { holderAmong, isUpTheChain, liveTurns } from "../../turn/claim/mod.ts";
import { asError, LmctlError } from "../../error.ts";
import { isAlive } from "../../base/locks/mod.ts";
import { shortPath } from "../../base/platform/mod.ts";
import { type Caller, isOperator, senderOf, textFrom } from "../../programs/runtime/mod.ts";
import {
  memberById,
  type MemberRef,
  offerSteering,
  sideSessionRow,
  steeringById,
  type SteeringRoute,
  type SteeringRow,
  Store,
  taskById,
  turnById,
  type TurnRow,
  watchStore,
  withdrawSteering,
} from "../../base/store/mod.ts";
import { addressOf } from "../../members/teamfile/mod.ts";
import { command, excerpt } from "../../words.ts";
import { TURN_KINDS } from "../../turn_kinds.ts";

export interface SteerRequest {
  text: string;
  /** Whether to interrupt the step that the member is in. */
  now?: boolean;
  /** How long to wait for the model to get the text, once the turn has accepted it. */
  waitMs?: number;
}

/**
 * What became of a text. If it isn't `delivered` yet, it is `queued`: the turn has accepted it, and
 * should that turn fail first, the text comes with the member's next.
 */
export interface Steered {
  /** The member or task whose turn it is. */
  alias: string;
  status: "delivered" | "queued";
  route: SteeringRoute | "next_turn";
}

/** Long enough for a model that is between steps, or that was interrupted, to get the text. */
const DELIVERY_MS = 1500;
/** A turn looks for steering ten times a second, so one that doesn't for this long is stuck. */
const ACCEPT_MS = 15_000;

/** Adds a text to a member's running turn. If it throws, the member will never get the text. */
export async function steerMember(
  caller: Caller,
  member: MemberRef,
  { text, now = false, waitMs = DELIVERY_MS }: SteerRequest,
): Promise<Steered> {
  const { store } = caller.runtime;
  if (text.trim() === "") throw new LmctlError("usage", "There is no text to send");
  const sender = senderOf(caller);
  const refuse = (why: string): LmctlError => {
    return new LmctlError("invalid", `Cannot steer ${member.alias}: ${why}`, {
      hint: `nothing was sent; ${insteadOfSteering(caller, member, text)}`,
    });
  };
  const { id, turn } = store.transaction(() => {
    const turn = turnToSteer(store, member);
    if (!turn) throw refuse("it has no running turn");
    const why = TURN_KINDS[turn.kind].notSteerable;
    if (why) throw refuse(why);
    if (!isOperator(caller)) checkMemberMaySteer(caller, turn);
    const signature = sender ? `[lmctl] ${sender.alias} adds to this turn:\n` : "";
    const signed = signature + textFrom(caller, text);
    const offer = { memberId: turn.memberId, turnId: turn.id, text: signed, interrupts: now };
    return { id: offerSteering(store, offer), turn };
  });

  const isRunning = (): boolean =>
    turnById(store, turn.id)?.state === "running" && isAlive(turn.owner);
  const waitWhile = async (state: SteeringRow["state"], ms: number): Promise<void> => {
    const until = Date.now() + ms;
    for await (const _ of watchStore(store, caller.signal)) {
      if (steeringById(store, id)?.state !== state || !isRunning() || Date.now() >= until) return;
    }
  };
  const cutOff = await waitWhile("offered", ACCEPT_MS).catch(asError);
  if (withdrawSteering(store, id)) {
    throw cutOff ??
      refuse(
        isRunning() ? `its lmctl (pid ${turn.pid}) doesn't respond` : "its turn has just ended",
      );
  }
  // The text can't be taken back any more, so even a caller that is cancelled hears where it is.
  await waitWhile("accepted", waitMs).catch(() => {});
  const ended = !isRunning();
  const row = steeringById(store, id);
  const { alias } = memberById(store, turn.memberId);
  const route = row?.route ?? "after_turn";
  if (row?.state === "delivered") return { alias, status: "delivered", route };
  return { alias, status: "queued", route: ended ? "next_turn" : route };
}

/** A task takes no messages between its turns: its worktree goes once it has landed. */
function insteadOfSteering({ runtime, cwd }: Caller, member: MemberRef, text: string): string {
  const taskId = sideSessionRow(runtime.store, member.id)?.taskId;
  if (!taskId) {
    const chat = command("chat", addressOf(member, cwd), excerpt(text, 200), "--wait");
    return `${chat} sends it as a message`;
  }
  const { name } = taskById(runtime.store, taskId);
  const show = command("task", "show", name, "--team", shortPath(member.team, cwd));
  return `${show} tells where the task stands`;
}

/** The member's own turn, or else that of its one running task. */
function turnToSteer(store: Store, member: MemberRef): TurnRow | undefined {
  const running = liveTurns(store);
  const own = holderAmong(running, memberById(store, member.id));
  if (own) return own;
  const sides = running.filter((turn) => memberById(store, turn.memberId).madeFromId === member.id);
  if (sides.length <= 1) return sides[0];
  const names = sides.map((turn) => memberById(store, turn.memberId).alias);
  throw new LmctlError("invalid", `${member.alias} has ${sides.length} turns running`, {
    hint: `steer one of them: ${names.join(", ")}`,
  });
}

/** Steering must give a member no more say over another than a chat would. */
function checkMemberMaySteer(caller: Caller, turn: TurnRow): void {
  const { store } = caller.runtime;
  const target = memberById(store, turn.memberId);
  if (isUpTheChain(caller, target)) {
    throw new LmctlError("cycle", `Cannot steer ${target.alias}: this call comes from its turn`, {
      hint: "put what you have to say in your reply",
    });
  }
  if (turn.kind === "verdict") {
    throw new LmctlError("access_denied", "Only a person can steer a review");
  }
  if (
    caller.turn?.grant.access === "full" || recordedGrant(store, target.madeFromId ?? target.id)
  ) {
    return;
  }
  throw new LmctlError("access_denied", `No person has confirmed ${target.alias}'s line`, {
    hint: "send it a message with `lmctl chat --wait`",
  });
}
