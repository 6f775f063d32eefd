import type { VNode } from "preact";
import { useState } from "preact/hooks";

/** A command to run in a terminal. The relay words it, so that it works from any folder. */
export function Command({ text }: { text: string }): VNode {
  const [copied, setCopied] = useState<{ text: string; word: string }>();
  const copy = (): Promise<void> =>
    navigator.clipboard.writeText(text).then(() => "Copied", () => "Not copied")
      .then((word) => setCopied({ text, word }));
  return (
    <span class="command">
      <code>{text}</code>
      <button type="button" class="more quiet" title={`Copy ${text}`} onClick={copy}>
        {copied?.text === text ? copied.word : "Copy"}
      </button>
    </span>
  );
}
