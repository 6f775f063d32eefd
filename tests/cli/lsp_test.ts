import assert from "node:assert/strict";
import { Sandbox } from "../support/sandbox.ts";

const textDocument = { uri: "untitled:team" };
const range = (line: number, from: number, to: number) => ({
  start: { line, character: from },
  end: { line, character: to },
});
const at = (method: string, line: number, character: number) => ({
  method: `textDocument/${method}`,
  params: { textDocument, position: { line, character }, range: range(line, character, character) },
});

const framed = (body: string) => `Content-Length: ${new Blob([body]).size}\r\n\r\n${body}`;
const frame = (message: object) => framed(JSON.stringify({ jsonrpc: "2.0", ...message }));

function messagesIn(stdout: string) {
  const bodies = stdout.split(/Content-Length: \d+\r\n\r\n/).slice(1);
  assert.equal(bodies.map(framed).join(""), stdout);
  return bodies.map((body) => JSON.parse(body));
}

/** Opens `text`, sends `messages` (all but `did…` as requests), and gives what came back. */
async function session(text: string, ...messages: { method: string; params?: object }[]) {
  await using box = new Sandbox();
  const script = [
    { id: "first", method: "initialize", params: { capabilities: {} } },
    { method: "textDocument/didOpen", params: { textDocument: { ...textDocument, text } } },
    ...messages.map((message, id) =>
      message.method.includes("/did") ? message : { id, ...message }
    ),
    { id: "last", method: "shutdown" },
    { method: "exit" },
  ];
  const { code, stdout } = await box.run(["lsp"], { stdin: script.map(frame).join("") });
  const replies = messagesIn(stdout);
  assert.equal(code, 0);
  return replies.slice(1, -1).map((reply) => reply.result ?? reply.error ?? reply.params);
}

Deno.test("a diagnostic and its fix are placed right after non-ASCII text", async () => {
  const text = "# 漢字\r\n_MEMBER_ alias=😀é provider=cladue";
  const contentChanges = [{ text: text.replace("cladue", "claude") }];
  const [opened, [action], changed] = await session(text, at("codeAction", 1, 0), {
    method: "textDocument/didChange",
    params: { textDocument, contentChanges },
  });
  assert.equal(opened.diagnostics[0].code, "invalid-provider");
  assert.deepEqual(opened.diagnostics[0].range, range(1, 28, 34));
  assert.deepEqual(action.edit.changes[textDocument.uri], [{
    range: range(1, 28, 34),
    newText: "claude",
  }]);
  assert.deepEqual(changed.diagnostics, []);
});

Deno.test("a _DEFAULTS_ line has completion, hover and colour", async () => {
  const lines = ["_DEFAULTS_ reviewer= check=x ", '_MEMBER_ alias="Q A" provider=mock', "_D"];
  const [, reviewers, keys, starts, hover, { data }] = await session(
    lines.join("\n"),
    at("completion", 0, 20),
    at("completion", 0, lines[0].length),
    at("completion", 2, 2),
    at("hover", 0, 22),
    at("semanticTokens/full", 0, 0),
  );
  const texts = (list: { textEdit: { newText: string } }[]) => list.map((i) => i.textEdit.newText);
  assert.deepEqual([texts(reviewers), texts(starts)], [['"Q A"'], ["_DEFAULTS_ "]]);
  assert.ok(texts(keys).includes("check_timeout=") && !texts(keys).includes("alias="));
  assert.match(hover.contents.value, /shell command/);
  assert.deepEqual(data.slice(0, 4), [0, 0, "_DEFAULTS_".length, 0]);
});

Deno.test("keys, providers, models and efforts are completed, and nothing in a comment", async () => {
  const ends = ["ro", "provider=", "provider=claude model=cl", "provider=claude effort=", "# mo"];
  const lines = ends.map((end) => `_MEMBER_ alias=é ${end}`);
  const [, ...lists] = await session(
    lines.join("\n"),
    ...lines.map((line, i) => at("completion", i, line.length)),
  );
  const [keys, providers, models, efforts, none] = lists
    .map((list) => list.map((item: { textEdit: { newText: string } }) => item.textEdit.newText));
  assert.ok(keys.includes("role=") && !keys.includes("alias="));
  assert.deepEqual(lists[0][0].textEdit.range, range(0, 17, 19));
  assert.ok(providers.includes("codex"));
  assert.ok(models.includes("claude-opus-5") && !models.includes("gpt-5.5"));
  assert.ok(efforts.includes("high"));
  assert.deepEqual(none, []);
});

Deno.test("no completion runs into the text after the cursor", async () => {
  const [, prose, key, [renamed]] = await session(
    "a note\n_MEMBER_ alias=A provider=mock",
    ...[[0, 0], [1, 17], [1, 20]].map(([line, column]) => at("completion", line, column)),
  );
  assert.deepEqual([prose, key], [[], []]);
  assert.deepEqual(renamed.textEdit, { range: range(1, 17, 25), newText: "provider" });
});

Deno.test("hover gives a model's price and context window", async () => {
  const [, hover] = await session("_MEMBER_ alias=😀 model=claude-opus-5", at("hover", 0, 26));
  assert.match(hover.contents.value, /\$5\.00 in, \$25\.00 out.*1,000,000 tokens/s);
  assert.deepEqual(hover.range, range(0, 24, 37));
});

Deno.test("semantic tokens cover the prefix, pairs and comments", async () => {
  const [, { data }] = await session("x\n_MEMBER_ alias=😀 # c", at("semanticTokens/full", 0, 0));
  assert.deepEqual(
    data,
    [[1, 0, 8, 0, 0], [0, 9, 5, 1, 0], [0, 6, 2, 2, 0], [0, 3, 3, 6, 0]].flat(),
  );
});

Deno.test("an unknown request gets an error, and the server goes on", async () => {
  const [, error] = await session("", { method: "textDocument/rename" });
  assert.equal(error.code, -32601);
});

Deno.test("all that came before the input's end is answered, past a broken message", async () => {
  await using box = new Sandbox();
  const lsp = (stdin: string) => box.run(["lsp"], { stdin });
  const ended = await lsp(framed("{é") + frame({ id: "é", method: "shutdown" }));
  const [broken, shutdown] = messagesIn(ended.stdout);
  assert.deepEqual([broken.error.code, shutdown.id, ended.code], [-32700, "é", 0]);
  assert.equal((await lsp("Content-Length: 9\r\n\r\n{")).code, 1);
  assert.match((await lsp("hello\r\n\r\n")).stderr, /Content-Length.*for an editor/s);
});
