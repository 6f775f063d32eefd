/** Runs commands for mod.ts, so that a script gets the very checks and routing that a shell gets. */
import type { Json } from "../providers/contract.ts";
import { LmctlError } from "../team/error.ts";
import { parseJson } from "../team/json.ts";
import type { Caller } from "../team/runtime/mod.ts";
import { TURN_VARIABLE } from "../team/turn_variable.ts";
import { CaptureChannel } from "./output/capture.ts";
import { errorJson } from "./output/errors.ts";
import { route } from "./route.ts";
import { closeRuntime, openRuntime } from "./runtime.ts";

export interface Call {
  command: string;
  /** Those that are undefined are left out. */
  flags?: Record<string, string | number | undefined>;
  subject: string;
  input?: string;
  signal?: AbortSignal;
}

/** Runs a command with `--json`, and gives its last line, or an error's line if it printed none. */
export async function runForJson(call: Call, entry: string): Promise<Json> {
  const stop = new AbortController();
  const interruption = new LmctlError("interrupted", "Interrupted by the script's signal");
  const interrupt = (): void => stop.abort(interruption);
  if (call.signal?.aborted) return lineOf(interruption);
  call.signal?.addEventListener("abort", interrupt);

  const inTurn = Boolean(Deno.env.get(TURN_VARIABLE));
  // Inside a turn the supervisor owns the call, and all that a script can do is hang up.
  const gone = inTurn ? stop.signal : new AbortController().signal;
  const channel = new CaptureChannel({ input: call.input, gone });
  const cwd = Deno.cwd();
  let opened: Promise<Caller> | undefined;
  const caller = (): Promise<Caller> =>
    opened ??= openRuntime(entry).then((runtime) => ({ runtime, cwd, signal: stop.signal }));
  const flags = Object.entries(call.flags ?? {})
    .flatMap(([name, value]) => value === undefined ? [] : `--${name}=${value}`);
  try {
    const argv = [call.command, "--json", ...flags, "--", call.subject];
    await route(argv, { channel, cwd, inTurn, background: false, caller });
  } finally {
    const runtime = (await opened?.catch(() => undefined))?.runtime;
    if (runtime) await closeRuntime(runtime, channel);
    call.signal?.removeEventListener("abort", interrupt);
  }

  const last = parseJson(channel.output.split("\n").at(-1) ?? "");
  if (last.value !== undefined && last.string("status") !== "accepted") return last;
  if (stop.signal.aborted) return lineOf(interruption);
  const said = channel.errors.replace(/^error: /, "").replace("\nhint: ", "; ");
  return lineOf(new LmctlError("invalid", said));
}

function lineOf(error: LmctlError): Json {
  return parseJson(JSON.stringify(errorJson(error)));
}
