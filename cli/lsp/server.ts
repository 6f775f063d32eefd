import * as lsp from "npm:vscode-languageserver@11.0.2/node";
import { reasonOf } from "../../team/error.ts";
import { completions } from "./completion.ts";
import { diagnosticsOf, quickFixes } from "./diagnostics.ts";
import { type Document, readDocument } from "./document.ts";
import { highlight, TOKEN_TYPES } from "./highlight.ts";
import { hover } from "./hover.ts";

const CAPABILITIES: lsp.ServerCapabilities = {
  textDocumentSync: { openClose: true, change: lsp.TextDocumentSyncKind.Full, save: true },
  completionProvider: { triggerCharacters: ["="] },
  hoverProvider: true,
  codeActionProvider: { codeActionKinds: [lsp.CodeActionKind.QuickFix] },
  semanticTokensProvider: {
    legend: { tokenTypes: [...TOKEN_TYPES], tokenModifiers: [] },
    full: true,
  },
};

/** Answers an editor's requests about its open teamfiles. */
export function serve(editor: lsp.ProtocolConnection): void {
  const documents = trackDocuments(editor);
  const about = <T>(
    { uri }: lsp.TextDocumentIdentifier,
    answer: (open: Document) => T,
  ): T | null => {
    const document = documents.get(uri);
    return document ? answer(document) : null;
  };
  editor.onRequest(lsp.InitializeRequest.type, () => ({
    capabilities: CAPABILITIES,
    serverInfo: { name: "lmctl" },
  }));
  editor.onRequest(
    lsp.CompletionRequest.type,
    ({ textDocument, position }) =>
      about(textDocument, (open) => completions(open, open.positions.offsetAt(position))),
  );
  editor.onRequest(
    lsp.HoverRequest.type,
    ({ textDocument, position }) =>
      about(textDocument, (open) => hover(open, open.positions.offsetAt(position))),
  );
  editor.onRequest(
    lsp.CodeActionRequest.type,
    ({ textDocument, range }) => about(textDocument, (open) => quickFixes(open, range)),
  );
  editor.onRequest(
    lsp.SemanticTokensRequest.type,
    ({ textDocument }) => about(textDocument, highlight),
  );
}

/** Keeps the editor's open documents by URI, and lints each one as it changes. */
function trackDocuments(editor: lsp.ProtocolConnection): ReadonlyMap<string, Document> {
  const documents = new Map<string, Document>();
  const publish = (uri: string, diagnostics: lsp.Diagnostic[]): Promise<void> =>
    editor.sendNotification(lsp.PublishDiagnosticsNotification.type, { uri, diagnostics });
  const lint = async (uri: string, text: string | undefined): Promise<void> => {
    if (text === undefined) return;
    try {
      const document = await readDocument(uri, text);
      documents.set(uri, document);
      await publish(uri, diagnosticsOf(document));
    } catch (thrown) {
      const entry: lsp.LogMessageParams = {
        type: lsp.MessageType.Error,
        message: reasonOf(thrown),
      };
      await editor.sendNotification(lsp.LogMessageNotification.type, entry);
    }
  };
  editor.onNotification(
    lsp.DidOpenTextDocumentNotification.type,
    ({ textDocument: { uri, text } }) => lint(uri, text),
  );
  editor.onNotification(
    lsp.DidChangeTextDocumentNotification.type,
    ({ textDocument: { uri }, contentChanges }) => lint(uri, contentChanges.at(-1)?.text),
  );
  // Folders and sessions change outside the editor, so each save lints again.
  editor.onNotification(
    lsp.DidSaveTextDocumentNotification.type,
    ({ textDocument: { uri } }) => lint(uri, documents.get(uri)?.positions.getText()),
  );
  editor.onNotification(
    lsp.DidCloseTextDocumentNotification.type,
    async ({ textDocument: { uri } }) => {
      if (documents.delete(uri)) await publish(uri, []);
    },
  );
  return documents;
}
