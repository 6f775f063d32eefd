/** The message box, with Send, Steer, Stop and Refresh. Its subject is the member's address. */
import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { TURN_KINDS } from "../../../../team/turn_kinds.ts";
import { act, attemptOn, draftOf, setDraft, updateAttempt } from "../actions.ts";
import { memberOfSession, nameOf, teamOf } from "../format.ts";
import { keep, kept } from "../kept.ts";
import { Button, TextBox } from "../parts/controls.tsx";
import { Notice } from "../parts/marks.tsx";
import { memberAt, state } from "../store.ts";
import { isAtWork } from "./condition.tsx";

/** The last message, which is kept until its turn has ended well. */
type Sent = { turnId: number; text: string } | undefined;

/** The feed may be late to say that a member is at work, and a notice must be seen meanwhile. */
const LEAST_SHOWN_MS = 2000;

export function Composer({ address }: { address: string }): VNode {
  const [isConfirming, setConfirming] = useState(false);
  const buttons = useRef<HTMLDivElement>(null);
  const name = nameOf(address);
  const atWork = isAtWork(address);
  const canSteer = isSteerable(address);
  const { error, note, pending } = attemptOn(address);
  useLayoutEffect(() => settleAttempt(address));
  const refresh = (): void => {
    setConfirming(false);
    buttons.current?.querySelector("button")?.focus();
    act(address, { route: "refresh", query: { member: address } });
  };
  const stop = (): void => {
    keep(`sent ${address}`, undefined);
    act(address, { route: "stop", query: { member: address } });
  };
  return (
    <div class="composer">
      <Notice text={error?.message} />
      <Notice tone="blue" text={note} />
      {isConfirming && (
        <p class="notice amber">
          A new session keeps nothing of this conversation. {name}{" "}
          will know only what is in durable-memory/.
        </p>
      )}
      <TextBox
        subject={address}
        label={`Message to ${name}`}
        placeholder={canSteer ? `Steer ${name} with Ctrl+Enter…` : `Message ${name}…`}
        rows={2}
        onEnter={({ ctrlKey, metaKey }) =>
          (canSteer && (ctrlKey || metaKey) ? steer : send)(address)}
      />
      <div class="buttons" ref={buttons}>
        {/* Cancel takes Refresh's place and its focus, so that pressing twice ends no session. */}
        {memberAt(address) && (
          <Button
            subject={address}
            route="refresh"
            onClick={() => setConfirming(!isConfirming && !pending.includes("refresh"))}
          >
            {isConfirming ? "Cancel" : "Refresh"}
          </Button>
        )}
        {isConfirming && (
          <Button subject={address} route="refresh" kind="danger" onClick={refresh}>
            Start a new session
          </Button>
        )}
        {!isConfirming && atWork && (
          <Button subject={address} route="stop" kind="danger" onClick={stop}>Stop</Button>
        )}
        <span class="spacer" />
        {!isConfirming && canSteer && (
          <Button
            subject={address}
            route="steer"
            kind="primary"
            onClick={() => steer(address)}
          >
            Steer
          </Button>
        )}
        <Button
          subject={address}
          route="chat"
          kind={canSteer ? undefined : "primary"}
          onClick={() => send(address)}
        >
          Send
        </Button>
      </div>
    </div>
  );
}

/** A check or a briefing takes no steering. */
function isSteerable(address: string): boolean {
  const turns = state.views.teams?.turns ?? [];
  const own = turns.filter(({ member }) => member === address);
  const ofTasks = turns.filter(({ member }) => memberOfSession(member) === address);
  const kinds = (own.length > 0 ? own : ofTasks).map(({ kind }) => kind);
  // The turn of a `teamfile=` line is listed under the other team's Lead.
  if (kinds.length === 0) return memberAt(address)?.state === "working";
  return kinds.length === 1 && !TURN_KINDS[kinds[0]].notSteerable;
}

async function send(address: string): Promise<void> {
  const text = draftOf(address);
  const answer = await sendDraft<{ turnId?: number | null }>(address, "chat");
  if (answer?.turnId) keep(`sent ${address}`, { turnId: answer.turnId, text });
}

async function steer(address: string): Promise<void> {
  const answer = await sendDraft<{ alias: string }>(address, "steer");
  // The transcript shows its own steering, as queued and then as one of the turn's steps.
  if (!answer || `${teamOf(address)}:${answer.alias}` === address) return;
  updateAttempt(address, { note: `That went to ${answer.alias}.` });
}

async function sendDraft<Answer>(address: string, route: string): Promise<Answer | undefined> {
  if (!draftOf(address).trim()) return undefined;
  const answer = await act<Answer>(address, { route, query: { member: address }, withDraft: true });
  if (answer) document.querySelector(".panel .log")?.scrollTo({ top: 2 ** 30 });
  return answer;
}

/** Drops what held only while the member was at work, and gives back a message whose turn failed. */
function settleAttempt(address: string): void {
  const { error, note, answeredAt = 0 } = attemptOn(address);
  const sent = kept<Sent>(`sent ${address}`, undefined);
  if (!isAtWork(address) && (error?.busy || note) && Date.now() - answeredAt > LEAST_SHOWN_MS) {
    updateAttempt(address, { error: undefined, note: undefined });
  }
  const turn = state.views.transcript?.turns.find(({ id }) => id === sent?.turnId);
  if (!sent || !turn || turn.state === "running") return;
  keep(`sent ${address}`, undefined);
  if (turn.state === "ok" || turn.stopped) return;
  setDraft(address, [sent.text, draftOf(address)].filter(Boolean).join("\n"));
  updateAttempt(address, {
    error: { message: "That turn failed, so its message is back in the box." },
  });
}
