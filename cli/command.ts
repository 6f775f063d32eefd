import type { Caller } from "../team/programs/runtime/mod.ts";
import type { Arguments, Flag } from "./arguments.ts";
import type { Channel } from "./output/channel.ts";

/** A line of the command table: all that is known of a command without loading it. */
export interface Entry {
  /** One word, or two for a command in a group: `mail read`. */
  name: string;
  aliases?: readonly string[];
  /** For the overview. Without one, the command isn't listed. */
  summary?: string;
  /**
   * Whether it runs in the calling process even inside a turn. The others go to the supervisor,
   * which no sandbox binds, so they must not write where a member tells them to.
   */
  local?: boolean;
  /** Whether only a member has it. To anyone else it is unknown. */
  onlyInTurn?: boolean;
  load(): Promise<{ default: Command }>;
}

export interface Command<Name extends string = string> {
  /** Its arguments, after the name: `MEMBER "TEXT"`. */
  usage: string;
  /** What the summary leaves out. */
  about?: string;
  /** Whole command lines. */
  examples: readonly string[];
  flags: Readonly<Record<Name, Flag>>;
  /** The least and the most arguments that it takes. */
  arity: readonly [number, number];
  /** Puts other ways of saying the same into this command's own words, before they are read. */
  translate?(argv: readonly string[]): readonly string[];
  /** Gives the exit code, or nothing for 0. A failure is thrown as an `LmctlError`. */
  run(args: Arguments<Name>, context: Context): Promise<number | void> | number | void;
}

/** What a command runs in. */
export interface Context {
  channel: Channel;
  /** The caller's folder, which need not be this process's. */
  cwd: string;
  /** Whether a member is calling from its turn. */
  inTurn: boolean;
  /** Whether this process outlives its caller, so that `--detach` needs no other. */
  background: boolean;
  /** Every command. A command gets the table from here, because the table imports the command. */
  commands: readonly Entry[];
  /** Runs another command line where it belongs, and gives its exit code. */
  route(argv: readonly string[], context: Context): Promise<number>;
  /** Opens the store. From then on Ctrl-C aborts the caller's signal, and doesn't just exit. */
  caller(): Promise<Caller>;
}

/** Lets the flags' names type the arguments. */
export function defineCommand<Name extends string>(command: Command<Name>): Command<Name> {
  return command;
}

export const JSON_FLAG: Flag = { help: "Print JSON" };

/** `--wait`, or `--wait 10m`. */
export function waitFlag(help: string): Flag {
  return { help, value: "DURATION", optional: /^(\d+(\.\d+)?(ms|[smhdw]|sec|min)?)+$/i };
}

/** The command that a command line begins with, and the words after its name. */
export function findCommand(
  commands: readonly Entry[],
  argv: readonly string[],
): { entry: Entry; rest: string[] } | undefined {
  for (const entry of commands) {
    for (const words of [entry.name, ...entry.aliases ?? []].map((name) => name.split(" "))) {
      if (words.every((word, i) => argv[i] === word)) {
        return { entry, rest: argv.slice(words.length) };
      }
    }
  }
}

/** The listed commands whose name begins with a group's, such as `mail`. */
export function commandsOfGroup(commands: readonly Entry[], group: string): Entry[] {
  return commands.filter(({ name, summary }) => summary && name.startsWith(`${group} `));
}
