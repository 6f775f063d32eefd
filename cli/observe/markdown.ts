/** A page as Markdown, in which no title, reply or error can become markup, a link or a mention. */
import { plain } from "../output/text.ts";
import type { Page, Row } from "./screen.ts";

/** A pull request's body holds 65,536 characters. */
const MOST_ROWS = 30;
/** GitHub links these even when they are escaped: mentions, issues, addresses and emoji. */
const LINKED = /@|#\d|\bGH-\d|www\.|:[\w/+-]/i;

export function pageAsMarkdown({ title, sections, footer, merges = [], warning }: Page): string[] {
  return [
    `## ${markdownText(title)}`,
    ...sections.flatMap(({ heading, rows, all }) => [
      "",
      `### ${markdownText(heading)}`,
      "",
      ...rows.slice(0, MOST_ROWS).flatMap(rowLines),
      ...rows.length > MOST_ROWS ? [`- … and ${rows.length - MOST_ROWS} more: ${code(all)}`] : [],
    ]),
    "",
    markdownText(footer),
    ...merges.flatMap((merge) => ["", `To take what landed: ${code(merge)}`]),
    ...warning ? ["", markdownText(warning)] : [],
  ];
}

/** Markdown that shows a text as it is, on one line. */
export function markdownText(text: string): string {
  return text.trim().split(/\s+/).map((word) =>
    LINKED.test(word) && !/^[\d:]+$/.test(word)
      ? code(word)
      : word.replace(/[\\`*_[\]<>#|~&$!]/g, "\\$&")
  ).join(" ");
}

function rowLines({ mark, name, text, isLink, facts = [], commands = [] }: Row): string[] {
  const details = facts.map(plain).filter(Boolean).map(markdownText).join(", ");
  const line = `- ${plain(mark)} **${markdownText(name)}**: ${
    isLink ? `<${text}>` : markdownText(text)
  }`;
  return [details ? `${line} (${details})` : line, ...commands.map((each) => `  - ${code(each)}`)];
}

/** A code span, fenced by more backticks than the text has in a row. */
function code(text: string): string {
  const longest = Math.max(0, ...text.match(/`+/g)?.map((run) => run.length) ?? []);
  const [fence, gap] = ["`".repeat(longest + 1), longest > 0 ? " " : ""];
  return `${fence}${gap}${text.replace(/[\r\n]/g, " ")}${gap}${fence}`;
}
