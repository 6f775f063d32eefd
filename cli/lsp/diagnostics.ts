import type * as lsp from "npm:vscode-languageserver-types@3.18.6";
import type { Diagnostic, Span } from "../../grammar/teamfile.ts";
import { type Document, rangeOf } from "./document.ts";

const SEVERITIES = { error: 1, warning: 2 } as const;

export function diagnosticsOf(document: Document): lsp.Diagnostic[] {
  return document.diagnostics.map((diagnostic) => convert(document, diagnostic));
}

/** The fixes for the problems on the lines of a selection. */
export function quickFixes(document: Document, selection: Span): lsp.CodeAction[] {
  const { start, end } = rangeOf(document, selection);
  return document.diagnostics.flatMap((diagnostic) => {
    if (!diagnostic.fix) return [];
    const { span, text } = diagnostic.fix;
    const range = rangeOf(document, span);
    if (range.start.line < start.line || range.start.line > end.line) return [];
    const old = document.teamfile.text.slice(span.start, span.end).trim();
    return {
      title: text ? `Change ${old} to ${text}` : `Remove ${old ? `"${old}"` : "the indentation"}`,
      kind: "quickfix",
      isPreferred: true,
      diagnostics: [convert(document, diagnostic)],
      edit: { changes: { [document.uri]: [{ range, newText: text }] } },
    };
  });
}

function convert(document: Document, diagnostic: Diagnostic): lsp.Diagnostic {
  const { severity, code, message, label, help, span } = diagnostic;
  return {
    range: rangeOf(document, span),
    severity: SEVERITIES[severity],
    code,
    source: "lmctl",
    message: [message, label, help].filter(Boolean).join("\n"),
  };
}
