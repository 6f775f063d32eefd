/** The supervisor's side of a member's shell, and of the calls that come out of its sandbox. */
import { isCoveredBy } from "../../../providers/adapter/permit.ts";
import type { Json, Turn } from "../../../providers/contract.ts";
import { asError } from "../../error.ts";
import { shellWord } from "../../words.ts";
import type { JsonConnection } from "../../base/supervisor/mod.ts";
import type { MemberSandbox } from "./member_sandbox.ts";

/** Output waits in memory until the CLI takes it. None shows its model nearly this much. */
const MOST_OUTPUT = 16 * 1024 * 1024;
/** As a shell exits when it can't run a command. */
const REFUSED = 126;

/** Whether a request comes from the member's CLI itself, and is for `serveShell`. */
export function isShellRequest(request: Json): boolean {
  return request.string("shell") !== undefined || request.boolean("wantsGrant") === true;
}

/** Runs a line for the member's shell until that hangs up, or tells a CLI's hook the grant. */
export async function serveShell(
  connection: JsonConnection,
  { sandbox, settings }: { sandbox: MemberSandbox; settings: Omit<Turn, "text"> },
): Promise<void> {
  const request = await connection.receive();
  const line = request?.string("shell");
  if (!request || line === undefined) {
    const { access, allow, dir, writable, teamCommands } = settings;
    const grant = { access, allow, dir, writable, teamCommands, sandbox: sandbox.forProvider() };
    return void await connection.send({ grant: JSON.stringify(grant) });
  }
  const gone = new AbortController();
  connection.receive().then(() => gone.abort());
  let sent = 0;
  try {
    const { exitCode, output } = await sandbox.run(line, {
      signal: gone.signal,
      approved: sandbox.useApproval(line),
      cwd: request.string("cwd"),
      keepsFolder: request.boolean("keepsFolder"),
      printed: (text) => (sent += text.length) <= MOST_OUTPUT && connection.send({ output: text }),
    });
    if (sent > MOST_OUTPUT) connection.send({ output: `\n${output}\n` });
    await connection.send({ exitCode });
  } catch (thrown) {
    connection.send({ output: `lmctl: ${asError(thrown).explanation}\n` });
    await connection.send({ exitCode: REFUSED });
  }
}

/**
 * The supervisor is outside the sandbox, and other commands of lmctl's read whatever file they are
 * given. So a confined command gets only the team's, and those in `allow=`. Gives whether it refused.
 */
export async function refuseOtherCalls(
  connection: JsonConnection,
  request: Json,
  { teamCommands, allow }: Pick<Turn, "teamCommands" | "allow">,
): Promise<boolean> {
  const operation = request.string("operation");
  const words = operation === undefined
    ? request.list("argv").map((word) => shellWord(word.string() ?? ""))
    : [shellWord(operation)];
  if (isCoveredBy([...teamCommands, ...allow], ["lmctl", ...words].join(" "))) return false;
  const message = `From the sandbox, \`lmctl ${words[0]}\` runs only if your allow= names it`;
  if (operation !== undefined) {
    await connection.send({ result: JSON.stringify({ status: "error", message }) });
  } else {
    connection.send({ type: "err", body: `error: ${message}` });
    await connection.send({ type: "exit", body: 1 });
  }
  return true;
}
