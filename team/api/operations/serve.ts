import type { Json } from "../../../providers/contract.ts";
import { LmctlError } from "../../error.ts";
import type { Caller } from "../../programs/runtime/mod.ts";
import type { JsonConnection } from "../../base/supervisor/mod.ts";
import type { Operation } from "./operation.ts";
import { OPERATIONS, type Signatures } from "./operations.ts";
import { failureOf } from "./results.ts";

/** Runs the operation that a script in a member's turn asks for, and sends the result back. */
export async function serveOperation(
  connection: JsonConnection,
  call: Json,
  caller: Caller,
): Promise<void> {
  const name = call.string("operation") ?? "";
  const gone = new AbortController();
  // The script's only other message says that the result has arrived.
  const arrived = connection.receive().then((answer) => {
    if (!answer) gone.abort();
    return answer !== undefined;
  });
  try {
    if (!isOperation(name)) {
      throw new LmctlError("usage", `The lmctl that runs this turn has no operation "${name}"`);
    }
    const operation: Operation<object> = OPERATIONS[name];
    const result = await operation.run(caller, call.at("request"), {
      gone: gone.signal,
      hear: call.boolean("events")
        ? (event) => connection.send({ event: JSON.stringify(event) })
        : undefined,
    });
    connection.send({ result: JSON.stringify(result) });
    if (await arrived) operation.arrived?.(caller, result);
  } catch (thrown) {
    await connection.send({ result: JSON.stringify(failureOf(thrown)) });
    await arrived;
  }
}

function isOperation(name: string): name is keyof Signatures {
  return Object.hasOwn(OPERATIONS, name);
}
