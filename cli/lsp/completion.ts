import { type CompletionItem, CompletionItemKind } from "npm:vscode-languageserver@11.0.2/node";
import { KEY_RULES } from "../../grammar/keys.ts";
import { knownModels } from "../../grammar/lint_model.ts";
import { parseLines } from "../../grammar/syntax.ts";
import type { Member, Pair, Span } from "../../grammar/teamfile.ts";
import { providerNames } from "../../team/programs/process/mod.ts";
import { gatherFacts } from "../../team/members/teamfile/mod.ts";
import { type Document, memberAt, rangeOf, touches } from "./document.ts";

const LINE_STARTS = [["_MEMBER_", "_MEMBER_ alias="], ["_DEFAULTS_", "_DEFAULTS_ "]];

/** What could be typed at a cursor: a key, a key's value, or the start of a line. */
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
    const typed = text.slice(start, offset).toUpperCase();
    return LINE_STARTS.filter(([label]) => atEnd && label.startsWith(typed))
      .map(([label, newText]) => ({
        ...item(label, { start, end: offset }, newText),
        kind: CompletionItemKind.Keyword,
      }));
  }

  const pair = member.pairs.find((pair) => touches(pair.valueSpan, offset));
  if (pair) {
    const span = insideQuotes(pair);
    const values = await valuesFor(pair.key, member, document);
    return touches(span, offset)
      ? values.map((v) => ({
        ...item(v, span, pair.quoted || !/\s/.test(v) ? v : `"${v}"`),
        kind: CompletionItemKind.Value,
      }))
      : [];
  }

  const before = text.slice(member.span.start, offset);
  const word = before.match(/\s([a-z_]*)$/i)?.[1];
  const { members, defaults } = parseLines(before);
  if (word === undefined || (members[0] ?? defaults[0])?.comment) return [];
  const renamed = member.pairs.find((pair) => touches(pair.keySpan, offset) && word);
  if (!renamed && !atEnd) return [];
  const span = renamed?.keySpan ?? { start: offset - word.length, end: offset };
  const taken = ["teamfile", ...member.pairs.filter((p) => p !== renamed).map((p) => p.key)];
  const offered = [...KEY_RULES].filter(([key, { ownOnly }]) =>
    !taken.includes(key) && !(ownOnly && defaults.length > 0)
  );
  return offered.map(([key, { meaning }]) => ({
    ...item(key, span, renamed ? key : `${key}=`),
    kind: CompletionItemKind.Property,
    documentation: meaning,
  }));
}

async function valuesFor(
  key: string,
  member: Member,
  { path, teamfile }: Document,
): Promise<readonly string[]> {
  if (key === "provider") return providerNames();
  if (key === "reviewer") {
    return teamfile.members.map(({ alias }) => alias).filter((each) =>
      each && each !== member.alias
    );
  }
  if (key === "expose") return ["network"];
  if (key !== "effort" && key !== "model") return KEY_RULES.get(key)?.choices ?? [];
  const provider = (await gatherFacts(path, [member])).providers.get(member.provider);
  if (key === "effort") return !provider || provider.efforts === "any" ? [] : provider.efforts;
  if (!provider?.models) return [];
  return knownModels(provider.models, await import("../../providers/catalog.ts"));
}

function insideQuotes({ valueSpan, quoted, value }: Pair): Span {
  const start = valueSpan.start + (quoted ? 1 : 0);
  return { start, end: start + value.length };
}
