/** What the stand-ins for agy and lmplayer share. A prompt's `%` lines say what their model does. */
import { dirname, join } from "node:path";

export const HOME = Deno.env.get("HOME")!;

export function print(value: unknown) {
  console.log(JSON.stringify(value));
}

export function read(path: string): string | undefined {
  try {
    return Deno.readTextFileSync(path);
  } catch {
    return undefined;
  }
}

export function write(path: string, text: string, options?: Deno.WriteFileOptions) {
  Deno.mkdirSync(dirname(path), { recursive: true });
  Deno.writeTextFileSync(path, text, options);
}

export const signedOut = read(join(HOME, "signed-out")) !== undefined;

export function recordReceived(received: object) {
  write(join(HOME, "received.json"), JSON.stringify(received));
}

/** The lines `%write PATH`, `%shell COMMAND`, `%ask TEXT` (a call to Mate by MCP) and `%quit`. */
export function actionsIn(prompt: string) {
  return [...prompt.matchAll(/^%(\w+) ?(.*)$/gm)].map(([, kind, rest]) => ({ kind, rest }));
}

export function shell(command: string): string {
  const { stdout } = new Deno.Command("sh", { args: ["-c", command] }).outputSync();
  return new TextDecoder().decode(stdout).trim();
}

/** Starts an MCP server on stdio, calls its `chat` tool, and gives the text of the result. */
export async function askMate([command, ...args]: string[], text: string): Promise<string> {
  const server = new Deno.Command(command, { args, stdin: "piped", stdout: "piped" }).spawn();
  const clientInfo = { name: "stand-in", version: "1" };
  const messages = [
    { id: 1, method: "initialize", params: { protocolVersion: "2025-06-18", clientInfo } },
    { method: "notifications/initialized" },
    { id: 2, method: "tools/call", params: { name: "chat", arguments: { member: "Mate", text } } },
  ];
  const input = server.stdin.getWriter();
  const lines = messages.map((message) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  await input.write(new TextEncoder().encode(lines.join("")));
  let output = "";
  for await (const piece of server.stdout.pipeThrough(new TextDecoderStream())) {
    const replies = (output += piece).split("\n").slice(0, -1).map((line) => JSON.parse(line));
    const reply = replies.find(({ id }) => id === 2);
    if (reply) return await input.close().then(() => reply.result.content[0].text);
  }
  throw new Error("the server ended without a reply");
}
