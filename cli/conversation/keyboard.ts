import { stdin } from "node:process";
import { emitKeypressEvents, type Key } from "node:readline";
import { PassThrough } from "node:stream";
import { shareTerminal } from "../../team/base/git/mod.ts";
import { suspendJob } from "../../team/base/platform/mod.ts";

export interface KeyListener {
  pressed(text: string | undefined, key: Key): void;
  pasted(text: string): void;
  /** The terminal has gone. */
  closed(): void;
  /** Takes the prompt off the screen, while something else has the terminal. */
  hide(): Promise<unknown>;
  /** Draws the prompt, as the terminal is back or has a new size. */
  draw(): void;
}

/** A terminal puts these around what is pasted, once it has been asked to. */
const PASTE = { ask: "\x1b[?2004h", stop: "\x1b[?2004l", start: "\x1b[200~", end: "\x1b[201~" };
/** The ways that Deno ends without running a `using`. */
const EXITS = ["unload", "error", "unhandledrejection"];

/** Reads the terminal key by key, and puts its modes back however lmctl ends. */
export class Keyboard {
  readonly #listener: KeyListener;
  readonly #held = new DisposableStack();
  readonly #keys = new PassThrough();
  /** A paste whose end has not come yet, with the mark at its start. */
  #pending = "";
  #taken = false;

  constructor(listener: KeyListener) {
    this.#listener = listener;
    emitKeypressEvents(this.#keys);
    this.#keys.on("keypress", (text, key) => this.#press(text, key));
    const forward = (text: string): void => this.#read(text);
    stdin.setEncoding("utf8").on("data", forward).on("end", listener.closed).on(
      "error",
      listener.closed,
    );
    this.#held.defer(() =>
      stdin.off("data", forward).off("end", listener.closed).off("error", listener.closed)
    );

    for (const name of EXITS) addEventListener(name, this.#giveBack);
    this.#held.defer(() => EXITS.forEach((name) => removeEventListener(name, this.#giveBack)));
    this.#onSignal("SIGWINCH", () => this.#taken && listener.draw());
    this.#onSignal("SIGQUIT", () => this.#pause().then(() => Deno.exit(131)));
    this.#held.use(shareTerminal({ pause: () => this.#pause(), resume: () => this.#resume() }));
    this.#take();
  }

  [Symbol.dispose](): void {
    this.#held.dispose();
    this.#giveBack();
  }

  /** Takes pastes out of the input before readline finds keys in it. It doesn't know their marks. */
  #read(text: string): void {
    this.#pending += text;
    while (this.#pending.includes(PASTE.start)) {
      const start = this.#pending.indexOf(PASTE.start);
      const end = this.#pending.indexOf(PASTE.end, start);
      if (end < 0) return;
      this.#keys.write(this.#pending.slice(0, start));
      this.#listener.pasted(this.#pending.slice(start + PASTE.start.length, end));
      this.#pending = this.#pending.slice(end + PASTE.end.length);
    }
    // The mark itself can come in two pieces. Escape alone is a key.
    if (this.#pending.length > 1 && PASTE.start.startsWith(this.#pending)) return;
    this.#keys.write(this.#pending);
    this.#pending = "";
  }

  #press(text: string | undefined, key: Key): void {
    if (key.ctrl && key.name === "z") this.#suspend();
    else if (this.#taken) this.#listener.pressed(text, key);
  }

  async #suspend(): Promise<void> {
    await this.#pause();
    suspendJob();
    this.#resume();
  }

  async #pause(): Promise<void> {
    this.#giveBack();
    await this.#listener.hide();
  }

  #resume(): void {
    if (this.#held.disposed) return;
    this.#take();
    this.#listener.draw();
  }

  #take(): void {
    this.#taken = true;
    setModes(true);
    stdin.resume();
  }

  readonly #giveBack = (): void => {
    if (!this.#taken) return;
    this.#taken = false;
    stdin.pause();
    setModes(false);
  };

  #onSignal(signal: Deno.Signal, hear: () => void): void {
    Deno.addSignalListener(signal, hear);
    this.#held.defer(() => Deno.removeSignalListener(signal, hear));
  }
}

function setModes(reading: boolean): void {
  try {
    stdin.setRawMode(reading);
    Deno.stderr.writeSync(new TextEncoder().encode(reading ? PASTE.ask : PASTE.stop));
  } catch {
    // A terminal that has been closed has no modes.
  }
}
