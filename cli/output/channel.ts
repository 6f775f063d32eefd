import type { Text } from "./text.ts";

/**
 * Where a command talks: to this terminal, to a member's shell through the supervisor, or into an
 * MCP tool's result. A command doesn't know which, so every route gives the same results.
 */
export interface Channel {
  /** Whether a person is watching the error output. */
  readonly interactive: boolean;
  readonly columns: number;
  /** Aborts when nobody takes the output any more. */
  readonly gone: AbortSignal;
  /** A line of the result. */
  out(line: Text): void;
  /** An error or a warning. */
  err(line: Text): void;
  /** A line that is only of interest while the command runs. */
  progress(line: Text): void;
  /** Replaces the lines that are redrawn in place. Only an interactive channel shows them. */
  live(lines: readonly Text[]): void;
  /** Replaces what is being typed, below the live lines. Only this process's own channel can. */
  showInput?(area: InputArea | undefined): void;
  /** Hands over the result so far, and tells whether all of it arrived. A tool call ends here. */
  flush(): Promise<boolean>;
  /** The text of a file of the caller's, or with `-` of its standard input. */
  read(path: string): Promise<string>;
  /** The bytes of a file that the caller attaches. */
  readBytes(path: string): Promise<Uint8Array>;
  /** Whether the caller's standard input is a pipe or a file. It reads none of it. */
  hasInput(): Promise<boolean>;
  /** Lets the caller go with exit code 0, while the command runs on. */
  release(): void;
}

/** Rows that each fit the terminal, and the cursor's place in them, counted from 0. */
export interface InputArea {
  rows: readonly Text[];
  cursor: { row: number; column: number };
}

/** Whether a person can see a prompt on this channel, and type at it. */
export function hasKeyboard(channel: Channel): boolean {
  return channel.showInput !== undefined && channel.interactive && Deno.stdin.isTerminal();
}

/** Prints one line of `--json` output. */
export function printJson(channel: Channel, value: unknown): void {
  channel.out(JSON.stringify(value));
}

/** Prints lines of a result. */
export function printLines(channel: Channel, lines: readonly Text[]): void {
  for (const line of lines) channel.out(line);
}
