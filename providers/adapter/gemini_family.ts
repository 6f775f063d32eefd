/** The input and the folder flags of Gemini CLI, which Qwen Code has kept since it forked. */
import { relative } from "node:path";
import type { Turn } from "../contract.ts";
import type { ContextFolder } from "./context_folder.ts";
import { listFlag, withoutSlashCommand } from "./invocation.ts";

/** How much of a mentioned file a CLI passes on uncut. */
export interface MentionLimits {
  lines: number;
  lineLength: number;
  length: number;
}

/**
 * What to put on stdin so that the model gets `text` as text. These CLIs run a leading `/word` as
 * a command and rewrite the text around each `@word`, which nothing turns off. But they leave the
 * content of a mentioned file alone, so a message with an `@` travels as one.
 */
export function literalInput(text: string, folder: ContextFolder, limits: MentionLimits): string {
  let input = withoutSlashCommand(text);
  if (text.includes("@") && fits(text, limits)) {
    const mention = folder.write("message.txt", text).replace(/[\s,;!?()[\]{}"'`]/g, "\\$&");
    input = `The whole of this message to you is the content of @${mention} (shown below).`;
  } else if (text.includes("@")) {
    input = `${ESCAPE_NOTE}\n\n${text.replaceAll("@", "\\@")}`;
  }
  const bytes = new TextEncoder().encode(input).length;
  if (bytes <= MAX_INPUT) return input;
  throw new Error(`it takes a message of up to ${MAX_INPUT} bytes, and this one comes to ${bytes}`);
}

/** Adds the session's folder, and those that the member may change or read, to the workspace. */
export function workspaceFlags(turn: Omit<Turn, "text">, folder?: ContextFolder): string[] {
  const outside = [...turn.writable, ...turn.readable ?? []].filter((dir) =>
    /^\.\.(\/|$)/.test(relative(turn.dir, dir))
  );
  return listFlag("--include-directories", [...folder ? [folder.path] : [], ...outside]);
}

/** They cut longer input short, with only a warning. */
const MAX_INPUT = 8 * 1024 * 1024;
const ESCAPE_NOTE = "(A backslash was put before each at sign below. Read the text without it.)";

function fits(text: string, limits: MentionLimits): boolean {
  // A control character can get a file taken for binary.
  if (text.length > limits.length || /[^\P{Cc}\t\r\n]/u.test(text)) return false;
  const lines = text.split("\n");
  return lines.length <= limits.lines && lines.every((line) => line.length <= limits.lineLength);
}
