/** Reads a backlog from a Markdown list or from JSON. */
import { stripVTControlCharacters } from "node:util";
import { jsonItems, looksLikeJson } from "./json_list.ts";
import { type ListItem, MAX_LISTED_TASKS, unreadableList } from "./list_item.ts";
import { markdownItems } from "./markdown_list.ts";

export interface ListedTask {
  /** The same at each reading of the list, so that only what is new gets added. */
  key: string;
  id?: string;
  title: string;
  body: string;
  after?: string[];
  for?: string;
  check?: string;
}

type Entry = ListItem & { title: string; body: string };

const MAX_CHARACTERS = 64 * 1024 * 1024;

/** The tasks in a list that aren't done, in its order. `source` names the list in errors. */
export function readTaskList(text: string, source: string): ListedTask[] {
  const tasks = new Map<string, Entry>();
  const keyOf = keyMaker();
  for (const item of itemsIn(text, source)) {
    const entry = withTitle(item);
    if (!entry.title) continue;
    // Items that are done take their keys too, so that ticking one leaves the others' keys alone.
    const key = keyOf(entry);
    if (entry.done) continue;
    const earlier = tasks.get(key);
    if (earlier && content(earlier) !== content(entry)) {
      const cause = `its ${entry.number ? "number" : "id"} is also that of ${earlier.place}`;
      throw unreadableList(`${source}, ${entry.place}`, cause, "give each task its own");
    }
    if (!earlier) tasks.set(key, entry);
    if (tasks.size > MAX_LISTED_TASKS) {
      const cause = `a list can hold at most ${MAX_LISTED_TASKS.toLocaleString("en-US")} tasks`;
      throw unreadableList(`${source}, ${entry.place}`, cause, "add a part of it at a time");
    }
  }
  return listed(tasks);
}

function itemsIn(text: string, source: string): Iterable<ListItem> {
  if (text.length > MAX_CHARACTERS) throw unreadableList(source, "it is larger than 64 MiB");
  // Files that were joined have a BOM at each seam, and a colour code would hide an item's bullet.
  const clean = stripVTControlCharacters(text).replace(/^\uFEFF+/gm, "").replace(/\r\n?/g, "\n");
  if (clean.includes("\0")) {
    const line = clean.slice(0, clean.indexOf("\0")).split("\n").length;
    throw unreadableList(`${source}, line ${line}`, "it has a NUL character", "take that out");
  }
  return looksLikeJson(clean) ? jsonItems(clean, source) : markdownItems(clean, source);
}

function withTitle(item: ListItem): Entry {
  const [first, ...rest] = item.text.trim().split(/\r\n?|\n/);
  const start = Math.max(0, rest.findIndex((line) => line.trim() !== ""));
  return { ...item, title: first.replace(/\s+/g, " ").trim(), body: rest.slice(start).join("\n") };
}

/**
 * Gives entries their keys, in the list's order. Those that share a title are numbered, since a key
 * made from the body would change whenever the body is edited. An exact repeat gets the same key.
 */
function keyMaker(): (entry: Entry) => string {
  const byTitle = new Map<string, Map<string, number>>();
  return (entry) => {
    if (entry.number) return `issue:${entry.number}`;
    if (entry.id) return `id:${entry.id}`;
    const title = fold(entry.title);
    const versions = byTitle.get(title) ?? new Map<string, number>();
    const version = content(entry);
    if (!versions.has(version)) versions.set(version, versions.size + 1);
    byTitle.set(title, versions);
    return `title:${versions.get(version)}:${title}`;
  };
}

function listed(tasks: Map<string, Entry>): ListedTask[] {
  const wording = (entry: Entry): string => content({ ...entry, section: undefined });
  const alike = Map.groupBy(tasks.values(), wording);
  return [...tasks].map(([key, entry]) => {
    const { id, title, after, check, section } = entry;
    // "Add tests" under two headings is two tasks, and only the heading says what each is about.
    const needsSection = section && alike.get(wording(entry))?.length !== 1;
    const body = needsSection ? `Listed under: ${section}\n\n${entry.body}`.trimEnd() : entry.body;
    return {
      key,
      title,
      body,
      ...id && { id },
      ...after && { after },
      ...entry.for && { for: entry.for },
      ...check && { check },
    };
  });
}

function content(entry: Entry): string {
  const { title, body, section, after, check } = entry;
  return JSON.stringify([fold(title), body, section, after, entry.for, check]);
}

/** Letter case, curled quotes, invisible marks and a final full stop don't make a new task. */
function fold(title: string): string {
  return title.normalize("NFKC").toLowerCase().replace(/\p{Cf}/gu, "").replace(/[‘’]/g, "'")
    .replace(/[“”]/g, '"').replace(/\.$/, "").trim();
}
