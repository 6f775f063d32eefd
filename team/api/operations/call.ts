import { asError, LmctlError, stopError } from "../../error.ts";
import { parseJson } from "../../json.ts";
import { connectToSupervisor } from "../../base/supervisor/mod.ts";
import { TURN_VARIABLE } from "../../variables.ts";
import type { Program } from "./open_runtime.ts";
import type { Script } from "./operation.ts";
import type { Signatures } from "./operations.ts";
import { type Failure, failureOf } from "./results.ts";
import { withRuntime } from "./shared_runtime.ts";

type Result<Name extends keyof Signatures> = Signatures[Name]["result"] | Failure;

export interface CallOptions {
  program: Program;
  signal?: AbortSignal;
  hear?: Script["hear"];
}

/** Runs an operation for a script: in this process, or inside a turn at that turn's supervisor. */
export async function callOperation<Name extends keyof Signatures>(
  name: Name,
  request: Signatures[Name]["request"],
  { program, signal, hear }: CallOptions,
): Promise<Result<Name>> {
  const interruption = stopError("Interrupted by the script's signal");
  if (signal?.aborted) return failureOf(interruption);
  const stop = new AbortController();
  const interrupt = (): void => stop.abort(interruption);
  signal?.addEventListener("abort", interrupt);
  // JSON has no Infinity or NaN, so numbers travel as text.
  const json = JSON.stringify(
    request,
    (_, value) => typeof value === "number" ? String(value) : value ?? undefined,
  );
  const address = Deno.env.get(TURN_VARIABLE);
  try {
    if (address) {
      const call = { operation: name, request: JSON.parse(json), cwd: Deno.cwd(), events: !!hear };
      return JSON.parse(await askSupervisor(address, call, { signal: stop.signal, hear }));
    }
    const operation = (await import("./operations.ts")).OPERATIONS[name];
    return await withRuntime(program, async (runtime) => {
      const caller = { runtime, cwd: Deno.cwd(), signal: stop.signal };
      const gone = new AbortController().signal;
      const result = await operation.run(caller, parseJson(json), { gone, hear });
      operation.arrived?.(caller, result);
      return result;
    });
  } catch (thrown) {
    return failureOf(thrown);
  } finally {
    signal?.removeEventListener("abort", interrupt);
  }
}

/** Gives the result as JSON. The supervisor owns the call, so `signal` only hangs up. */
async function askSupervisor(
  address: string,
  call: object,
  { signal, hear }: { signal: AbortSignal; hear: Script["hear"] },
): Promise<string> {
  const connection = await connectToSupervisor(address).catch((thrown) => {
    // No turn has failed, so the result is to have no `errorKind`.
    throw new LmctlError("invalid", asError(thrown).explanation);
  });
  using _open = { [Symbol.dispose]: () => connection.close() };
  signal.throwIfAborted();
  signal.addEventListener("abort", () => connection.close());
  connection.send(call);
  let message = await connection.receive();
  for (let event; (event = message?.string("event")); message = await connection.receive()) {
    hear?.(JSON.parse(event));
  }
  const result = message?.string("result");
  if (result === undefined) {
    signal.throwIfAborted();
    throw new LmctlError("invalid", "The lmctl process that ran this call has gone", {
      hint: "`lmctl mail sent` shows what became of a message",
    });
  }
  connection.send({ arrived: true });
  // The supervisor hangs up once it has noted that.
  await connection.receive();
  return result;
}
