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

/** Answers the hooks of the other CLIs. copilot and qwen each look for their own fields. */
export async function judgeFileCall(): Promise<number> {
  const answer = (permissionDecision: string, permissionDecisionReason: string): string => {
    const decision = { permissionDecision, permissionDecisionReason };
    const hookSpecificOutput = { hookEventName: "PreToolUse", ...decision };
    return JSON.stringify({ ...decision, hookSpecificOutput });
  };
  try {
    const [{ refusalOfCall }, connection, call] = await Promise.all([
      import("../../providers/adapter/file_calls.ts"),
      ask({ wantsGrant: true }),
      new Response(Deno.stdin.readable).text().then(parseJson),
    ]);
    const grant: Grant = JSON.parse((await connection.receive())?.string("grant") ?? "");
    const tool = call.string("toolName") ?? call.string("tool_name");
    if (tool === undefined) throw new Error("the hook's input names no tool");
    const given = call.at(call.string("toolName") ? "toolArgs" : "tool_input");
    const input = given.string()?.startsWith("{") ? parseJson(given.string() ?? "") : given;
    const refusal = refusalOfCall(grant, tool, input);
    await print(refusal ? answer("ask", refusal) : "{}");
  } catch (thrown) {
    // A CLI may go on with the call if its hook fails.
    await print(answer("deny", `lmctl: ${asError(thrown).explanation}`));
  }
  return 0;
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
