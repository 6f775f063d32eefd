import assert from "node:assert/strict";
import { MessageStream } from "../../providers/adapter/message_stream.ts";
import { JsonReader } from "../../team/json.ts";

Deno.test("a turn of thousands of requests counts each once, and still names a late denial", () => {
  const stream = new MessageStream((usage) => ({
    inputTokens: usage.number("in"),
    outputTokens: usage.number("out"),
  }));
  const read = (line) => [...stream.read(new JsonReader(line))].at(-1);
  let last;
  for (let n = 1; n <= 5000; n++) {
    const content = [{ type: "tool_use", id: `c${n}`, name: "Bash", input: { command: `${n}` } }];
    const message = { id: `m${n}`, content, usage: { in: 10, out: 1 } };
    read({ type: "assistant", message });
    read({ type: "assistant", message });
    const event = { type: "message_delta", usage: { output_tokens: 3 } };
    last = read({ event, api_message_id: `m${n}` });
  }
  assert.deepEqual(last.usage, { inputTokens: 50_000, outputTokens: 15_000, contextTokens: 10 });
  assert.equal(stream.denied("c4900").detail, "4900");
});
