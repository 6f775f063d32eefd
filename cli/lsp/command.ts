import process from "node:process";
import { PassThrough } from "node:stream";
import * as lsp from "npm:vscode-languageserver@11.0.2/node";
import { LmctlError } from "../../team/error.ts";
import { defineCommand } from "../command.ts";
import { serve } from "./server.ts";

export default defineCommand({
  usage: "",
  about: "It speaks the Language Server Protocol on stdio.",
  examples: ["lmctl lsp"],
  flags: { stdio: { help: "No effect; some editors always pass it" } },
  arity: [0, 0],
  run: serveStdio,
});

/**
 * Gives 0 if the editor asked for a shutdown before it left. The library's `createConnection` isn't
 * used, because it watches the editor with `process.kill`, which lmctl has no permission to call.
 */
function serveStdio(): Promise<number> {
  // The library would drop unanswered messages at the end of its input, so it is shown no end.
  const reader = new lsp.StreamMessageReader(process.stdin.pipe(new PassThrough(), { end: false }));
  reader.partialMessageTimeout = 0;
  const writer = new lsp.StreamMessageWriter(process.stdout);
  const editor = lsp.createProtocolConnection(reader, writer, undefined, { maxParallelism: 1 });
  serve(editor);
  let code = 1;
  editor.onRequest(lsp.ShutdownRequest.type, () => void (code = 0));
  return new Promise((resolve, reject) => {
    editor.onNotification(lsp.ExitNotification.type, () => resolve(code));
    // This fires once the input has ended and every message has been handled.
    addEventListener("beforeunload", () => resolve(code));
    reader.onError((thrown) => {
      const error = { code: lsp.ErrorCodes.ParseError, message: "Expected a JSON-RPC message" };
      const response: lsp.ResponseMessage = { jsonrpc: "2.0", id: null, error };
      if (thrown instanceof SyntaxError) return writer.write(response).catch(reject);
      const hint = "`lmctl lsp` is for an editor to start, not for typing into";
      reject(new LmctlError("invalid", "Expected a message with a Content-Length", { hint }));
    });
    editor.listen();
  });
}
