import * as lsp from "npm:vscode-languageserver@11.0.2/node";
import type { Diagnostic } from "../../grammar/teamfile.ts";
import { type Document, rangeOf } from "./document.ts";

const SEVERITIES = { error: lsp.DiagnosticSeverity.Error, warning: lsp.DiagnosticSeverity.Warning };

export function diagnosticsOf(document: Document): lsp.Diagnostic[] {
  return document.diagnostics.map((diagnostic) => convert(document, diagnostic));
}

/** The fixes for the problems on the lines of a selection. */
export function quickFixes(document: Document, { start, end }: lsp.Range): lsp.CodeAction[] {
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
