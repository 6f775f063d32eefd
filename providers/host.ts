import type { Failure, FailureClues, ProviderEvent } from "./events.ts";
import type { LiveSession, LiveSettings } from "./live.ts";
import type { Grant, Turn } from "./turn.ts";

/** What lmctl does for a provider. It owns every process: it starts, bounds and ends them. */
export interface Host {
  /** The environment that the program will get. */
  env: Readonly<Record<string, string | undefined>>;
  /** Aborts when the turn is stopped. Only a provider that runs in process needs to watch it. */
  signal: AbortSignal;

  /** Starts the provider's `command`, never through a shell. */
  spawn(invocation: Invocation): ProviderProcess;
  /** Runs a whole turn on a `command` that speaks the Agent Client Protocol. */
  acp(turn: Turn, agent: AcpAgent): AsyncIterable<ProviderEvent>;
  /**
   * Starts such a `command` for `live.open`, as a session with interrupts and approvals. It gives
   * undefined if the program doesn't answer in that protocol.
   */
  acpSession(settings: LiveSettings, agent: AcpAgent): Promise<LiveSession | undefined>;
  /** Sends a teammate a message and gives its reply. Throws with the reason if that fails. */
  chat(member: string, text: string): Promise<string>;

  /** The failure event for an error message. It works out the kind, the cause and a reset time. */
  failure(message: string, clues?: FailureClues): Failure;
  /** The failure event for a program that exited before it finished its turn. */
  exitFailure(exit: Exit): Failure;
  /** The message, with a space before a leading slash, so that the CLI won't run it as a command. */
  withoutSlashCommand(text: string): string;
  /** Whether the member may run a shell command line. Each command in it must be allowed. */
  mayRun(grant: Grant, line: string): boolean;
  /** Whether the member may change a file, wherever links lead it. */
  mayChange(grant: Grant, path: string): boolean;
  /** Whether the member may read a file, wherever links lead it. Without a sandbox, it may. */
  mayRead(grant: Grant, path: string): boolean;

  /** Writes a private file that lasts until the turn ends, and gives its absolute path. */
  scratchFile(name: string, text: string): string;
  /** A private folder for this provider that lasts across turns. */
  stateDir(): string;
  /** Reads a file of JSON lines, one at a time. A missing file has none. */
  readJsonLines(path: string): AsyncIterable<Json>;
  /** Reads JSON text. Text that isn't JSON has no fields. */
  parseJson(text: string): Json;
}

/** How to start the provider's program. */
export interface Invocation {
  args: readonly string[];
  /** Changes to `host.env`. Undefined removes a variable. */
  env?: Readonly<Record<string, string | undefined>>;
  /** Written to the program's input, which is then closed unless `keepStdinOpen` is set. */
  stdin?: string;
  keepStdinOpen?: boolean;
}

/** A running program. Iterating gives its output lines, until it exits. */
export interface ProviderProcess extends AsyncIterable<Line> {
  /** Writes more input. It needs `keepStdinOpen`. */
  write(text: string): void;
  /** Closes the input, gives the program a moment to exit, then ends it. Unread lines are dropped. */
  finish(): Promise<Exit>;
  /** Ends the program and its children now, with any other program of this host. */
  stop(): Promise<void>;
}

/** One line of output, with the fields of its JSON if it is a JSON object on stdout. */
export interface Line extends Json {
  stream: "stdout" | "stderr";
  text: string;
}

/** How a program ended. */
export interface Exit {
  code: number;
  /** The end of its error output, without colour codes. */
  stderr: string;
  /** Why lmctl ended it, if it passed one of lmctl's limits. `exitFailure` reports this. */
  endedFor?: string;
}

/**
 * Checked reading of JSON from outside. A path is keys joined by dots (`message.usage`), or empty
 * for the value itself. A field that is missing or of another type is undefined; nothing throws.
 */
export interface Json {
  value: unknown;
  at(path: string): Json;
  string(path?: string): string | undefined;
  number(path?: string): number | undefined;
  boolean(path?: string): boolean | undefined;
  /** The items of an array. Anything else has none. */
  list(path?: string): Json[];
  /** The fields of an object. Anything else has none. */
  entries(path?: string): [string, Json][];
}

/**
 * How to start an agent in its Agent Client Protocol mode. The turn's model and effort are set on
 * the session, and the turn fails if the agent has no such setting: if `args` or `env` carry them,
 * leave them out of the turn. Access is enforced only on the calls that the agent asks about.
 */
export interface AcpAgent extends Pick<Invocation, "args" | "env"> {
  /** Session settings to apply before the prompt, by the agent's own option ids. */
  options?: Readonly<Record<string, string | undefined>>;
  /** Commands of its own, such as `/add-dir PATH`, to send before the first message. */
  commands?: readonly string[];
  /**
   * Whether `args` and `env` carry the model, effort, role, team server and grant. None of them is
   * then sent, and below `full` any call that the agent still asks about is beyond the grant.
   */
  configured?: boolean;
  /** Whether it ends its turn when a call is rejected. It is then prompted to go on. */
  stopsAtDenial?: boolean;
  /** Matches the output of a call that the agent's own rules denied, so that it is reported. */
  deniedOutput?: RegExp;
  /**
   * For an agent that has its client read and write text files, if that offers to. In the sandbox lmctl
   * then does, and gives it only the member's files and those that this names.
   */
  isOwnFile?(path: string, verb: "read" | "change"): boolean;
  /** Answers to the requests that it adds to the protocol, by method. */
  requests?: Readonly<Record<string, (params: Json) => object>>;
}
