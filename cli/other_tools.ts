/**
 * Command lines that were written for the closed-source tool of the same name. Those that have a
 * meaning here are put into lmctl's own words, and the rest are refused with what to use instead.
 */
import { LmctlError } from "../team/error.ts";

const NO_MEMBERS_HERE = "members are lines of a teamfile, and `lmctl team` is the shared inbox";

/** What to use here in place of a command or a flag. */
const INSTEAD: ReadonlyMap<string, string> = new Map(Object.entries({
  "team seed": `use \`lmctl seed FILE\`: ${NO_MEMBERS_HERE}`,
  "team add-member": `use \`lmctl hire\`, or edit the file: ${NO_MEMBERS_HERE}`,
  "team refresh": `use \`lmctl refresh FILE:ALIAS\`: ${NO_MEMBERS_HERE}`,
  "restore": "lmctl doesn't rebuild files from a transcript; use git, and `lmctl tail MEMBER` " +
    "to see what a member did",
  "restore-teamfile": "lmctl doesn't rebuild a teamfile; use git, or `lmctl plan` for a new one",
  "session": "use `lmctl tail MEMBER --json` for a session's turns, and `lmctl health --json` " +
    "for its state",
  "api": "use `lmctl status --json`; the other commands take --json too",
  "device":
    "lmctl has no cloud console; use `lmctl chat`, or `lmctl serve start` for the dashboard",
  "--db": "set LMCTL_HOME to the folder that is to hold the store",
  "--bind": "the dashboard listens on 127.0.0.1 only; leave the flag out, and use an SSH tunnel " +
    "from another machine",
}));

/** The switches that may stand before a session's id. Any other flag there takes a value. */
const SWITCHES = ["--json", "--watch", "--detach"];

/** The refusal of a command line that begins with one of the other tool's commands or flags. */
export function refusalOf([first = "", second]: readonly string[]): LmctlError | undefined {
  const name = [`${first} ${second}`, first.split("=")[0]].find((name) => INSTEAD.has(name));
  if (name === undefined) return undefined;
  const unknown = name.startsWith("-") ? `flag ${name}` : `command "${name}"`;
  return new LmctlError("usage", `Unknown ${unknown}`, { hint: INSTEAD.get(name) });
}

/** Turns `--session ID`, or `ID --provider NAME`, into the address of that session's member. */
export function withSessionAddress(argv: readonly string[]): readonly string[] {
  const provider = takeFlag(argv, "--provider");
  const { value: given, rest } = takeFlag(provider.rest, "--session");
  if (provider.value === undefined && given === undefined) return argv;
  const address = (id: string): string =>
    `sessionid=${id}${provider.value === undefined ? "" : ` provider=${provider.value}`}`;
  if (given !== undefined) return [address(given), ...rest];
  const at = rest.findIndex((word, i) =>
    !word.startsWith("-") &&
    !(/^-[^=]+$/.test(rest[i - 1] ?? "") && !SWITCHES.includes(rest[i - 1]))
  );
  if (at < 0) throw new LmctlError("usage", "--provider needs a session's id to go with it");
  return rest.with(at, address(rest[at]));
}

/** `mail pending --receiver` is `--to`. */
export function withReceiverAsTo(argv: readonly string[]): readonly string[] {
  return argv.map((word) => word.replace(/^--receiver(?==|$)/, "--to"));
}

/** `mail ack` always takes a message out of its lane, so it needs no flag for that. */
export function withoutTerminalize(argv: readonly string[]): readonly string[] {
  return argv.filter((word) => word !== "--terminalize-pending");
}

/** Takes a flag and its value out of a command line. What follows `--` is text. */
function takeFlag(
  argv: readonly string[],
  flag: string,
): { value?: string; rest: readonly string[] } {
  const at = argv.findIndex((word) => word === "--" || word.split("=")[0] === flag);
  if (at < 0 || argv[at] === "--") return { rest: argv };
  const isJoined = argv[at] !== flag;
  const value = isJoined ? argv[at].slice(flag.length + 1) : argv[at + 1];
  if (!value || value.startsWith("-")) throw new LmctlError("usage", `${flag} needs a value`);
  return { value, rest: argv.toSpliced(at, isJoined ? 1 : 2) };
}
