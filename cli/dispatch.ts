import manifest from "../deno.json" with { type: "json" };
import { LmctlError } from "../team/error.ts";
import { commandsOfGroup, type Context, type Entry, findCommand } from "./command.ts";
import { COMMANDS } from "./commands.ts";
import { commandHelp, groupHelp, overview, usageLine } from "./help.ts";
import { hasKeyboard, printJson, printLines } from "./output/channel.ts";
import { errorJson, exitCodeOf, printError } from "./output/errors.ts";

const HELP = { help: "Show this help", short: "h" };

/** Runs a command line, shows its failure if it fails, and gives the exit code. */
export async function dispatch(argv: readonly string[], context: Context): Promise<number> {
  const found = findCommand(COMMANDS, argv);
  try {
    const isKnown = found && (context.inTurn || !found.entry.onlyInTurn);
    return isKnown ? await run(found, context) : await explain(argv, context);
  } catch (thrown) {
    printError(context.channel, thrown);
    return exitCodeOf(thrown);
  }
}

async function run(
  { entry, rest: typed }: { entry: Entry; rest: string[] },
  context: Context,
): Promise<number> {
  const [{ default: command }, { Arguments }] = await Promise.all([
    entry.load(),
    import("./arguments.ts"),
  ]);
  const rest = command.translate?.(typed) ?? typed;
  const args = new Arguments<string>(rest, { ...command.flags, help: HELP });
  if (args.has("help")) {
    printLines(context.channel, commandHelp(entry, command));
    return 0;
  }
  try {
    const [least, most] = command.arity;
    const { length } = args.positionals;
    if (length < least) throw new LmctlError("usage", "Too few arguments");
    if (length > most) {
      throw new LmctlError("usage", "Too many arguments: quote any that has spaces");
    }
    if (args.has("detach") && !context.background && !context.inTurn) {
      const { runDetached } = await import("./delegation/detach.ts");
      return await runDetached([...entry.name.split(" "), ...rest], context);
    }
    using _requests = args.has("ask") && hasKeyboard(context.channel)
      ? (await import("./conversation/request_prompt.ts")).promptForRequests(context)
      : undefined;
    return await command.run(args, context) ?? 0;
  } catch (thrown) {
    if (!(thrown instanceof LmctlError)) throw thrown;
    if (thrown.kind === "usage") {
      const hint = thrown.hint ?? `usage: ${usageLine(entry, command)}`;
      throw new LmctlError("usage", thrown.message, { hint });
    }
    if (!args.has("json")) throw thrown;
    printJson(context.channel, errorJson(thrown));
    return exitCodeOf(thrown);
  }
}

/** Answers a command line that names no command. */
async function explain(argv: readonly string[], context: Context): Promise<number> {
  const { channel } = context;
  const [first = "--help", second] = argv;
  const group = commandsOfGroup(COMMANDS, first);
  if (["--version", "-V", "-v", "version"].includes(first)) {
    channel.out(`lmctl ${manifest.version}`);
  } else if (first === "help" && second === "teamfile") {
    channel.out((await import("./teamfile/manual.ts")).TEAMFILE_MANUAL.trimEnd());
  } else if (first === "help") {
    return dispatch([...argv.slice(1), "--help"], context);
  } else if (first === "--help" || first === "-h") {
    printLines(channel, overview());
  } else if (group.length > 0 && (second === "--help" || second === "-h")) {
    printLines(channel, groupHelp(first));
  } else {
    throw await unknownCommand(argv, group);
  }
  return 0;
}

/** What other programs call the things that lmctl does. */
const GUESSES: ReadonlyMap<string, string> = new Map([
  ["init", "plan"],
  ["new", "plan"],
  ["add", "task add"],
  ["run", "task run"],
  ["retry", "task retry"],
  ["log", "tail"],
  ["logs", "tail"],
  ["doctor", "diagnose"],
  ["dashboard", "serve start"],
]);

async function unknownCommand(argv: readonly string[], group: Entry[]): Promise<LmctlError> {
  const refusal = (await import("./other_tools.ts")).refusalOf(argv);
  if (refusal) return refusal;
  const { closest } = await import("../grammar/suggest.ts");
  const [first, second = ""] = argv;
  if (group.length > 0) {
    const verbs = group.map(({ name }) => name.slice(first.length + 1));
    const meant = closest(second, verbs);
    const problem = second ? `Unknown command "${first} ${second}"` : `"${first}" needs a command`;
    return new LmctlError("usage", problem, {
      hint: meant ? `did you mean "${first} ${meant}"?` : `use one of ${verbs.join(", ")}`,
    });
  }
  const names = COMMANDS.filter(({ summary }) => summary).flatMap((
    e,
  ) => [e.name, ...e.aliases ?? []]);
  const meant = names.find((name) => name.startsWith(`${first} `)) ?? GUESSES.get(first) ??
    closest(first, [...names.map((name) => name.split(" ")[0]), "--help", "--version"]);
  return new LmctlError(
    "usage",
    `Unknown ${first.startsWith("-") ? "flag" : "command"} "${first}"`,
    {
      hint: meant ? `did you mean "${meant}"?` : "`lmctl --help` lists the commands",
    },
  );
}
