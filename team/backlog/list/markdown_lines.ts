/** The lines of a Markdown file, without its front matter and comments, and with code marked. */
import { refuse } from "./list_item.ts";

/** `indent` is in columns, of which a tab is four. `text` is `raw` without the spaces around it. */
export type Line = Record<"number" | "indent", number> & Record<"text" | "raw", string> & Code;
type Code = { code?: "opens" | "continues" };

/** With more backticks on the line, it is inline code. A fence may begin right after a bullet. */
const FENCE = /^(?:[-*+] +)?(`{3,}(?=[^`]*$)|~{3,}(?=[^~]*$))/;
/** A list may as well begin with a rule, so front matter must begin with a field. */
const FRONT =
  /^(---|\+\+\+) *\n(?:(?:#.*)?\n){0,20}[\w"][\w" -]{0,99}[:=][^]*?\n(?:\1|\.{3}) *(?=\n|$)/;

export function markdownLines(text: string, source: string): Line[] {
  let open: { closer: string; number: number } | undefined;
  const lines = text.replace(FRONT, (all) => all.replace(/.+/g, "")).split("\n").flatMap(
    (raw, n): Line[] => {
      const line = parseLine(raw, n + 1);
      if (open && open.closer !== "-->") {
        if (line.text.startsWith(open.closer) && /^(`+|~+)$/.test(line.text)) open = undefined;
        return [{ ...line, code: "continues" }];
      }
      const fence = open ? undefined : line.text.match(FENCE)?.[1];
      const kept = (open ? `<!--${raw}` : raw).replace(/(`[^`]*`)|<!--.*?-->/g, "$1");
      // As in Markdown, only a comment that begins its line can hide the lines after it.
      const closer = fence ?? (/^\s*<!--/.test(kept) ? "-->" : undefined);
      open = closer ? open ?? { closer, number: line.number } : undefined;
      if (fence) return [{ ...line, code: "opens" }];
      return open || (kept !== raw && kept.trim() === "") ? [] : [parseLine(kept, line.number)];
    },
  );
  if (!open) return lines;
  const what = open.closer === "-->" ? "comment" : "code fence";
  const cause = `this ${what} is never closed, and would hide any task after it`;
  refuse(`${source}, line ${open.number}`, cause, `end it with ${open.closer}`);
}

function parseLine(raw: string, number: number): Line {
  const space = raw.match(/^[\s\u200B\u200E\u200F\u2060]*/)?.[0] ?? "";
  const indent = space.replaceAll("\t", "    ").replace(/\p{Cf}/gu, "").length;
  return { number, indent, text: raw.slice(space.length).trimEnd(), raw };
}
