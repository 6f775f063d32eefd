/**
 * A Markdown list as people type one. That is looser than CommonMark, whose parsers take an indented
 * list for code and a bullet before a no-break space for prose, and so would drop tasks.
 */
import { type ListItem, unreadableList } from "./list_item.ts";
import { type MarkdownLine, markdownLines } from "./markdown_lines.ts";

interface OpenItem {
  first: MarkdownLine;
  title: string;
  done: boolean;
  section?: string;
  rest: MarkdownLine[];
}

const BULLET =
  /^(?:(?:[-*+–—]|\d{1,9}[.)])(?:\s+|$|(?=\[.?\]))|[•◦▪●]\s*|(?:-|\d{1,3}[.)])(?=\p{L}))/u;
/** `[x](url)` is a link. */
const CHECKBOX = /^(?:\[\s*(?:([xX✓✔-])\s*|[/~]\s*)?\](?![(])|([☑☒✅])\uFE0F?|☐)\s*/u;
const RULE = /^(?:[-*_]\s*){2}[-*_][-*_\s]*$|^=+$/;
const HEADING = /^#{1,6}(?:\s+|$)/;
/** A line that stands as a heading, though Markdown doesn't make it one. */
const LABEL = /^\*\*[^*]+\*\*:?$|:$/;
const STRUCK_OUT = /^~~[^~]+~~$/;

/** The top-level items, each with the lines that belong to it. */
export function* markdownItems(text: string, source: string): Generator<ListItem> {
  let item: OpenItem | undefined;
  let section: string | undefined;
  let firstProse: number | undefined;
  let hasItems = false;
  for (const [line, next] of withNext(markdownLines(text, source))) {
    const underlined = !line.code && next?.indent === 0 && /^(?:=+|-{3,})$/.test(next.text);
    if (item && belongsTo(item, line, underlined)) {
      item.rest.push(line);
      continue;
    }
    if (item) yield finished(item);
    item = itemAt(line, section);
    hasItems ||= item !== undefined;
    if (item || line.text === "" || RULE.test(line.text)) continue;
    const isHeading = !line.code && (underlined || HEADING.test(line.text));
    if (!isHeading) firstProse ??= line.number;
    if (isHeading || !line.code && LABEL.test(line.text)) section = line.text.replace(HEADING, "");
  }
  if (item) yield finished(item);
  if (hasItems || firstProse === undefined) return;
  const hint = 'begin each task with "- ", or give JSON with no code fence around it';
  throw unreadableList(`${source}, line ${firstProse}`, "it has text, but no list", hint);
}

function itemAt(line: MarkdownLine, section?: string): OpenItem | undefined {
  if (line.code === "continues" || RULE.test(line.text)) return undefined;
  const bullet = line.text.match(BULLET)?.[0] ?? "";
  const box = line.text.slice(bullet.length).match(CHECKBOX);
  if (!bullet && !box) return undefined;
  const title = line.text.slice(bullet.length + (box?.[0].length ?? 0));
  const done = Boolean(box?.[1] ?? box?.[2]) || STRUCK_OUT.test(title);
  return { first: line, title, done, section, rest: [] };
}

function belongsTo({ first, rest }: OpenItem, line: MarkdownLine, underlined: boolean): boolean {
  if (line.code === "continues" || line.text === "") return true;
  // One space too many before a bullet is a slip, not a sub-item.
  if (itemAt(line)) return line.indent >= first.indent + 2;
  if (line.indent > first.indent) return true;
  // Text that isn't indented goes on with the item only if no blank line parts them.
  if (rest.at(-1)?.text === "") return false;
  if (line.code) return true;
  return !underlined && ![HEADING, RULE, LABEL].some((sign) => sign.test(line.text));
}

function finished({ first, title, done, section, rest }: OpenItem): ListItem {
  const margin = rest.filter((line) => line.text !== "" && line.indent > first.indent)
    .filter((line) => line.code !== "continues")
    .reduce((least, line) => Math.min(least, line.indent), Infinity);
  let fenceMargin = "";
  const body = rest.map(({ indent, text, raw, code }) => {
    if (code === "opens") fenceMargin = raw.slice(0, raw.length - raw.trimStart().length);
    // Code keeps its own tabs and spaces.
    if (code) return raw.startsWith(fenceMargin) ? raw.slice(fenceMargin.length) : raw;
    return text && " ".repeat(Math.max(0, indent - margin)) + text;
  });
  return { place: `line ${first.number}`, text: [title, ...body].join("\n"), done, section };
}

function* withNext<T>(values: Iterable<T>): Generator<[T, T | undefined]> {
  let previous: T | undefined;
  for (const value of values) {
    if (previous !== undefined) yield [previous, value];
    previous = value;
  }
  if (previous !== undefined) yield [previous, undefined];
}
