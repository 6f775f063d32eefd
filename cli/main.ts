import { LmctlError, onDisk, reasonOf } from "../team/error.ts";
import type { Caller, Runtime } from "../team/programs/runtime/mod.ts";
import { TURN_VARIABLE } from "../team/variables.ts";
import type { Context } from "./command.ts";
import { COMMANDS } from "./commands.ts";
import type { Channel } from "./output/channel.ts";
import { printError } from "./output/errors.ts";
import { StdioChannel } from "./output/stdio.ts";
import { labelled } from "./output/text.ts";
import { route } from "./route.ts";
import { abortOnSignals, Interruption } from "./signals.ts";

/** The commands that a check or the notifier may run. */
const LOOKING = /^(status|health|report|cost|tail|diff|task (list|show|diff))( |$)/;
/** These too are of use while another program has locked the store, so they don't wait for it. */
const NOT_WRITING =
  /^(asks|diagnose|ls|serve stop|team (list|show)|mail (pending|sent|history|tree|seen))( |$)/;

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
    commands: COMMANDS,
    route,
    caller: () => opened ??= openCaller(context.cwd, channel),
  };
  // The look takes time, so it is made only where lost output would be lost mail.
  if (Deno.args.slice(0, 2).join(" ") === "team receive") await channel.checkOutput();
  let code = await route(Deno.args, context);

  const caller = await opened?.catch(() => undefined);
  if (caller) {
    await closeRuntime(caller.runtime, channel);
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

async function openCaller(cwd: string, channel: Channel): Promise<Caller> {
  const { attendToGit, openRuntime, waitForStore } = await import("../team/api/operations/mod.ts");
  const name = Deno.args.slice(0, 2).join(" ");
  const onlyLooks = LOOKING.test(name);
  const runtime = await openRuntime({
    entry: Deno.build.standalone ? undefined : Deno.mainModule,
    loadCommands: () => import("./delegation/server.ts"),
    onlyLooks,
  });
  const caller = { runtime, cwd, signal: abortOnSignals() };
  const tell = (notice: string): void => channel.err(labelled("notice", notice));
  attendToGit(caller, tell);
  if (onlyLooks || NOT_WRITING.test(name)) return caller;
  await waitForStore(caller, tell);
  return caller;
}

/** Waits for the calls that outlived their callers, saying why, then closes the runtime. */
async function closeRuntime(runtime: Runtime, channel: Channel): Promise<void> {
  if (runtime.turns.size > 0) {
    const names = [...runtime.turns].map(({ member }) => member.alias).join(", ");
    const why = `waiting for ${names} to finish a call that this command set off`;
    channel.progress(labelled("notice", `${why} (Ctrl-C ends it)`));
  }
  await runtime[Symbol.asyncDispose]();
  for (const warning of runtime.warnings) channel.err(labelled("warning", warning));
}
