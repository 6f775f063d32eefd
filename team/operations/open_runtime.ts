import type { Json } from "../../providers/contract.ts";
import { type Caller, Runtime } from "../runtime/mod.ts";
import { denoArguments, type JsonConnection } from "../supervisor/mod.ts";

/** The program that members run as `lmctl`. */
export interface Program {
  /** Its entry module. A single binary has none. */
  entry?: string;
  /** Loads the code that runs command lines. It is called only when a member makes such a call. */
  loadCommands(): Promise<CommandLines>;
}

/** What the program offers a supervisor. */
export interface CommandLines {
  /** Runs the command line in a request, with the other end of the connection as its terminal. */
  serveCommand(connection: JsonConnection, request: Json, caller: Caller): Promise<void>;
  /** Runs `lmctl chat` for a provider that runs in process, and gives what it printed. */
  chatCommand(caller: Caller, member: string, text: string): Promise<string>;
}

/** Opens a runtime whose supervisor takes both command lines and typed operations. */
export function openRuntime({ entry, loadCommands }: Program): Promise<Runtime> {
  return Runtime.open({
    self: () => [Deno.execPath(), ...entry ? denoArguments(entry) : []],
    async serve(connection, caller): Promise<void> {
      const request = await connection.receive();
      if (!request) return;
      const serve = request.string("operation") === undefined
        ? (await loadCommands()).serveCommand
        : (await import("./serve.ts")).serveOperation;
      await serve(connection, request, { ...caller, cwd: request.string("cwd") ?? caller.cwd });
    },
    chat: async (caller, member, text) => (await loadCommands()).chatCommand(caller, member, text),
  });
}
