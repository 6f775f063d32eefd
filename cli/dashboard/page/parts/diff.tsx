import type { ComponentChild, VNode } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { count } from "../../../../team/words.ts";
import type { DiffView, FileDiff } from "../../shapes.ts";
import { asRequestError, type Query, request } from "../api.ts";
import { Card, Empty } from "./layout.tsx";
import { Notice } from "./marks.tsx";
import { revealed } from "./text.tsx";

/** The browser lays out only the blocks of lines that are in view. */
const BLOCK_LINES = 100;
const KINDS: Partial<Record<string, string>> = { "+": "added", "-": "removed", "\\": "remark" };

/** What a task or a member has changed. It is read again when `version` changes, or on request. */
export function Diff({ source, version }: { source: Query; version: string }): VNode {
  const [{ view, error }, setRead] = useState<{ view?: DiffView; error?: string }>({});
  const [reloads, setReloads] = useState(0);
  useEffect(() => {
    const left = new AbortController();
    request<DiffView>("diff", source, { signal: left.signal }).then(
      (view) => setRead({ view }),
      (thrown) => left.signal.aborted || setRead({ error: asRequestError(thrown).message }),
    );
    return () => left.abort();
  }, [JSON.stringify(source), version, reloads]);
  const files = useMemo(() => view?.files.map((file) => <File key={file.path} file={file} />), [
    view,
  ]);
  const sum = (field: "added" | "removed"): number =>
    view?.files.reduce((sum, file) => sum + file[field], 0) ?? 0;
  const aside = (
    <span class="line">
      {files && files.length > 0 && (
        <span class="dim">
          {count(files.length, "file")} <Size added={sum("added")} removed={sum("removed")} />
        </span>
      )}
      <button type="button" class="more" onClick={() => setReloads(reloads + 1)}>Reload</button>
    </span>
  );
  return (
    <Card title="Changes" aside={aside}>
      <Notice text={error} />
      {files?.length === 0 && (
        <Empty title="No changes" help="The files that it changes show here." />
      )}
      {files}
    </Card>
  );
}

export function Size({ added, removed }: { added: number; removed: number }): VNode {
  return (
    <span class="size">
      <ins>+{added}</ins> <del>−{removed}</del>
    </span>
  );
}

function File({ file }: { file: FileDiff }): VNode {
  return (
    <details class="file" open>
      <summary>
        <b>{revealed(file.path)}</b> <span class="dim">{revealed(file.note)}</span>{" "}
        <Size added={file.added} removed={file.removed} />
      </summary>
      {file.tooLarge && (
        <Notice
          tone="amber"
          text="It is too large to show. `lmctl diff` or `lmctl task diff` prints it."
        />
      )}
      {file.hunks.map(hunkOf)}
    </details>
  );
}

function hunkOf({ oldStart, newStart, lines }: FileDiff["hunks"][number]): ComponentChild {
  let [before, after] = [oldStart, newStart];
  const rows = lines.map((line, i) => {
    const kind = KINDS[line[0]];
    return (
      <div
        key={i}
        class={kind}
        data-old={!kind || kind === "removed" ? before++ : undefined}
        data-new={!kind || kind === "added" ? after++ : undefined}
      >
        {revealed(line.replace(/\r$/, "␍"))}
      </div>
    );
  });
  const blocks = [];
  for (let i = 0; i < rows.length; i += BLOCK_LINES) {
    const block = rows.slice(i, i + BLOCK_LINES);
    blocks.push(<div key={i} class="lines" style={{ "--lines": block.length }}>{block}</div>);
  }
  return <div key={newStart} class="hunk">{blocks}</div>;
}
