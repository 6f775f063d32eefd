import type { StructuredPatch } from "npm:diff@10.0.1";
import { workOf } from "../../team/talk/member/mod.ts";
import { taskDiff } from "../../team/backlog/task/mod.ts";
import { resolveAddress } from "../../team/members/teamfile/mod.ts";
import { commandLine } from "../../team/words.ts";
import { type PageRequest, required } from "./request.ts";
import type { DiffView, FileDiff } from "./task_shapes.ts";

/** What a patch says of one path. A side on which it doesn't exist has no mode. */
interface Entry extends Pick<StructuredPatch, "hunks" | "isBinary"> {
  path: string;
  renamedFrom?: string;
  oldMode?: string;
  mode?: string;
  isNew: boolean;
  isGone: boolean;
}

/** A file's lines are left out if they would take the whole past this. */
const MOST_CHARS = 5_000_000;
/** A path with any other mode is a file. */
const TYPES: Partial<Record<string, string>> = { "120000": "link", "160000": "submodule" };
const EXECUTABLE = "100755";

/** What a task, or a member in its worktree, has changed. */
export async function diffView(page: PageRequest): Promise<DiffView> {
  const { patch, command } = await patchFor(page);
  let room = MOST_CHARS;
  const files = (await filesIn(patch)).map((file) => {
    const size = file.hunks.flatMap(({ lines }) => lines).reduce((n, line) => n + line.length, 0);
    if (size > room) return { ...file, hunks: [], tooLarge: true };
    room -= size;
    return file;
  });
  return { files, command };
}

/** The files of a patch from git, each of them once. */
async function filesIn(patch: string): Promise<FileDiff[]> {
  const { parsePatch } = await import("npm:diff@10.0.1");
  const entries: Entry[] = [];
  // Each line of a file's text begins with a mark, so none can pass for a heading.
  for (const text of patch ? patch.split(/(?<=\n)(?=diff --git )/) : []) {
    const entry = entryOf(parsePatch(text)[0], text.split("\n@@", 1)[0]);
    const last = entries.at(-1);
    // git tells a change of type as a removal and then a creation.
    if (!(last?.path === entry.path && last.isGone && entry.isNew)) entries.push(entry);
    else {
      const [hunks, isBinary] = [[...last.hunks, ...entry.hunks], last.isBinary || entry.isBinary];
      Object.assign(last, { mode: entry.mode, isGone: false, hunks, isBinary });
    }
  }
  return entries.map(fileOf);
}

async function patchFor(
  { caller, query }: PageRequest,
): Promise<{ patch: string; command: string }> {
  const address = query.get("member");
  if (address) {
    const { member } = resolveAddress(caller, address);
    const command = commandLine("diff", `${member.team}:${member.alias}`);
    return { patch: (await workOf(caller, member)).patch, command };
  }
  const [team, id] = [required(query, "team"), required(query, "task")];
  const command = commandLine("task", "diff", id, "--team", team);
  return { patch: (await taskDiff(caller, { team, id })).patch, command };
}

/** A mode that stays the same is only on the heading's `index` line, which the library passes over. */
function entryOf(patch: StructuredPatch, heading: string): Entry {
  const { oldFileName = "", newFileName = "", hunks, isBinary } = patch;
  const [from, to] = [oldFileName, newFileName].map((name) => name.replace(/^[ab]\//, ""));
  const modeAfter = (words: string): string | undefined =>
    heading.match(new RegExp(`\\n(?:${words}|index \\S+) (\\d{6})(?=\\n|$)`))?.[1];
  return {
    path: patch.isDelete ? from : to,
    renamedFrom: patch.isRename ? from : undefined,
    oldMode: modeAfter("old mode|deleted file mode"),
    mode: modeAfter("new mode|new file mode"),
    isNew: patch.isCreate === true,
    isGone: patch.isDelete === true,
    ...{ hunks, isBinary },
  };
}

function fileOf(entry: Entry): FileDiff {
  const { path, renamedFrom, isBinary, hunks } = entry;
  const lines = hunks.flatMap(({ lines }) => lines);
  const notes = [renamedFrom && `renamed from ${renamedFrom}`, kindOf(entry), isBinary && "binary"];
  return {
    path,
    note: notes.filter(Boolean).join(", "),
    added: lines.filter((line) => line.startsWith("+")).length,
    removed: lines.filter((line) => line.startsWith("-")).length,
    hunks: hunks.map(({ oldStart, newStart, lines }) => ({ oldStart, newStart, lines })),
    tooLarge: false,
  };
}

/** Whether a path came or went, and what it is unless that is a plain file. */
function kindOf({ oldMode = "", mode = "", isNew, isGone }: Entry): string {
  const [was, is] = [oldMode, mode].map((each) =>
    TYPES[each] ?? (each === EXECUTABLE ? "executable" : "")
  );
  if (isNew || isGone) return (isNew ? `new ${is}` : `deleted ${was}`).trim();
  if (oldMode === mode) return is;
  return `${was || "file"} → ${is || "file"}, mode ${oldMode} → ${mode}`;
}
