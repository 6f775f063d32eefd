/** A sandbox for a test turn, which has no member behind it. */
import type { Grant, TurnSandbox } from "../../../providers/contract.ts";
import { asError } from "../../error.ts";
import type { JsonConnection } from "../../base/supervisor/mod.ts";
import { runShellCommand } from "../process/mod.ts";
import type { SessionProcess } from "../runtime/mod.ts";
import { type Policy, sandboxEnv, visiblePaths } from "../sandbox/mod.ts";

export function testSandbox(policy: Policy, process: SessionProcess): TurnSandbox {
  const { readable, hidden, writable } = visiblePaths(policy);
  const { set: env, passed: envNames } = sandboxEnv(policy);
  const paths = { readable, hidden, writable, readOnly: policy.readOnly };
  return { ...paths, shell: process.sandboxPaths.shell, env, envNames, network: false };
}

/** Answers the turn's shell, and the hook that judges its file tools. */
export async function serveSandbox(
  connection: JsonConnection,
  { policy, grant, process }: { policy: Policy; grant: Grant; process: SessionProcess },
): Promise<void> {
  const request = await connection.receive();
  if (request?.boolean("wantsGrant")) await connection.send({ grant: JSON.stringify(grant) });
  const line = request?.string("shell");
  if (line === undefined) return;
  const mark = `${process.identity.mark}.${crypto.randomUUID()}`;
  const options = { dir: policy.dir, policy, mark, signal: process.host.signal };
  const { output, exitCode } = await runShellCommand(line, options)
    .catch((thrown) => ({ output: asError(thrown).explanation, exitCode: 126 }));
  connection.send({ output });
  await connection.send({ exitCode });
}
