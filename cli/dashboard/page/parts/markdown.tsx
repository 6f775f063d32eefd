/**
 * An agent's text as Markdown. Only the lexer is used, and each token becomes a node here, so no
 * text is ever read as HTML. No image is fetched, and a link is only ever to http or https.
 * Agents write paths and patterns with no backticks, so a mark that may be part of one is kept.
 */
import { lexer, type MarkedToken, type Token, type Tokens } from "marked";
import type { ComponentChild, VNode } from "preact";
import { useMemo } from "preact/hooks";

/** What is nested deeper than this is shown as it was written. */
const MOST_DEPTH = 20;

export function Markdown({ text }: { text: string }): VNode {
  return useMemo(() => {
    try {
      return <div class="markdown">{nodesOf(lexer(text, { gfm: true, breaks: true }), 0)}</div>;
    } catch {
      // Thousands of nested quotes or lists overflow the lexer's stack.
      return <div class="text">{text}</div>;
    }
  }, [text]);
}

function nodesOf(tokens: Token[], depth: number): ComponentChild[] {
  // With no extension in use, these are the only tokens that the lexer makes.
  return (tokens as MarkedToken[]).map((token, i) => {
    const isMarked = token.type === "strong" || token.type === "em";
    const isLiteral = isMarked && !isEmphasis(token.raw, tokens[i - 1]?.raw, tokens[i + 1]?.raw);
    return depth > MOST_DEPTH || isLiteral ? token.raw : nodeOf(token, depth + 1);
  });
}

/** Stars around whole words are emphasis. Those of a glob aren't, nor is anything in `__init__`. */
function isEmphasis(raw: string, before = "", after = ""): boolean {
  return /^\*+[^*/.]/.test(raw) && /[^*/]\*+$/.test(raw) && /(^|[\s([{"'“‘—–])$/.test(before) &&
    /^([^\w/*.]|\.(?!\w)|$)/.test(after);
}

function nodeOf(token: MarkedToken, depth: number): ComponentChild {
  const inner = "tokens" in token && token.tokens ? nodesOf(token.tokens, depth) : undefined;
  switch (token.type) {
    case "paragraph":
      return <p>{inner}</p>;
    case "heading":
      // A reply's headings are no part of the page's outline.
      return <p class={`heading-${Math.min(token.depth, 3)}`}>{inner}</p>;
    case "blockquote":
      return <blockquote>{inner}</blockquote>;
    case "list": {
      const items = nodesOf(token.items, depth);
      return token.ordered ? <ol start={Number(token.start)}>{items}</ol> : <ul>{items}</ul>;
    }
    case "list_item":
      return <li>{inner}</li>;
    case "checkbox":
      return token.checked ? "☑ " : "☐ ";
    case "code":
      return [
        token.lang && <span key="language" class="language">{token.lang}</span>,
        <pre key="code" tabindex={0}>{token.text}</pre>,
      ];
    case "table":
      return tableOf(token, depth);
    case "strong":
      return <strong>{inner}</strong>;
    case "em":
      return <em>{inner}</em>;
    case "del":
      // One tilde is more often a home folder or an estimate than a strike.
      return token.raw.startsWith("~~") ? <del>{inner}</del> : ["~", inner, "~"];
    case "codespan":
      return <code>{token.text}</code>;
    case "link":
      return linkOf(token, inner);
    case "image":
      return linkOf(token, `Image: ${token.text || token.href}`);
    case "br":
      return <br />;
    case "hr":
      return <hr />;
    case "space":
      return null;
    case "text":
      return inner ?? token.raw;
    case "escape":
      return token.raw;
    case "def":
      return <p class="text dim">{token.raw.trimEnd()}</p>;
    case "html":
      return token.block ? <p class="text">{token.raw.trimEnd()}</p> : token.raw;
  }
}

function linkOf(
  { href, raw, title }: Tokens.Link | Tokens.Image,
  label: ComponentChild,
): ComponentChild {
  const url = URL.parse(href);
  if (title || url?.protocol !== "http:" && url?.protocol !== "https:") return raw;
  return <a href={url.href} title={url.href} target="_blank" rel="noopener noreferrer">{label}</a>;
}

/** Markdown ends a cell at a bar even inside code, and drops the cells that a row has too many of. */
function tableOf(table: Tokens.Table, depth: number): VNode {
  const raw = table.raw.replace(/(`+)[^`\n]+\1/g, (code) => code.replace(/(?<!\\)\|/g, "\\|"));
  const [mended] = lexer(raw) as MarkedToken[];
  const widths = raw.trim().split("\n")
    .map((line) => line.trim().replace(/^\||(?<!\\)\|$/g, "").split(/(?<!\\)\|/).length);
  if (mended.type !== "table" || widths.some((width) => width > mended.header.length)) {
    return <pre tabindex={0}>{table.raw.trimEnd()}</pre>;
  }
  const { header, rows } = mended;
  const cells = (Cell: "th" | "td", row: Tokens.TableCell[]): VNode[] =>
    row.map(({ tokens, align }, i) => (
      <Cell key={i} class={align ?? undefined}>{nodesOf(tokens, depth)}</Cell>
    ));
  return (
    <div class="table" tabindex={0}>
      <table>
        <thead>
          <tr>{cells("th", header)}</tr>
        </thead>
        <tbody>{rows.map((row, i) => <tr key={i}>{cells("td", row)}</tr>)}</tbody>
      </table>
    </div>
  );
}
