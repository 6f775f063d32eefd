/** The lines of a Markdown file, without its front matter and comments, and with code marked. */
import { unreadableList } from "./list_item.ts";

export interface MarkdownLine {
  /** Counted from 1. */
  number: number;
  /** In columns. A tab is four. */
  indent: number;
  /** Without the indentation or spaces at the end. */
  text: string;
  /** The line as it was written. */
  raw: string;
  /** Set for the line that opens a code fence, and for the rest of that fence. */
  code?: "opens" | "continues";
}

const INDENT = /^[\s\u200B\u200E\u200F\u2060]*/;
/** With more backticks on the line, it is inline code. A fence may begin right after a bullet. */
const FENCE = /^(?:[-*+] +)?(`{3,}(?=[^`]*$)|~{3,}(?=[^~]*$))/;
const FRONT_MATTER = /^(---|\+\+\+) *\n(?:(?:#.*)?\n){0,20}[\w"-]+[\w" -]{0,60}[:=]/;
const CODE_OR_COMMENT = /`[^`]*`|<!--/g;

export function* markdownLines(text: string, source: string): Generator<MarkdownLine> {
  const lines = text.split("\n");
  let open: { closer: string; number: number } | undefined;
  for (let index = frontMatterLength(text, lines); index < lines.length; index++) {
    const line = parseLine(lines[index], index + 1);
    if (open && open.closer !== "-->") {
      yield { ...line, code: "continues" };
      if (line.text.startsWith(open.closer) && /^(`+|~+)$/.test(line.text)) open = undefined;
      continue;
    }
    const fence = open ? undefined : line.text.match(FENCE)?.[1];
    if (fence) {
      open = { closer: fence, number: line.number };
      yield { ...line, code: "opens" };
      continue;
    }
    const { kept, unclosed } = withoutComments(open ? `<!--${line.raw}` : line.raw);
    open = unclosed ? open ?? { closer: "-->", number: line.number } : undefined;
    if (kept === line.raw || kept.trim() !== "") yield parseLine(kept, line.number);
  }
  if (!open) return;
  const what = open.closer === "-->" ? "comment" : "code fence";
  const cause = `this ${what} is never closed, and would hide any task after it`;
  throw unreadableList(`${source}, line ${open.number}`, cause, `end it with ${open.closer}`);
}

function parseLine(raw: string, number: number): MarkdownLine {
  const space = raw.match(INDENT)?.[0] ?? "";
  const indent = space.replaceAll("\t", "    ").replace(/\p{Cf}/gu, "").length;
  return { number, indent, text: raw.slice(space.length).trimEnd(), raw };
}

/** A list may as well begin with a rule, so front matter must begin with a field. */
function frontMatterLength(text: string, lines: string[]): number {
  const mark = text.match(FRONT_MATTER)?.[1];
  if (!mark || lines[1].startsWith("- ")) return 0;
  return lines.findIndex((line, index) => index > 0 && [mark, "..."].includes(line.trimEnd())) + 1;
}

function withoutComments(line: string): { kept: string; unclosed: boolean } {
  let [kept, from] = ["", 0];
  for (const { 0: found, index } of line.includes("<!--") ? line.matchAll(CODE_OR_COMMENT) : []) {
    if (found !== "<!--" || index < from) continue;
    const end = line.indexOf("-->", index);
    // As in Markdown, only a comment that begins its line can hide the lines after it.
    if (end < 0 && (kept + line.slice(from, index)).trim() !== "") break;
    kept += line.slice(from, index);
    if (end < 0) return { kept, unclosed: true };
    from = end + "-->".length;
  }
  return { kept: kept + line.slice(from), unclosed: false };
}
