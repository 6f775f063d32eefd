import { type Caller, Runtime } from "../team/runtime/mod.ts";
import { memberContext, serveCommand } from "./delegation/server.ts";
import { dispatch } from "./dispatch.ts";
import { TOOLS } from "./mcp/tools.ts";
import { CaptureChannel } from "./output/capture.ts";
import type { Channel } from "./output/channel.ts";
import { labelled } from "./output/text.ts";
import { denoArguments } from "./permissions.ts";

/** Opens a runtime whose members get these commands. With no `entry`, lmctl is a single binary. */
export function openRuntime(entry: string | undefined): Promise<Runtime> {
  return Runtime.open({
    self: () => [Deno.execPath(), ...entry ? denoArguments(entry) : []],
    tools: TOOLS.map(({ name }) => name),
    teamCommands: [...TOOLS.map(({ name }) => `lmctl ${name.replace("_", " ")}`), "lmctl prompt"],
    serve: serveCommand,
    chat,
  });
}

/** Waits for the calls that outlived their callers, saying why, then closes the runtime. */
export async function closeRuntime(runtime: Runtime, channel: Channel): Promise<void> {
  if (runtime.turns.size > 0) {
    const names = [...runtime.turns].map(({ member }) => member.alias).join(", ");
    const why = `waiting for ${names} to finish a call that this command set off`;
    channel.progress(labelled("notice", `${why} (Ctrl-C ends it)`));
  }
  await runtime[Symbol.asyncDispose]();
}

async function chat(caller: Caller, member: string, text: string): Promise<string> {
  const channel = new CaptureChannel({ input: text, gone: caller.signal });
  const argv = ["chat", "--prompt-file", "-", "--", member];
  if (await dispatch(argv, memberContext(caller, channel)) === 0) return channel.output;
  throw new Error(channel.errors);
}
