import type { Json } from "../../providers/contract.ts";
import { reasonOf } from "../../team/error.ts";
import { parseJson } from "../../team/json.ts";
import { completions } from "./completion.ts";
import { diagnosticsOf, quickFixes } from "./diagnostics.ts";
import { type Document, readDocument } from "./document.ts";
import { highlight, TOKEN_TYPES } from "./highlight.ts";
import { hover } from "./hover.ts";

type Send = (message: object) => void;
type Query = (document: Document, params: Json) => unknown;

const FULL_TEXT = 1;
const CAPABILITIES = {
  textDocumentSync: { openClose: true, change: FULL_TEXT, save: true },
  completionProvider: { triggerCharacters: ["="] },
  hoverProvider: true,
  codeActionProvider: { codeActionKinds: ["quickfix"] },
  semanticTokensProvider: { legend: { tokenTypes: TOKEN_TYPES, tokenModifiers: [] }, full: true },
};

/** JSON-RPC's error codes. */
const ERRORS = { parse: -32700, noMethod: -32601, internal: -32603 };

const QUERIES = new Map<string, Query>([
  [
    "textDocument/completion",
    (doc, params) => completions(doc, offset(doc, params.at("position"))),
  ],
  ["textDocument/hover", (doc, params) => hover(doc, offset(doc, params.at("position")))],
  ["textDocument/semanticTokens/full", highlight],
  ["textDocument/codeAction", (doc, params) =>
    quickFixes(doc, {
      start: offset(doc, params.at("range.start")),
      end: offset(doc, params.at("range.end")),
    })],
]);

/** Answers an editor, one message at a time, until it leaves. Says whether it shut down first. */
export async function serve(messages: AsyncIterable<string>, send: Send): Promise<boolean> {
  const documents = new Map<string, Document>();
  let shutDown = false;
  for await (const body of messages) {
    const message = parseJson(body);
    const method = message.string("method");
    const id = message.number("id") ?? message.string("id");
    if (method === "exit") break;
    shutDown ||= method === "shutdown";
    try {
      if (method === undefined) {
        send({ id: null, error: { code: ERRORS.parse, message: "Expected a JSON-RPC message" } });
      } else if (id !== undefined) send({ id, ...await answer(documents, message) });
      else await track(documents, message, send);
    } catch (thrown) {
      const message = reasonOf(thrown);
      if (id !== undefined) send({ id, error: { code: ERRORS.internal, message } });
      else send({ method: "window/logMessage", params: { type: 1, message } });
    }
  }
  return shutDown;
}

async function answer(documents: Map<string, Document>, request: Json): Promise<object> {
  const method = request.string("method") ?? "";
  if (method === "shutdown") return { result: null };
  if (method === "initialize") {
    return { result: { capabilities: CAPABILITIES, serverInfo: { name: "lmctl" } } };
  }
  const query = QUERIES.get(method);
  if (!query) return { error: { code: ERRORS.noMethod, message: `Unknown method ${method}` } };
  const document = documents.get(request.string("params.textDocument.uri") ?? "");
  return { result: document ? await query(document, request.at("params")) : null };
}

/** Follows the editor's documents, and lints each one as it changes. */
async function track(documents: Map<string, Document>, notice: Json, send: Send): Promise<void> {
  const method = notice.string("method");
  const uri = notice.string("params.textDocument.uri") ?? "";
  const publish = (diagnostics: object[]): void =>
    send({ method: "textDocument/publishDiagnostics", params: { uri, diagnostics } });
  let text: string | undefined;
  if (method === "textDocument/didOpen") text = notice.string("params.textDocument.text");
  if (method === "textDocument/didChange") {
    text = notice.list("params.contentChanges").at(-1)?.string("text");
  }
  // Folders and sessions change outside the editor, so a save looks again.
  if (method === "textDocument/didSave") text = documents.get(uri)?.positions.getText();
  if (method === "textDocument/didClose" && documents.delete(uri)) publish([]);
  if (text === undefined) return;
  const document = await readDocument(uri, text);
  documents.set(uri, document);
  publish(diagnosticsOf(document));
}

function offset(document: Document, position: Json): number {
  const [line, character] = [position.number("line") ?? 0, position.number("character") ?? 0];
  return document.positions.offsetAt({ line, character });
}
