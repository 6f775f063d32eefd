import { LmctlError, onDisk, reasonOf } from "../team/error.ts";
import type { Caller } from "../team/runtime/mod.ts";
import { TURN_VARIABLE } from "../team/turn_variable.ts";
import type { Context } from "./command.ts";
import { printError } from "./output/errors.ts";
import { StdioChannel } from "./output/stdio.ts";
import { route } from "./route.ts";
import { abortOnSignals, Interruption } from "./signals.ts";

main().then(Deno.exit);

async function main(): Promise<number> {
  const channel = new StdioChannel();
  let opened: Promise<Caller> | undefined;
  const context: Context = {
    channel,
    get cwd(): string {
      return onDisk("read the current folder", Deno.cwd);
    },
    inTurn: Boolean(Deno.env.get(TURN_VARIABLE)),
    background: false,
    caller: () => opened ??= openCaller(context.cwd),
  };
  let code = await route(Deno.args, context);

  const caller = await opened?.catch(() => undefined);
  if (caller) {
    await (await import("./runtime.ts")).closeRuntime(caller.runtime, channel);
    const { reason } = caller.signal;
    // A command that is meant to run until it is signalled gives 0, and keeps it but for Ctrl-C.
    if (reason instanceof Interruption && (code !== 0 || reason.exitCode === 130)) {
      code = reason.exitCode;
    }
  }
  if (!await channel.flush() && !(channel.gone.reason instanceof Deno.errors.BrokenPipe)) {
    const reason = reasonOf(channel.gone.reason);
    printError(channel, new LmctlError("storage", `Cannot write the output: ${reason}`));
    await channel.flush();
    return code || 1;
  }
  return code;
}

async function openCaller(cwd: string): Promise<Caller> {
  const { openRuntime } = await import("./runtime.ts");
  const runtime = await openRuntime(Deno.build.standalone ? undefined : Deno.mainModule);
  return { runtime, cwd, signal: abortOnSignals() };
}
