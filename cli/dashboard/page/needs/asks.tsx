/** A member's question or request for approval. Its subject is its id. */
import type { VNode } from "preact";
import type { Ask } from "../../shapes.ts";
import { act, attemptOn, draftOf } from "../actions.ts";
import { Button, TextBox } from "../parts/controls.tsx";
import { Notice } from "../parts/marks.tsx";
import { revealed } from "../parts/text.tsx";
import { state } from "../store.ts";

export function AskForm({ ask }: { ask: Ask }): VNode {
  return (
    <div class="ask">
      {ask.kind === "question" ? <Question ask={ask} /> : <Approval ask={ask} />}
      <Notice text={attemptOn(ask.id).error?.message} />
    </div>
  );
}

function Question({ ask: { id, member, text, choices, waiting } }: { ask: Ask }): VNode {
  const answer = (): void => {
    if (draftOf(id).trim()) act(id, { route: "answer", query: { ask: id }, withDraft: true });
  };
  // What was typed goes with the choice.
  const choose = (choice: string): void => {
    const body = `${choice}\n${draftOf(id)}`.trimEnd();
    act(id, { route: "answer", query: { ask: id }, withDraft: true, body });
  };
  return (
    <>
      <div class="text" tabindex={0}>{text}</div>
      <div class="form">
        {choices.map((choice) => (
          <Button
            key={choice}
            subject={id}
            route="answer"
            onClick={() => choose(choice)}
          >
            {choice}
          </Button>
        ))}
        <TextBox
          subject={id}
          label={`Answer to ${member}`}
          placeholder={waiting ? "Your answer…" : "Your answer comes with its next turn…"}
          onEnter={answer}
        />
        <Button subject={id} route="answer" kind="primary" onClick={answer}>Answer</Button>
      </div>
    </>
  );
}

function Approval({ ask: { id, member, text } }: { ask: Ask }): VNode {
  const canAlways = state.views.needs?.needs.find(({ ask }) => ask === id)?.canAllowAlways;
  const approve = (always: string): void =>
    void act(id, { route: "approve", query: { ask: id, always } });
  const deny = (): void => void act(id, { route: "deny", query: { ask: id }, withDraft: true });
  return (
    <>
      <pre class="output">{revealed(text)}</pre>
      <div class="form">
        <Button subject={id} route="approve" kind="primary" onClick={() => approve("")}>
          Allow
        </Button>
        {canAlways && (
          <Button subject={id} route="approve" onClick={() => approve("yes")}>Always allow</Button>
        )}
        <Button subject={id} route="deny" kind="danger" onClick={deny}>Deny</Button>
        <TextBox
          subject={id}
          label={`Why ${member} is denied`}
          placeholder="A reason to deny it, if you like…"
          onEnter={deny}
        />
      </div>
    </>
  );
}
