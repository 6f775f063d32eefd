import { type SemanticTokens, SemanticTokensBuilder } from "npm:vscode-languageserver@11.0.2/node";
import { parseLines } from "../../grammar/syntax.ts";
import type { Span } from "../../grammar/teamfile.ts";
import type { Document } from "./document.ts";

export const TOKEN_TYPES = [
  "keyword",
  "property",
  "class",
  "enumMember",
  "number",
  "string",
  "comment",
] as const;

type Token = [Span, typeof TOKEN_TYPES[number]];

const VALUE_TYPES = new Map<string, Token[1]>([
  ["alias", "class"],
  ["provider", "enumMember"],
  ["effort", "enumMember"],
  ["access", "enumMember"],
  ["worktree", "enumMember"],
  ["budget", "number"],
  ["rounds", "number"],
  ["check_timeout", "number"],
  ["reviewer", "class"],
]);

export function highlight(document: Document): SemanticTokens {
  const builder = new SemanticTokensBuilder();
  for (const [span, type] of tokensOf(document.teamfile.text)) {
    const { line, character } = document.positions.positionAt(span.start);
    builder.push(line, character, span.end - span.start, TOKEN_TYPES.indexOf(type), 0);
  }
  return { data: builder.build().data };
}

function tokensOf(text: string): Token[] {
  const { members, defaults, notes } = parseLines(text);
  const tokens: Token[] = notes.filter(({ span }) => text[span.start] === "#")
    .map(({ span }) => [span, "comment"]);
  for (const { keyword, prefix, pairs, comment } of [...members, ...defaults]) {
    tokens.push([{ start: prefix.end - keyword.length, end: prefix.end }, "keyword"]);
    for (const { key, keySpan, valueSpan } of pairs) {
      tokens.push([keySpan, "property"], [valueSpan, VALUE_TYPES.get(key) ?? "string"]);
    }
    if (comment) tokens.push([comment, "comment"]);
  }
  return tokens.filter(([span]) => span.end > span.start).sort(([a], [b]) => a.start - b.start);
}
