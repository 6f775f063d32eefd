import { type CompletionItem, CompletionItemKind } from "npm:vscode-languageserver@11.0.2/node";
import { ACCESS_LEVELS, KEYS } from "../../grammar/keys.ts";
import { knownModels } from "../../grammar/lint_model.ts";
import { parseLines } from "../../grammar/syntax.ts";
import type { Member, Pair, Span } from "../../grammar/teamfile.ts";
import { providerNames } from "../../team/process/mod.ts";
import { gatherFacts } from "../../team/teamfile/mod.ts";
import { type Document, memberAt, rangeOf, touches } from "./document.ts";

/** What could be typed at a cursor: a key, a key's value, or the start of a member's line. */
export async function completions(document: Document, offset: number): Promise<CompletionItem[]> {
  const { text } = document.teamfile;
  const item = (label: string, span: Span, newText = label): CompletionItem => ({
    label,
    textEdit: { range: rangeOf(document, span), newText },
  });
  // What is inserted must not run into the text after the cursor.
  const atEnd = !text[offset]?.trim();
  const member = memberAt(document, offset);
  if (!member) {
    const start = offset - document.positions.positionAt(offset).character;
    if (!atEnd || !"_MEMBER_".startsWith(text.slice(start, offset).toUpperCase())) return [];
    return [{
      ...item("_MEMBER_", { start, end: offset }, "_MEMBER_ alias="),
      kind: CompletionItemKind.Keyword,
    }];
  }

  const pair = member.pairs.find((pair) => touches(pair.valueSpan, offset));
  if (pair) {
    const span = insideQuotes(pair);
    const values = await valuesFor(pair.key, member, document.path);
    return touches(span, offset)
      ? values.map((v) => ({ ...item(v, span), kind: CompletionItemKind.Value }))
      : [];
  }

  const before = text.slice(member.span.start, offset);
  const word = before.match(/\s([a-z]*)$/i)?.[1];
  if (word === undefined || parseLines(before).members[0]?.comment) return [];
  const renamed = member.pairs.find((pair) => touches(pair.keySpan, offset) && word);
  if (!renamed && !atEnd) return [];
  const span = renamed?.keySpan ?? { start: offset - word.length, end: offset };
  const taken = ["teamfile", ...member.pairs.filter((p) => p !== renamed).map((p) => p.key)];
  return [...KEYS].filter(([key]) => !taken.includes(key)).map(([key, meaning]) => ({
    ...item(key, span, renamed ? key : `${key}=`),
    kind: CompletionItemKind.Property,
    documentation: meaning,
  }));
}

async function valuesFor(key: string, member: Member, path: string): Promise<readonly string[]> {
  if (key === "provider") return providerNames();
  if (key === "access") return ACCESS_LEVELS;
  if (key === "worktree") return ["yes", "no"];
  if (key !== "effort" && key !== "model") return [];
  const provider = (await gatherFacts(path, [member])).providers.get(member.provider);
  if (key === "effort") return !provider || provider.efforts === "any" ? [] : provider.efforts;
  if (!provider?.models) return [];
  return knownModels(provider.models, await import("../../providers/catalog.ts"));
}

function insideQuotes({ valueSpan, quoted, value }: Pair): Span {
  const start = valueSpan.start + (quoted ? 1 : 0);
  return { start, end: start + value.length };
}
