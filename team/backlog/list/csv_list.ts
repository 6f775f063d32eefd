/** A tracker's or a spreadsheet's export: a row of field names, and then a row for each task. */
import { reasonOf } from "../../error.ts";
import { count } from "../../words.ts";
import { means, recordItem } from "./fields.ts";
import { type ListItem, refuse } from "./list_item.ts";

/** Where the row of names is, counted from 0, and what parts its cells. */
interface Header {
  index: number;
  delimiter: string;
}

const DELIMITERS = [",", ";", "\t", "|"];
/** An export may have a title above its row of names. */
const MOST_LINES_ABOVE = 10;

/** Gives nothing for a text that isn't CSV. One that isn't named so must have two known fields. */
export function csvHeader(text: string, source: string): Header | undefined {
  const isNamed = /\.[ct]sv$/i.test(source);
  if (/\.md$/i.test(source) || (!isNamed && /^\s*[[{]/.test(text))) return undefined;
  const lines = text.split("\n", MOST_LINES_ABOVE + 1);
  for (const least of isNamed ? [2, 1] : [2]) {
    for (const [index, line] of lines.entries()) {
      if (!isNamed && /^\s*(?:[-*+|]|\d+[.)])\s/.test(line)) break;
      const delimiter = mostUsed(line);
      if (knownFields(line.split(delimiter)) >= least) return { index, delimiter };
    }
  }
  if (!isNamed || text.trim() === "") return undefined;
  refuse(source, "no column holds the tasks' titles", 'name that column "title" in the first row');
}

export async function csvItems(text: string, source: string, header: Header): Promise<ListItem[]> {
  const [names, ...rows] = await rowsOf(text, source, header);
  return rows.flatMap((cells, index) => {
    // Joined files and printed pages repeat the row of names.
    if (cells.every((cell, column) => cell.trim() === "" || cell === names[column])) return [];
    const place = `row ${header.index + index + 2}`;
    if (
      cells.length < names.findLastIndex(Boolean) + 1 || cells.slice(names.length).some(Boolean)
    ) {
      const cause = `it has ${
        count(cells.length, "cell")
      }, and the row of names has ${names.length}`;
      refuse(
        `${source}, ${place}`,
        cause,
        "quote a cell that has the separator, and leave nothing below the last row",
      );
    }
    // Jira repeats a column's name for each of its values.
    const columns = Map.groupBy(names.keys(), (column) => names[column]);
    const record = [...columns].map((
      [name, each],
    ) => [name, each.map((column) => cells[column]).filter(Boolean).join("\n")]);
    return recordItem(Object.fromEntries(record), place, `${source}, ${place}`);
  });
}

async function rowsOf(text: string, source: string, header: Header): Promise<string[][]> {
  const { parse } = await import("npm:csv-parse@7.0.3/sync");
  // Empty lines take the place of those above, so that the parser's errors name the right line.
  const table = text.split("\n").fill("", 0, header.index).join("\n");
  try {
    const { delimiter } = header;
    return parse(table, { delimiter, trim: true, relax_column_count: true }).slice(header.index);
  } catch (thrown) {
    const hint = 'put a cell that has a " in double quotes, and write that one twice';
    refuse(source, `it isn't valid CSV (${reasonOf(thrown)})`, hint);
  }
}

/** How many of some cells are the names of fields. Without a title, none counts. */
function knownFields(cells: string[]): number {
  if (!cells.some((cell) => means(cell, "title"))) return 0;
  return cells.filter((cell) => means(cell, "title", "id", "body", "status", "flag", "needs"))
    .length;
}

function mostUsed(line: string): string {
  return DELIMITERS.toSorted((a, b) => line.split(b).length - line.split(a).length)[0];
}
