import { type Command, commandsOfGroup, type Entry } from "./command.ts";
import { COMMANDS, SECTIONS } from "./commands.ts";
import { table, wrap } from "./output/layout.ts";
import { styled, type Text } from "./output/text.ts";

const WIDTH = 80;

/** `lmctl --help`. A group of commands takes one line. */
export function overview(): Text[] {
  const sections = Object.entries(SECTIONS).flatMap(([heading, entries]) => {
    const groups = Map.groupBy(entries.filter((e) => e.summary), ({ name }) => name.split(" ")[0]);
    const lines = [...groups].map(([word, group]): Text => {
      const verbs = group.map(({ name }) => name.slice(word.length + 1)).join(" | ");
      return ["  ", styled("cyan", word.padEnd(13)), verbs || (group[0].summary ?? "")];
    });
    return ["", styled("bold", heading), ...lines];
  });
  return [
    "lmctl runs a team of AI coding agents from a plain-text teamfile.",
    "",
    [styled("bold", "Usage:"), " lmctl COMMAND [ARGUMENTS] [--help]"],
    ...sections,
    ...examples(['lmctl quickrun "Add a --dry-run flag, with tests"', "lmctl help teamfile"]),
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

function examples(lines: readonly string[]): Text[] {
  const heading = lines.length > 1 ? "Examples" : "Example";
  return ["", styled("bold", heading), ...lines.map((line) => `  ${line}`)];
}
