import { reasonOf } from "../../error.ts";
import { type Caller, Runtime } from "../runtime/mod.ts";
import { isoTime } from "../../time.ts";
import { excerpt } from "../../words.ts";

/** What the notifier gets on its standard input, as one JSON object. */
export interface Notification {
  event: "finished" | "failed" | "cap" | "limit" | "asked";
  /** One sentence for a person. */
  text: string;
  /** The teamfile's path, or null for a flow that has none. */
  team: string | null;
  [field: string]: unknown;
}

/** Nothing waits for the notifier but lmctl's own exit, and that for this long at most. */
const NOTIFIER_MS = 5000;

/** For each process, the things that it has told of and that many turns may run into. */
const notified = new WeakMap<Runtime, Set<string>>();

/** Starts the notifier, if there is one. Of notifications with the same `once`, one is sent. */
export function notify(caller: Caller, notification: Notification, once?: string): void {
  const { runtime } = caller;
  const command = caller.notifyCommand ?? runtime.settings.notify;
  const earlier = notified.get(runtime) ?? new Set();
  if (!command || (once !== undefined && earlier.has(once))) return;
  if (once !== undefined) notified.set(runtime, earlier.add(once));
  const input = `${JSON.stringify({ ...notification, at: isoTime(Date.now()) })}\n`;
  const running = import("../process/mod.ts").then(({ runShellCommand }) =>
    runShellCommand(command, {
      dir: runtime.startFolder,
      policy: "unconfined",
      mark: crypto.randomUUID(),
      signal: new AbortController().signal,
      timeoutMs: NOTIFIER_MS,
      input,
      lenient: true,
    })
  );
  runtime.track(running).then(
    ({ exitCode, output }) => exitCode === 0 || warn(runtime, `exit code ${exitCode}: ${output}`),
    (thrown) => warn(runtime, reasonOf(thrown)),
  );
}

function warn(runtime: Runtime, reason: string): void {
  runtime.warnings.add(`the notify command failed (${excerpt(reason, 300)})`);
}
