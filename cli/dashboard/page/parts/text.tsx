/** Text from agents, programs and people. It is only ever shown as text. */
import type { ComponentChild, VNode } from "preact";
import { useState } from "preact/hooks";
import { asRequestError, type Query, request } from "../api.ts";
import { Markdown } from "./markdown.tsx";
import { Notice } from "./marks.tsx";

/** Control characters, and those that take no room or turn the direction of a line around. */
const UNSEEN = /((?![\t\n\u200d])[\p{Cc}\p{Cf}\u2028\u2029])/u;
// deno-lint-ignore no-control-regex
const COLOURS = /\x1b\[[\d;]*[mK]/g;

/** A text to the letter. All that a person or a teammate typed is shown so. */
export function Verbatim({ text }: { text: string }): VNode {
  return <div class="text">{text}</div>;
}

/** An agent's reply as Markdown, or at the reader's wish as it was written. */
export function Reply({ text }: { text: string }): VNode {
  const [isRaw, setRaw] = useState(false);
  return (
    <div class="reply">
      {/[*`#>|~[-]|^\d+[.)]|^[+= \t]/m.test(text) && (
        <button
          type="button"
          class="raw quiet"
          aria-pressed={isRaw}
          onClick={() => setRaw(!isRaw)}
        >
          Raw
        </button>
      )}
      {isRaw ? <Verbatim text={text} /> : <Markdown text={text} />}
    </div>
  );
}

/** Code or a command, in which no character can hide or disguise another. */
export function revealed(text: string): ComponentChild {
  if (!UNSEEN.test(text)) return text;
  return text.split(UNSEEN).map((part, i) => {
    if (i % 2 === 0) return part;
    const code = part.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0");
    return <mark key={i}>U+{code}</mark>;
  });
}

/** What a command printed. It starts at its end, where a failure is told. */
export function Output({ text }: { text: string }): ComponentChild {
  const plain = text.replace(COLOURS, "").replace(/\r\n?/g, "\n").trimEnd();
  return plain && <pre class="output ending" tabindex={0}><span>{revealed(plain)}</span></pre>;
}

/** Why something failed: lmctl's own sentence, and below it any output that goes with that. */
export function Cause(
  { text, tone }: { text: string | null; tone?: "red" | "amber" },
): ComponentChild {
  const [sentence, ...output] = text?.trim().split("\n") ?? [];
  return sentence && (
    <div class="cause">
      <Notice tone={tone} text={sentence} />
      <Output text={output.join("\n")} />
    </div>
  );
}

/** A text that a feed may have cut short. `source` then says where all of it is. */
export function LongText(
  { text, source, Shown }: { text: string; source?: Query; Shown: typeof Verbatim },
): VNode {
  const [fetched, setFetched] = useState<{ text?: string; error?: string }>({});
  const fetchAll = (query: Query): Promise<void> =>
    request<{ text: string }>("text", query)
      .then(setFetched, (thrown) => setFetched({ error: asRequestError(thrown).message }));
  return (
    <>
      <Shown text={fetched.text ?? text} />
      <Notice text={fetched.error} />
      {source && fetched.text === undefined && (
        <button
          type="button"
          class="more"
          onClick={() => fetchAll(source)}
        >
          Show all
        </button>
      )}
    </>
  );
}
