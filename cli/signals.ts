import { LmctlError } from "../team/error.ts";

const EXIT_CODES = { SIGINT: 130, SIGTERM: 143, SIGHUP: 129 } as const;
/** Longer than it can take to end a call tree's processes. */
const CLEAN_UP_MS = 20_000;

let ctrlCIsShared = false;
let hearCtrlC: (() => void) | undefined;

/** Turns Ctrl-C, SIGTERM and SIGHUP into an abort, so that turns end in good order. */
export function abortOnSignals(): AbortSignal {
  const controller = new AbortController();
  // Deno's first listener, for any signal, undoes nohup.
  const nohup = isUnderNohup();
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
    const hear = (): void => {
      const ignored = name === "SIGINT" ? ctrlCIsShared : name === "SIGHUP" && nohup;
      if (controller.signal.aborted || ignored) return;
      controller.abort(new Interruption(name));
      setTimeout(() => Deno.exit(EXIT_CODES[name]), CLEAN_UP_MS);
    };
    Deno.addSignalListener(name, hear);
    if (name === "SIGINT") hearCtrlC = hear;
  }
  return controller.signal;
}

/** Does what Ctrl-C does. While a prompt is open, the terminal sends it as a key and not a signal. */
export function pressCtrlC(): void {
  hearCtrlC?.();
}

/** Leaves Ctrl-C to a program that has taken over the terminal. */
export function shareCtrlC(): Disposable {
  ctrlCIsShared = true;
  return { [Symbol.dispose]: () => void (ctrlCIsShared = false) };
}

/** The reason for an abort by a signal. */
export class Interruption extends LmctlError {
  readonly exitCode: number;

  constructor(signal: keyof typeof EXIT_CODES) {
    const stopped = signal === "SIGINT";
    super("interrupted", `Interrupted by ${stopped ? "Ctrl-C" : signal}`, { stopped });
    this.exitCode = EXIT_CODES[signal];
  }
}

/** Only `ps` can tell, and that takes time. So it is asked only where the shell's `_` leaves doubt. */
function isUnderNohup(): boolean {
  const starter = Deno.env.get("_");
  if (starter ? !starter.endsWith("nohup") : !Deno.env.get("TERM")) return false;
  if (Deno.stdout.isTerminal()) return false;
  try {
    const args = ["-o", "sigignore=", "-p", String(Deno.pid)];
    const env = { PATH: Deno.env.get("PATH") ?? "" };
    const { stdout } = new Deno.Command("ps", { args, clearEnv: true, env }).outputSync();
    return /[13579bdf]$/i.test(new TextDecoder().decode(stdout).trim());
  } catch {
    return false;
  }
}
