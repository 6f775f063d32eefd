/** Takes secrets out of the texts that go to a forge or come from one, and local paths too. */
import { homePath, realPath } from "../../../base/platform/mod.ts";
import type { TaskRow } from "../../../base/store/mod.ts";
import type { Demands } from "../../../gate/mod.ts";
import { findKeys, secretsInCopiedFiles } from "../../../gate/guards/mod.ts";
import { redactor } from "../../../programs/process/mod.ts";
import { folderOf } from "../work/task_folder.ts";

export type Blanker = (text: string) => Promise<string>;

/** Blanks the secrets of lmctl's environment and of copied files, and whatever looks like a key. */
export async function secretBlanker(
  checkout: string,
  copying: Pick<Demands, "copy" | "folder"> = { folder: "" },
): Promise<Blanker> {
  const redact = redactor(Deno.env.toObject(), await secretsInCopiedFiles(checkout, copying));
  const { stripVTControlCharacters } = await import("node:util");
  return async (given) => {
    // A colour in the middle of a secret would hide it.
    const plain = stripVTControlCharacters(given).replace(/\r\n?/g, "\n")
      .replace(/[^\P{Cc}\n\t]/gu, "");
    const text = redact(plain);
    // One key may lie within another, which must go whole.
    return (await findKeys(text, "text")).toSorted((a, b) => b.value.length - a.value.length)
      .reduce((rest, { value, kind }) => rest.replaceAll(value, `[${kind} key]`), text);
  };
}

/** A path in the task's folder or the user's checkout becomes relative. Of any other of theirs, the name stays. */
export function withoutLocalPaths(text: string, task: TaskRow): string {
  const tops = [folderOf(task, "task"), folderOf(task, "review"), task.checkout];
  const homes = [homePath(), Deno.env.get("HOME"), Deno.env.get("TMPDIR")];
  const pattern = (folders: (string | null | undefined)[], rest: string): RegExp => {
    const names = folders.flatMap((folder) => folder ? [folder, realPath(folder)] : [])
      .map((folder) => folder.replace(/\/+$/, "")).filter(Boolean).map(RegExp.escape);
    return new RegExp(`(?:file://|(?<![\\w.~-]))(?:${names.join("|")})${rest}`, "g");
  };
  return text.replace(pattern(tops, "(/|(?![\\w-]))"), (_, slash) => slash ? "" : ".")
    .replace(pattern(homes, "(?![\\w-])(?:/[^\\s'\"`)]*(?=/))?"), "…");
}
