/**
 * A Markdown list as people type one. That is looser than CommonMark, whose parsers take an indented
 * list for code and a bullet before a no-break space for prose, and so would drop tasks.
 */
import { means } from "./fields.ts";
import { ITEM_ID, type ListItem, refuse } from "./list_item.ts";
import { type Line, markdownLines } from "./markdown_lines.ts";

type Item = Partial<ListItem> & Above & { title: string; box?: string; lines: Line[] };
type Above = { section?: string; phase?: number; isUnderDone?: boolean };

const BULLET = /^(?:(?:[-*+–—]|\d{1,9}[.)])(?:\s+|$|(?=\[))|[•◦▪●]\s*|(?:-|\d{1,3}[.)])(?=\p{L}))/u;
/** `[x](url)` is a link, and Kiro puts a star after the box of an optional item. */
const BOX = /^(?:\[\s*([xv\p{P}\p{S}]|done|)\uFE0F?\s*\](?!\()(?:\\?\*\s)?|([☑☒☐])\uFE0F?)\s*/iu;
const RULE = /^(?:[-*_]\s*){2}[-*_][-*_\s]*$|^=+$/;
const HEADING = /^#{1,6}(?:\s+|$)/;
/** A line that stands as a heading, though Markdown doesn't make it one. */
const LABEL = /^\*\*[^*]+\*\*:?$|:$/;
const PHASE = /^[^\p{L}]*(?:phase|stage|step|wave) +(?:\d|[A-Z]\b|[IVX]+\b)/iu;
const SAID_DONE = /^~~[^~]+~~(?:$| [-–—(])|^✅|✅$|[[(]done[\])]$|^\W*status\W+(?:done|complete)/im;
/** Tasks that are headings or the rows of a table. The bullets near them are only their details. */
const NO_LIST = /^#+ \W*(?:Task \d|T\d{3})|^\|.*\b(?:status|done)\b.*\|$/i;
/** `(depends on T012, T013)`, and a line that names what it needs in other words than by an id. */
const NEEDS =
  /(?:depends on|blocked by|dependencies|\(after)[*_: ]+((?:[a-z#]*-?\d[\d.]*[, ]*)+)/gi;
const NEEDS_NAMED = /^\W*(?:depends on|blocked by)[*_]*:[*_ ]*(?!none|\S*\d)(\p{L}.*)/gimu;

/** The top-level items, each with the lines that belong to it. Where there are boxes, only those. */
export function markdownItems(text: string, source: string): ListItem[] {
  const lines = markdownLines(text, source);
  const hasBoxes = lines.some((line) => itemAt(line)?.box !== undefined);
  const waves = lines.find((line) => line.code && /^\W*"waves":/.test(line.text));
  const instead = 'take that out, and write "depends on 1" in each task that must wait';
  if (waves) refuse(`${source}, line ${waves.number}`, 'unknown order, in "waves"', instead);
  const items: Item[] = [];
  let item: Item | undefined;
  let above: Above = {};
  let [prose, doneDepth]: (number | undefined)[] = [];
  for (const [index, line] of lines.entries()) {
    const [next, found] = [lines.at(index + 1), itemAt(line)];
    const underlined = !line.code && next?.indent === 0 && /^(?:=+|-{3,})$/.test(next.text);
    if (item && belongsTo(item, line, underlined)) {
      item.lines.push(line);
      continue;
    }
    const isOdd = /^#+ .*\[[ x]\]/i.test(line.text) || (!hasBoxes && NO_LIST.test(line.text));
    if (!line.code && (isOdd || !/^(?:[-x✓✔✅☑☒/~☐]|done|)$/iu.test(found?.box ?? ""))) {
      const cause = `"${line.text.slice(0, 40)}" marks tasks in a way that lmctl doesn't know`;
      refuse(`${source}, line ${line.number}`, cause, 'begin each with "- [ ]" or "- [x]"');
    }
    item = found && (found.box !== undefined || !hasBoxes) ? { ...found, ...above } : undefined;
    if (item) items.push(item);
    if (item || line.text === "" || RULE.test(line.text)) continue;
    const isHeading = !line.code && (underlined || HEADING.test(line.text));
    if (!isHeading) prose ??= line.number;
    const isLabel = found ? (next?.indent ?? 0) > line.indent : !line.code && LABEL.test(line.text);
    const section = found?.title ?? line.text.replace(HEADING, "");
    if (!isHeading && !isLabel) continue;
    const depth = isHeading ? line.text.match(/^#+/)?.[0].length ?? 2 : 7;
    const isDone = means(section.replace(/already|recently|tasks|items|\(.*\)/gi, ""), "done");
    if (depth <= (doneDepth ?? 7)) doneDepth = isDone ? depth : undefined;
    above = { section, phase: PHASE.test(section) ? index : above.phase, isUnderDone: !!doneDepth };
  }
  if (items.length > 0 || prose === undefined) return inOrder(items);
  const hint = 'begin each task with "- ", or give JSON or CSV with no code fence or comment';
  refuse(`${source}, line ${prose}`, "it has text, but no list", hint);
}

/** A phase comes after the one before. Where `[P]` marks what may run together, nothing else may. */
function inOrder(items: Item[]): ListItem[] {
  const hasIds = new Set(items.flatMap(({ id }) => id ?? [])).size > items.length / 2;
  const hasMarks = hasIds && items.some(({ title }) => title.includes("[P]"));
  let [earlier, group]: string[][] = [[], []];
  return items.map((item, index) => {
    const [{ title, box, section, phase }, last] = [item, items[index - 1] ?? item];
    const isBeside = [item, last].every((it) => it.title.includes("[P]") && it.section === section);
    const isNext = phase !== last.phase || (hasMarks && !isBeside);
    if (isNext && group.length > 0) [earlier, group] = [group, []];
    const [text, place] = [textOf(item), `line ${item.lines[0].number}`];
    const isTicked = /^[^-/~☐]/u.test(box ?? "") || /^~~[^~]+~~$/.test(title);
    const isDone = box === undefined ? SAID_DONE.test(text) || item.isUnderDone : isTicked;
    const finished = isDone ? "done" : box === "-" ? "marked [-]" : undefined;
    if (!finished && title && (hasMarks || phase !== undefined)) group.push(place);
    const words = text.replace(/\b(?:and|tasks?) (?=\S*\d)/gi, "");
    const ids = [...words.matchAll(NEEDS)].flatMap(([, all]) => all.match(/[^, ]*\d/g) ?? []);
    const named = [...ids, ...[...words.matchAll(NEEDS_NAMED)].map(([, name]) => name)];
    const id = hasIds ? item.id : undefined;
    return { place, text, finished, section, id, needs: [...earlier, ...named] };
  });
}

function itemAt(line: Line): Item | undefined {
  const bullet = line.text.match(BULLET)?.[0] ?? "";
  const [box = "", inside, sign] = line.text.slice(bullet.length).match(BOX) ?? [];
  if (line.code === "continues" || RULE.test(line.text) || !(bullet || box)) return undefined;
  const title = line.text.slice(bullet.length + box.length);
  return { title, box: inside ?? sign, id: title.match(ITEM_ID)?.[1], lines: [line] };
}

function belongsTo({ lines, id }: Item, line: Line, underlined: boolean): boolean {
  if (line.code === "continues" || line.text === "") return true;
  // One space too many before a bullet is a slip, but 1.1 is a part of 1 wherever it stands.
  const other = itemAt(line);
  if (other) return line.indent >= lines[0].indent + 2 || other.id?.startsWith(`${id}.`) === true;
  if (line.indent > lines[0].indent) return true;
  // Text that isn't indented goes on with the item only if no blank line parts them.
  const isHeading = underlined || [HEADING, RULE, LABEL].some((sign) => sign.test(line.text));
  return lines.at(-1)?.text !== "" && (line.code !== undefined || !isHeading);
}

function textOf({ title, lines: [first, ...rest] }: Item): string {
  const margin = rest.filter((line) => line.text !== "" && line.code !== "continues")
    .filter((line) => line.indent > first.indent || itemAt(line))
    .reduce((least, line) => Math.min(least, line.indent), Infinity);
  let fenceMargin = "";
  const body = rest.map(({ indent, text, raw, code }) => {
    if (code === "opens") fenceMargin = raw.slice(0, raw.length - raw.trimStart().length);
    // Code keeps its own tabs and spaces.
    if (code) return raw.startsWith(fenceMargin) ? raw.slice(fenceMargin.length) : raw;
    return text && " ".repeat(Math.max(0, indent - margin)) + text;
  });
  return [title, ...body].join("\n");
}
