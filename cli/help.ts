import { type Command, commandsOfGroup, type Entry } from "./command.ts";
import { COMMANDS, TOPICS } from "./commands.ts";
import { table, wrap } from "./output/layout.ts";
import { styled, type Text } from "./output/text.ts";

const WIDTH = 80;
const MARGIN = 15;

/** The commands that most users need, under their headings and in the order of first use. */
const COMMON_PATH: Readonly<Record<string, readonly string[]>> = {
  "Leave a list of tasks, and take what passed": [
    "plan",
    "check",
    "task add",
    "task run",
    "report",
  ],
  "Or, instead of a list": ["chat", "quickrun", "flow"],
  "While it works": ["status", "tail", "steer", "stop", "cost", "serve start"],
};

/** These say when to use a command, in the place of what it does. */
const WHEN: Readonly<Record<string, string>> = {
  chat: "To talk to one agent, in your own checkout",
  quickrun: "To have one job done now, with no teamfile yet",
  flow: "To split one large job into steps for several agents",
};

/** `lmctl --help`. It explains the common commands, and only names the others. */
export function overview(): Text[] {
  const listed = COMMANDS.filter(({ summary }) => summary);
  const common = Object.entries(COMMON_PATH).flatMap(([heading, names]) => [
    "",
    styled("bold", heading),
    ...names.flatMap((name) => listed.filter((entry) => entry.name === name))
      .map((
        { name, summary = "" },
      ): Text => [styled("cyan", `  ${name}`.padEnd(MARGIN)), WHEN[name] ?? summary]),
  ]);
  const others = Object.entries(TOPICS).map(([topic, entries]): Text => [
    `  ${topic}`.padEnd(MARGIN),
    styled("cyan", otherCommands(entries).join(", ")),
  ]);
  return [
    "lmctl runs a team of AI coding agents, and checks their work before it counts.",
    "",
    [styled("bold", "Usage:"), " lmctl COMMAND [ARGUMENTS] [--help]"],
    ...common,
    "",
    [styled("bold", "More commands"), " (one with … is a group: try `lmctl task --help`)"],
    ...others,
    ...examples([
      "lmctl task add --from TODO.md && lmctl task run --budget 20",
      "lmctl help teamfile",
    ]),
  ];
}

/** `lmctl mail --help`. */
export function groupHelp(group: string): Text[] {
  const entries = commandsOfGroup(COMMANDS, group);
  const rows = entries.map(({ name, summary = "" }) => [styled("cyan", `  ${name}`), summary]);
  return [
    [styled("bold", "Usage:"), ` lmctl ${group} COMMAND [ARGUMENTS] [--help]`],
    "",
    ...table(rows),
    ...examples([`lmctl ${entries[0].name} --help`]),
  ];
}

/** `lmctl chat --help`. */
export function commandHelp(entry: Entry, command: Command): Text[] {
  const flags = Object.entries(command.flags).map(([name, { value, optional, short, help }]) => {
    const argument = value ? ` ${optional ? `[${value}]` : value}` : "";
    return { shown: `  ${short ? `-${short}, ` : ""}--${name}${argument}`, help };
  });
  const margin = Math.max(0, ...flags.map(({ shown }) => shown.length)) + 2;
  const flagLines = flags.flatMap(({ shown, help }) =>
    wrap(help, WIDTH - margin).map((
      line,
      i,
    ) => [styled("cyan", (i ? "" : shown).padEnd(margin)), line])
  );
  const also = entry.aliases?.map((alias) => `\`lmctl ${alias}\``).join(" or ");
  const about = [
    entry.summary && `${entry.summary}.`,
    command.about,
    also && `Also spelled ${also}.`,
  ];
  return [
    ...wrap(about.filter(Boolean).join(" "), WIDTH),
    "",
    [styled("bold", "Usage:"), ` ${usageLine(entry, command)}`],
    ...flags.length > 0 ? ["", styled("bold", "Flags"), ...flagLines] : [],
    ...examples(command.examples),
  ];
}

export function usageLine(entry: Entry, command: Command): string {
  return `lmctl ${entry.name} ${command.usage}`.trim();
}

/** The names of the listed commands that are off the common path. A group is named once. */
function otherCommands(entries: readonly Entry[]): string[] {
  const common = Object.values(COMMON_PATH).flat();
  const others = entries.filter(({ name, summary }) => summary && !common.includes(name));
  return [...new Set(others.map(({ name }) => name.replace(/ .*/, " …")))];
}

function examples(lines: readonly string[]): Text[] {
  const heading = lines.length > 1 ? "Examples" : "Example";
  return ["", styled("bold", heading), ...lines.map((line) => `  ${line}`)];
}
