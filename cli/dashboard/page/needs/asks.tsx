/** A member's question or request for approval. Its subject is its id. */
import type { VNode } from "preact";
import type { Ask } from "../../shapes.ts";
import { act, draftOf, setDraft } from "../actions.ts";
import { Button, TextBox } from "../parts/controls.tsx";
import { revealed } from "../parts/text.tsx";

export function Question({ ask: { id, member, text, choices, waiting } }: { ask: Ask }): VNode {
  const answer = (): void => {
    if (draftOf(id).trim()) act(id, { route: "answer", query: { ask: id }, withDraft: true });
  };
  const choose = (choice: string): void => {
    setDraft(id, choice);
    answer();
  };
  return (
    <>
      <div class="text" tabindex={0}>{text}</div>
      <div class="form">
        {choices.map((choice) => (
          <button key={choice} type="button" onClick={() => choose(choice)}>{choice}</button>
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

export function Approval({ ask: { id, member, text, command } }: { ask: Ask }): VNode {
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
        {command !== null && (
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
