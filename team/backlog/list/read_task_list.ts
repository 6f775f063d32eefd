/** Reads a backlog from a Markdown list, from JSON or from CSV. */
import { stripVTControlCharacters } from "node:util";
import { csvHeader, csvItems } from "./csv_list.ts";
import { jsonItems } from "./json_list.ts";
import { fold, type ListedTask, type ListItem, refuse } from "./list_item.ts";
import { markdownItems } from "./markdown_list.ts";

type Entry = ListItem & ListedTask;

/** Markdown can begin with a bracket or a quote too: `[ ] Fix it`, `[a link](…)`, `{{title}}`. */
const JSON_START = /^(?:\{(?![{%])|\[\s*(?:[{"'“]|\/\/|\]\s*$|$)|".*"[ \t]*(?:$|\n\s*["{]))/;

/** The items of a list in its order, finished ones too. `source` names the list in errors. */
export async function readTaskList(text: string, source: string): Promise<ListedTask[]> {
  if (text.length > 64 * 1024 * 1024) refuse(source, "it is larger than 64 MiB");
  // Files that were joined have a BOM at each seam, and a colour code would hide an item's bullet.
  const clean = stripVTControlCharacters(text).replace(/^\uFEFF+/gm, "").replace(/\r\n?/g, "\n");
  const line = clean.split("\n").findIndex((line) => line.includes("\0")) + 1;
  if (line > 0) refuse(`${source}, line ${line}`, "it has a NUL character", "take that out");
  const csv = csvHeader(clean, source);
  const read = JSON_START.test(clean.trim()) ? jsonItems : markdownItems;
  return linked(keyed(csv ? await csvItems(clean, source, csv) : read(clean, source)), source);
}

/** Items that share a title are numbered, since a key made from the body would change with it. */
function keyed(items: ListItem[]): Entry[] {
  const versions = new Map<string, string[]>();
  return items.filter(({ text }) => text.trim() !== "").map((item) => {
    const [first, ...rest] = item.text.trim().split(/\r\n?|\n/);
    const title = first.replace(/\s+/g, " ").trim();
    const body = rest.join("\n").replace(/^\s*\n/, "");
    const [seen, version] = [versions.get(fold(title)) ?? [], content({ ...item, title, body })];
    if (!item.key && !seen.includes(version)) versions.set(fold(title), [...seen, version]);
    const number = seen.indexOf(version) + 1 || seen.length + 1;
    return { ...item, title, body, key: item.key ?? `title:${number}:${fold(title)}` };
  });
}

/** Gives each key once, with the keys of the items that it comes after. */
function linked(all: Entry[], source: string): ListedTask[] {
  const open = all.filter(({ finished }) => !finished);
  const tooMany = open.at(10_000);
  if (tooMany) refuse(`${source}, ${tooMany.place}`, "a list can hold at most 10,000 tasks");
  const byKey = new Map([...all, ...open.toReversed()].map((entry) => [entry.key, entry]));
  const byName = new Map(all.flatMap((e) => [[fold(e.title), e] as const, [fold(e.place), e]]));
  for (const e of all) byName.set(e.key.replace(/^issue:/, ""), e).set(fold(e.id ?? e.place), e);
  // A part, such as 3.2, belongs to its parent.
  const find = (id = ""): Entry | undefined =>
    byName.get(fold(id)) ?? byName.get(fold(id).replace(/^#|\.\d+$/, ""));
  // A parent is what is left to do once its parts are done, and what blocks it blocks them.
  const links = open.flatMap((e) => [e.before, e.parent].flat().map((to) => ({ id: e.place, to })));
  const blockers = Map.groupBy(links, ({ to }) => find(to));
  const inherited = (up?: Entry, depth = 0): string[] => {
    const outer = up?.needs?.filter((id) => find(find(id)?.parent) !== up) ?? [];
    return up && depth < 9 ? [...outer, ...inherited(find(up.parent), depth + 1)] : [];
  };
  const alike = Map.groupBy(open, (entry) => content({ ...entry, section: "" }));
  for (const entry of open) {
    const [first = entry, where] = [byKey.get(entry.key), `${source}, ${entry.place}`];
    const lost = entry.needs?.find((id) => !find(id));
    if (lost) refuse(where, `it depends on "${lost}", which isn't in the list`, "take that out");
    if (content(first) !== content(entry)) refuse(where, `its id is also that of ${first.place}`);
  }
  return [...byKey.values()].map((entry) => {
    const { needs = [], after = [], parent, section } = entry;
    const ids = [needs, after, inherited(find(parent)), blockers.get(entry)?.map((l) => l.id)];
    const keys = new Set(ids.flat().map(find).flatMap((e) => e && e !== entry ? e.key : []));
    // "Add tests" under two headings is two tasks, and only the heading says what each is about.
    const twins = alike.get(content({ ...entry, section: "" })) ?? [];
    const heading = section && twins.some((twin) => twin.section !== section);
    const body = heading ? `Listed under: ${section}\n\n${entry.body}`.trimEnd() : entry.body;
    return { ...entry, body, needs: [...keys], after: after.filter((id) => !find(id)) };
  });
}

function content({ title, body, section, after, for: member, check }: Omit<Entry, "key">): string {
  return JSON.stringify([fold(title), body, section, after, member, check]);
}
