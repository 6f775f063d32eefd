/** What the completion scripts call: the words so far in, the candidates for the last one out. */
import { ACCESS_LEVELS } from "../../grammar/keys.ts";
import { LmctlError } from "../../team/error.ts";
import { providerNames } from "../../team/provider/load.ts";
import { PATTERNS } from "../../team/teamfile/plan_patterns.ts";
import { type Command, defineCommand } from "../command.ts";
import { COMMANDS, findCommand } from "../commands.ts";
import { addresses, aliasesIn, teamfilePaths } from "./teams.ts";

const FLAG_VALUES = new Map<string, () => Iterable<string>>([
  ["provider", providerNames],
  ["pattern", () => PATTERNS.keys()],
  ["access", () => ACCESS_LEVELS],
]);

export default defineCommand({
  usage: "-- WORD…",
  examples: [],
  flags: {},
  arity: [1, Infinity],
  async run({ positionals }, { channel, cwd }): Promise<void> {
    const word = positionals[positionals.length - 1];
    const all = await candidates(positionals.slice(0, -1), word, cwd).catch((thrown) => {
      if (thrown instanceof LmctlError) return [];
      throw thrown;
    });
    for (const candidate of new Set(all)) {
      const fits = candidate.toLowerCase().startsWith(word.toLowerCase());
      if (fits && !/\p{Cc}/u.test(candidate)) channel.out(candidate);
    }
  },
});

async function candidates(before: string[], word: string, cwd: string): Promise<Iterable<string>> {
  const found = findCommand(before);
  if (!found) return commandWords(before);
  const { default: command } = await found.entry.load();
  const takesValue = (typed = ""): boolean => {
    const flag = Object.entries(command.flags)
      .find(([name, { short }]) => typed === `--${name}` || typed === `-${short}`)?.[1];
    return flag?.value !== undefined && !flag.optional;
  };
  const last = found.rest.at(-1) ?? "";
  if (takesValue(last)) return FLAG_VALUES.get(last.slice(2))?.() ?? [];
  if (word.startsWith("-")) return [...Object.keys(command.flags), "help"].map((f) => `--${f}`);

  const given = found.rest.filter((each, i) =>
    !each.startsWith("-") && !takesValue(found.rest[i - 1])
  );
  const slot = slotAt(command, given.length);
  const afterFile = /\.lmctl$/i.test(given[0] ?? "");
  if (slot === "MEMBER") return addresses(word, cwd);
  if (slot === "FILE" || slot === "FROM") return teamfilePaths(word, cwd);
  if (afterFile && (slot === "ALIAS" || given.length === 1 && slotAt(command, 0) === "MEMBER")) {
    return aliasesIn(given[0], cwd);
  }
  return slot.includes("|") ? slot.split("|") : [];
}

/** The next word of each command whose name begins with `before`. */
function commandWords(before: string[]): string[] {
  if (before[0] === "help") return [...commandWords(before.slice(1)), "teamfile"];
  const names = COMMANDS.filter(({ summary }) => summary)
    .flatMap(({ name, aliases = [] }) => [name, ...aliases]);
  return [...names, "help", "--help", "--version"].map((name) => name.split(" "))
    .filter((words) => before.every((word, i) => words[i] === word))
    .flatMap((words) => words[before.length] ?? []);
}

/** The name that a command's usage line gives its argument at `index`. */
function slotAt({ usage }: Command, index: number): string {
  const slots = usage.replace(/[[\]"]/g, "").split(" ");
  const last = slots[slots.length - 1];
  return (slots[index] ?? (last.endsWith("…") ? last : "")).replace("…", "");
}
