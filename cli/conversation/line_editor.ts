import { createInterface, type Interface, type Key } from "node:readline";
import { PassThrough, Writable } from "node:stream";
import type { Channel } from "../output/channel.ts";
import { terminalSize } from "../output/footer.ts";
import { styled, type Text } from "../output/text.ts";
import { distanceToLine, type Draft, layOutDraft } from "./draft.ts";
import { Keyboard } from "./keyboard.ts";

export interface EditorListener {
  entered(text: string): void;
  /** Ctrl-C. */
  interrupted(): void;
  /** Ctrl-D with nothing typed, or the end of the terminal. */
  ended(): void;
  /** Called after each key. */
  changed?(): void;
  /** The line below what is typed, which says what the keys do now. */
  help(): Text;
}

/** readline edits one line, so it holds each line break as this, which Unicode keeps out of texts. */
const BREAK = "\ufdd0";
const HISTORY_SIZE = 500;

/**
 * A prompt at the foot of the terminal. readline does the editing and keeps the history, in memory
 * only. Its own drawing is thrown away, because output has to go on above the prompt.
 */
export class LineEditor {
  readonly #channel: Channel;
  readonly #listener: EditorListener;
  readonly #readline: Interface;
  readonly #keyboard: Keyboard;
  #hidden = false;
  #drawing = false;
  #closed = false;

  /** `history` has earlier texts, oldest first. */
  constructor(channel: Channel, listener: EditorListener, history: readonly string[] = []) {
    this.#channel = channel;
    this.#listener = listener;
    this.#readline = createInterface({
      input: new PassThrough(),
      output: new Writable({ write: (_chunk, _encoding, done) => done() }),
      terminal: true,
      history: history.map(asOneLine).reverse(),
      historySize: HISTORY_SIZE,
      removeHistoryDuplicates: true,
    }).on("line", (line) => listener.entered(line.replaceAll(BREAK, "\n")));
    this.#keyboard = new Keyboard({
      pressed: (text, key) => this.#press(text, key),
      pasted: (text) => this.insert(text),
      closed: () => listener.ended(),
      hide: () => {
        this.#hidden = true;
        channel.showInput?.(undefined);
        return channel.flush();
      },
      draw: () => {
        this.#hidden = false;
        this.draw();
      },
    });
    this.draw();
  }

  get draft(): Draft {
    return { text: this.#readline.line.replaceAll(BREAK, "\n"), cursor: this.#readline.cursor };
  }

  insert(text: string): void {
    if (text !== "") this.#readline.write(asOneLine(text));
    this.draw();
  }

  clear(): void {
    for (const name of ["e", "u"]) this.#readline.write(null, { ctrl: true, name });
    this.draw();
  }

  /** Draws the prompt, once for all the keys that have come together. */
  draw(): void {
    if (this.#drawing) return;
    this.#drawing = true;
    queueMicrotask(() => {
      this.#drawing = false;
      if (this.#hidden || this.#closed) return;
      const { columns, rows: height } = terminalSize();
      const { rows, cursor } = layOutDraft(this.draft, { columns, rows: Math.ceil(height / 3) });
      this.#channel.showInput?.({
        rows: ["", ...rows, styled("dim", "  ", this.#listener.help())],
        cursor: { ...cursor, row: cursor.row + 1 },
      });
    });
  }

  [Symbol.dispose](): void {
    this.#closed = true;
    this.#keyboard[Symbol.dispose]();
    this.#channel.showInput?.(undefined);
  }

  #press(text: string | undefined, key: Key): void {
    const { name, ctrl, meta } = key;
    const draft = this.draft;
    const distance = name === "up" || name === "down" ? distanceToLine(draft, name) : undefined;
    if (ctrl && name === "c") this.#listener.interrupted();
    else if (ctrl && name === "d" && draft.text === "") this.#listener.ended();
    // Ctrl-J is "enter", and the Enter key is "return".
    else if (name === "enter" || (meta && name === "return")) this.insert("\n");
    else if (name === "return" && draft.text.trim() === "") this.clear();
    else if (distance === undefined) this.#readline.write(text ?? null, key);
    else {
      const step = { name: name === "up" ? "left" : "right" };
      for (let i = 0; i < distance; i++) this.#readline.write(null, step);
    }
    this.#listener.changed?.();
    this.draw();
  }
}

function asOneLine(text: string): string {
  return text.replace(/\r\n|[\r\n\u2028\u2029]/g, BREAK);
}
