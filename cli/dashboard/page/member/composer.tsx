/** The message box, with Send, Steer, Stop and Refresh. Its subject is the member's address. */
import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { act, attemptOn, draftOf, setDraft, updateAttempt } from "../actions.ts";
import { nameOf } from "../format.ts";
import { Button, TextBox } from "../parts/controls.tsx";
import { Notice } from "../parts/marks.tsx";
import { state } from "../store.ts";
import { isAtWork } from "./condition.tsx";

/** What became of a steering text, by the route that it took. */
const STEERED: Partial<Record<string, string>> = {
  after_turn: "Queued: it gets this as soon as its turn ends.",
  next_turn: "Queued: it gets this with its next turn.",
};

/** The feed may be late to say that a member is at work, and a notice must be seen meanwhile. */
const LEAST_SHOWN_MS = 2000;

export function Composer({ address }: { address: string }): VNode {
  const [isConfirming, setConfirming] = useState(false);
  const buttons = useRef<HTMLDivElement>(null);
  const name = nameOf(address);
  const atWork = isAtWork(address);
  const { error, note, pending } = attemptOn(address);
  useLayoutEffect(() => settleAttempt(address));
  const refresh = (): void => {
    setConfirming(false);
    buttons.current?.querySelector("button")?.focus();
    act(address, { route: "refresh", query: { member: address } });
  };
  const stop = (): void => {
    updateAttempt(address, { sent: undefined });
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
        placeholder={atWork ? `Steer ${name} with Ctrl+Enter…` : `Message ${name}…`}
        rows={2}
        onEnter={({ ctrlKey, metaKey }) => (atWork && (ctrlKey || metaKey) ? steer : send)(address)}
      />
      <div class="buttons" ref={buttons}>
        {/* Cancel takes Refresh's place and its focus, so that pressing twice ends no session. */}
        <Button
          subject={address}
          route="refresh"
          onClick={() => setConfirming(!isConfirming && !pending.includes("refresh"))}
        >
          {isConfirming ? "Cancel" : "Refresh"}
        </Button>
        {isConfirming && (
          <button type="button" class="danger" onClick={refresh}>Start a new session</button>
        )}
        {!isConfirming && atWork && (
          <Button subject={address} route="stop" kind="danger" onClick={stop}>Stop</Button>
        )}
        <span class="spacer" />
        {!isConfirming && atWork && (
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
          kind={atWork ? undefined : "primary"}
          onClick={() => send(address)}
        >
          Send
        </Button>
      </div>
    </div>
  );
}

async function send(address: string): Promise<void> {
  const text = draftOf(address);
  const answer = await sendDraft<{ turnId?: number | null }>(address, "chat");
  if (answer?.turnId) updateAttempt(address, { sent: { turnId: answer.turnId, text } });
}

async function steer(address: string): Promise<void> {
  const answer = await sendDraft<{ status: string; route?: string }>(address, "steer");
  if (!answer?.route) return;
  const queued = STEERED[answer.route] ?? "Queued: it gets this at its next step.";
  updateAttempt(address, { note: answer.status === "delivered" ? "Delivered." : queued });
}

async function sendDraft<Answer>(address: string, route: string): Promise<Answer | undefined> {
  if (!draftOf(address).trim()) return undefined;
  const answer = await act<Answer>(address, { route, query: { member: address }, withDraft: true });
  if (answer) document.querySelector(".panel .log")?.scrollTo({ top: 2 ** 30 });
  return answer;
}

/** Drops what held only while the member was at work, and gives back a message whose turn failed. */
function settleAttempt(address: string): void {
  const { error, note, sent, answeredAt = 0 } = attemptOn(address);
  if (!isAtWork(address) && (error?.busy || note) && Date.now() - answeredAt > LEAST_SHOWN_MS) {
    updateAttempt(address, { error: undefined, note: undefined });
  }
  const turn = state.views.transcript?.turns.find(({ id }) => id === sent?.turnId);
  if (!sent || !turn || turn.state === "running") return;
  updateAttempt(address, { sent: undefined });
  if (turn.state === "ok" || turn.stopped || draftOf(address) !== "") return;
  setDraft(address, sent.text);
  updateAttempt(address, {
    error: { message: "That turn failed, so its message is back in the box." },
  });
}
