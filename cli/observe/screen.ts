/** A page of sections, laid out for one screen. `markdown.ts` writes the same as Markdown. */
import { tableWithin } from "../output/cells.ts";
import { fit, widthOf, wrap } from "../output/layout.ts";
import { plain, styled, type Text } from "../output/text.ts";

export interface Page {
  title: string;
  sections: Section[];
  footer: string;
  /** The commands that take the landed work, below the footer. */
  merges?: string[];
  /** The last line. */
  warning?: string;
}

export interface Section {
  heading: string;
  rows: Row[];
  /** The command that shows the rows for which there is no room. */
  all: string;
}

/** One thing: a line of a table, or with `commands` a few lines of its own. */
export interface Row {
  mark: Text;
  name: string;
  /** Written by a user or an agent, and cut short where room is needed. */
  text: string;
  /** Whether the text is an address that lmctl vouches for. */
  isLink?: boolean;
  facts?: Text[];
  commands?: string[];
}

interface Layout {
  columns: number;
  /** Whether a row's text gets one line, and not two. */
  brief: boolean;
}

/** With the shell's next prompt, it fills a window of 40 lines. */
const SCREEN_LINES = 39;
const NAME_COLUMNS = 28;
const MOST_MERGES = 3;

/** The whole page on one screen. If cutting texts short isn't enough, long sections lose rows. */
export function pageOnScreen(page: Page, columns: number): Text[] {
  const { title, sections, footer, warning } = page;
  const opening = wrap(title, columns).map((line) => styled("bold", line));
  const ending = [
    fit(footer, columns),
    ...mergeLines(page.merges ?? []),
    ...warning ? [fit(styled("yellow", warning), columns)] : [],
  ];
  const room = SCREEN_LINES - opening.length - ending.length - 2 * sections.length;
  const indexes = [...sections.keys()];
  const layOut = (brief: boolean): Text[][][] =>
    sections.map(({ rows }) => rowLines(rows.slice(0, room), { columns, brief }));
  const brief = layOut(false).flat().reduce((sum, lines) => sum + lines.length, 0) > room;
  const blocks = layOut(brief);
  const height = (i: number): number =>
    blocks[i].flat().length + (blocks[i].length < sections[i].rows.length ? 1 : 0);
  const spare = (): number => room - indexes.reduce((sum, i) => sum + height(i), 0);
  while (spare() < 0) {
    // The first section matters most, so it may be twice as long as another.
    const weight = (i: number): number => blocks[i].flat().length / (i === 0 ? 2 : 1);
    if (!blocks[indexes.reduce((a, b) => weight(b) >= weight(a) ? b : a)].pop()) break;
  }
  return [
    ...opening,
    ...sections.flatMap((
      section,
      i,
    ) => ["", ...sectionLines(section, { columns, brief }, blocks[i].length)]),
    // On a full screen a row is worth more than a gap.
    ...spare() > 0 ? [""] : [],
    ...ending,
  ];
}

function mergeLines(merges: readonly string[]): Text[] {
  const more = merges.length - MOST_MERGES;
  return [
    ...merges.slice(0, MOST_MERGES).map((
      merge,
    ) => ["To take what landed: ", styled("cyan", merge)]),
    ...more > 0 ? [styled("dim", `… and ${more} more: lmctl report --markdown`)] : [],
  ];
}

/** A section with its first `most` rows. */
export function sectionLines(section: Section, layout: Layout, most: number): Text[] {
  const { heading, rows, all } = section;
  const more = rows.length - most;
  return [
    fit(styled("bold", heading), layout.columns),
    ...rowLines(rows.slice(0, most), layout).flat(),
    ...more > 0 ? [styled("dim", `  … and ${more} more: ${all}`)] : [],
  ];
}

/** The lines of each row. */
function rowLines(rows: readonly Row[], layout: Layout): Text[][] {
  const { columns } = layout;
  if (rows.some(({ commands }) => commands)) return rows.map((row) => withCommands(row, layout));
  const cells = rows.map(({ mark, name, text, facts = [] }) => [
    ["  ", mark, " ", styled("bold", fit(name, NAME_COLUMNS))],
    text,
    ...facts,
  ]);
  // A column that no row fills would only leave a gap.
  const filled = cells.map((row) =>
    row.filter((_, i) => i < 2 || cells.some((other) => plain(other[i] ?? "")))
  );
  return tableWithin(filled, columns, { shrink: [1], right: [] }).map((
    line,
  ) => [fit(line, columns)]);
}

/** A command is never cut or broken, so that it can be pasted. */
function withCommands(
  { mark, name, text, commands = [] }: Row,
  { columns, brief }: Layout,
): Text[] {
  const whole = `${name}: ${text}`;
  const [first, ...rest] = brief ? [whole] : wrap(whole, columns - 4);
  const bold = first.startsWith(name) ? name.length : 0;
  const together = commands.join("    ");
  return [
    fit(["  ", mark, " ", styled("bold", first.slice(0, bold)), first.slice(bold)], columns),
    ...rest.length > 0 ? [["    ", fit(rest.join(" "), columns - 4)]] : [],
    ...(widthOf(together) <= columns - 4 ? [together] : commands)
      .map((line) => ["    ", styled("cyan", line)]),
  ];
}
