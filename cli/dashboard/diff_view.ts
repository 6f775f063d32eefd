import type { StructuredPatch } from "npm:diff@10.0.1";
import { workOf } from "../../team/talk/member/mod.ts";
import { taskDiff } from "../../team/backlog/task/mod.ts";
import { resolveAddress } from "../../team/members/teamfile/mod.ts";
import type { PageRequest } from "./request.ts";
import type { DiffView, FileDiff } from "./shapes.ts";
import { taskNameIn } from "./task_actions.ts";

/** A file's lines are left out if they would take the whole past this. */
const MOST_CHARS = 5_000_000;

/** What a task, or a member in its worktree, has changed. */
export async function diffView({ caller, query }: PageRequest): Promise<DiffView> {
  const address = query.get("member");
  const { patch } = address
    ? await workOf(caller, resolveAddress(caller, address).member)
    : await taskDiff(caller, taskNameIn(query));
  const { parsePatch } = await import("npm:diff@10.0.1");
  let room = MOST_CHARS;
  const files = (patch ? parsePatch(patch) : []).map(fileOf).map((file) => {
    const size = file.hunks.flatMap(({ lines }) => lines).reduce((n, line) => n + line.length, 0);
    if (size > room) return { ...file, hunks: [], tooLarge: true };
    room -= size;
    return file;
  });
  return { files };
}

function fileOf(patch: StructuredPatch): FileDiff {
  const { oldFileName = "", newFileName = "", oldMode, newMode, hunks } = patch;
  const [from, to] = [oldFileName, newFileName].map((name) => name.replace(/^[ab]\//, ""));
  const lines = hunks.flatMap(({ lines }) => lines);
  const notes = [
    patch.isCreate && "new",
    patch.isDelete && "deleted",
    patch.isRename && `renamed from ${from}`,
    patch.isBinary && "binary",
    oldMode && newMode && `mode ${oldMode} → ${newMode}`,
  ];
  return {
    path: patch.isDelete ? from : to,
    note: notes.filter(Boolean).join(", "),
    added: lines.filter((line) => line.startsWith("+")).length,
    removed: lines.filter((line) => line.startsWith("-")).length,
    hunks: hunks.map(({ oldStart, newStart, lines }) => ({ oldStart, newStart, lines })),
    tooLarge: false,
  };
}
