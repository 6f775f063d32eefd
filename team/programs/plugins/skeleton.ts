/** The source of a working plugin, to be filled in. */
export function skeleton(name: string): string {
  return `// An lmctl provider. Try it with \`lmctl plugin test ./${name}.ts\`.
//
// As written it runs \`tail\` in place of an agent, so its reply is the end of the conversation.
// For a CLI that reads a prompt and prints an answer, change \`command\` and \`args\`. For one that
// keeps its own sessions or prints JSON lines, see the example in lmctl's docs/reference/plugins.md.

// Types are dropped when the plugin loads. For your editor, map "lmctl" to lmctl's mod.ts.
import type { Host, Provider, ProviderEvent, Turn } from "lmctl";

const provider: Provider = {
  apiVersion: 1,
  name: "${name}",
  command: "tail",
  // List "read" and "edit" only once \`args\` makes the CLI keep to \`turn.access\`.
  access: ["full"],

  launch: (turn, host) => run(turn, host, { id: crypto.randomUUID(), history: "" }),

  async *resume(turn, host) {
    const { id } = turn.session;
    const history = await Deno.readTextFile(historyFile(host, id)).catch(() => undefined);
    if (history !== undefined) yield* run(turn, host, { id, history });
    else yield { type: "failure", kind: "session_not_found", message: \`no session "\${id}"\` };
  },

  // The model that really ran, or undefined if the CLI doesn't tell. Never guess.
  observeModel: () => undefined,
};
export default provider;

async function* run(
  turn: Turn,
  host: Host,
  session: { id: string; history: string },
): AsyncGenerator<ProviderEvent> {
  yield { type: "session", id: session.id };
  const conversation = \`\${session.history}User: \${turn.text}\\n\`;
  const program = host.spawn({
    // Pass on what the CLI has flags for: turn.model, turn.effort, turn.access, turn.mcp.
    args: ["-n", "20"],
    // On stdin the text can be of any size, and is never taken for a flag.
    stdin: \`\${turn.systemPrompt}\\n\\n\${conversation}\`,
  });

  const lines: string[] = [];
  for await (const line of program) {
    // A line of JSON has fields too: line.string("message.text"), line.number("usage.tokens").
    if (line.stream === "stdout") lines.push(line.text);
  }
  const exit = await program.finish();
  if (exit.code !== 0) return yield host.exitFailure(exit);

  const reply = lines.join("\\n");
  await Deno.writeTextFile(historyFile(host, session.id), \`\${conversation}Assistant: \${reply}\\n\`);
  yield { type: "result", text: reply };
}

function historyFile(host: Host, id: string): string {
  return \`\${host.stateDir()}/\${encodeURIComponent(id)}.txt\`;
}
`;
}
