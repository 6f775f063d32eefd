/** The programs that a member's CLI starts: its shell, and a hook that judges its file tools. */
import type { Grant } from "../../providers/contract.ts";
import { connectToSupervisor, type JsonConnection } from "../../team/base/supervisor/mod.ts";
import { asError } from "../../team/error.ts";
import { parseJson } from "../../team/json.ts";
import { TURN_VARIABLE } from "../../team/variables.ts";

/** As a shell exits when it can't run a command, and as a hook of claude's does to block a call. */
const [REFUSED, BLOCKED] = [126, 2];

/** Has the supervisor run a line, and acts as if this process did. To end it ends the command. */
export async function runInSandbox(line: string, { fromClaude = false } = {}): Promise<number> {
  try {
    const request = fromClaude
      ? {
        shell: (await import("../../providers/claude/shell_line.ts")).commandIn(line),
        keepsFolder: true,
      }
      : { shell: line, cwd: Deno.cwd() };
    const connection = await ask(request);
    for (let message; (message = await connection.receive());) {
      const exitCode = message.number("exitCode");
      if (exitCode !== undefined) return exitCode;
      await print(message.string("output") ?? "");
    }
    throw new Error("the turn has ended");
  } catch (thrown) {
    console.error(`lmctl: ${asError(thrown).explanation}`);
    return REFUSED;
  }
}

/** Answers claude's `PreToolUse` hook. */
export async function judgeClaudeCall(): Promise<number> {
  try {
    const [{ judgeCall }, connection, call] = await Promise.all([
      import("../../providers/claude/file_tools.ts"),
      ask({ wantsGrant: true }),
      new Response(Deno.stdin.readable).text(),
    ]);
    const grant: Grant = JSON.parse((await connection.receive())?.string("grant") ?? "");
    await print(JSON.stringify(judgeCall(parseJson(call), grant)));
    return 0;
  } catch (thrown) {
    console.error(`lmctl: ${asError(thrown).explanation}`);
    return BLOCKED;
  }
}

async function ask(request: object): Promise<JsonConnection> {
  const connection = await connectToSupervisor(Deno.env.get(TURN_VARIABLE) ?? "");
  connection.send(request);
  return connection;
}

async function print(text: string): Promise<void> {
  for (let rest = new TextEncoder().encode(text); rest.length > 0;) {
    rest = rest.subarray(await Deno.stdout.write(rest));
  }
}
