/** Peak memory while a provider prints 500 MB of events in one turn. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { medians, type Row } from "./support/measure.ts";
import { Rig } from "./support/rig.ts";

const BYTES = 500_000_000;

export default async function (): Promise<Row[]> {
  await using rig = await Rig.withTeam();
  const file = join(rig.root, "events.jsonl");
  let requests = 0;
  for (let size = 0; size < BYTES;) {
    const lines = request(++requests).map((line) => `${JSON.stringify(line)}\n`).join("");
    Deno.writeTextFileSync(file, lines, { append: true });
    size += lines.length;
  }
  const peak = (text: string): Promise<number> =>
    rig.watch.peak([rig.watch.launcher, "chat", "Lead", text], /^re: /);
  const { trivial, value } = await medians(3, async () => ({
    trivial: await peak("hello"),
    value: await peak(`%print ${file}`),
  }));
  assert.match(await rig.ok(["tail", "Lead", "-n", "1", "--json"]), RegExp(`step ${requests}\\b`));
  const goal = { baseline: trivial, against: "trivial turn", unit: "MiB", target: 2 };
  return [{ name: "memory, 500 MB streamed", value, ...goal }];
}

/** What claude prints for one model request that calls a tool. Each has ids of its own. */
function request(n: number): object[] {
  const id = `msg_${n}`;
  const text = "Some words of an answer. ";
  const delta = { type: "content_block_delta", delta: { type: "text_delta", text } };
  const call = { type: "tool_use", id: `call_${n}`, name: "Bash", input: { command: `step ${n}` } };
  const content = [{ type: "text", text: text.repeat(20) }, call];
  const usage = { input_tokens: 1000, output_tokens: 1 };
  const counted = { type: "message_delta", usage: { output_tokens: 100 } };
  const result = { type: "tool_result", tool_use_id: call.id, content: "output\n".repeat(700) };
  return [
    ...Array(20).fill({ type: "stream_event", event: delta, api_message_id: id }),
    { type: "assistant", message: { id, model: "claude-opus-5", content, usage } },
    { type: "stream_event", event: counted, api_message_id: id },
    { type: "user", message: { content: [result] } },
  ];
}
