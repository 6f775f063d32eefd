import type { ComponentChild, VNode } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { count } from "../../../../team/words.ts";
import type { DiffView, FileDiff } from "../../task_shapes.ts";
import { asRequestError, type Query, request } from "../api.ts";
import { Command } from "./command.tsx";
import { blocksOf, type LineNotes, Lines, pickingLines } from "./diff_lines.tsx";
import { Card, Empty, Loading } from "./layout.tsx";
import { Notice } from "./marks.tsx";
import { revealed } from "./text.tsx";

interface DiffProps {
  source: Query;
  /** The diff is read again when this changes, or on request. */
  version: string;
  /** With these, a line can be picked. */
  notes?: LineNotes;
}

/** A file starts folded if it would take the lines that are drawn at first past this. */
const FIRST_LINES = 3000;

/** What a task or a member has changed. */
export function Diff({ source, version, notes }: DiffProps): VNode {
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
  const { files = [], command = "" } = view ?? {};
  const sum = (field: "added" | "removed"): number =>
    files.reduce((sum, file) => sum + file[field], 0);
  const aside = (
    <span class="line">
      {files.length > 0 && (
        <span class="dim">
          {count(files.length, "file")} <Size added={sum("added")} removed={sum("removed")} />
        </span>
      )}
      <button type="button" class="more" onClick={() => setReloads(reloads + 1)}>Reload</button>
    </span>
  );
  let room = FIRST_LINES;
  return (
    <Card title="Changes" aside={aside}>
      <Notice text={error} />
      {!view && !error && <Loading />}
      {view && files.length === 0 && (
        <Empty title="No changes" help="The files that it changes show here." />
      )}
      {files.map((file) => {
        const size = file.hunks.reduce((n, { lines }) => n + lines.length, 1);
        const isOpen = size <= room;
        if (isOpen) room -= size;
        return <File key={file.path} file={file} command={command} opens={isOpen} notes={notes} />;
      })}
      {notes && files.length > 0 && <footer class="dim">Pick a line to comment on it.</footer>}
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

function File(
  { file, command, opens, notes }: {
    file: FileDiff;
    command: string;
    opens: boolean;
    notes?: LineNotes;
  },
): VNode {
  const [isOpen, setOpen] = useState(opens);
  const hunks = useMemo(() => file.hunks.map(blocksOf), [file]);
  const own = notes && { ...notes, places: notes.places.filter(({ path }) => path === file.path) };
  const lines = (): ComponentChild =>
    hunks.map((blocks, h) => (
      <div key={h} class="hunk">
        {blocks.map((rows, b) => <Lines key={b} rows={rows} notes={own} isFirst={h + b === 0} />)}
      </div>
    ));
  return (
    <details
      class={notes ? "file pickable" : "file"}
      open={isOpen}
      onToggle={({ currentTarget }) => setOpen(currentTarget.open)}
      {...notes && pickingLines(file.path, notes)}
    >
      <summary>
        <b>{revealed(file.path)}</b> <span class="dim">{revealed(file.note)}</span>{" "}
        <Size added={file.added} removed={file.removed} />
        {!opens && !isOpen && " · folded, as the diff is long"}
      </summary>
      {file.tooLarge && (
        <p class="notice amber">
          It is too large to show. This prints it: <Command text={command} />
        </p>
      )}
      {isOpen && lines()}
    </details>
  );
}
