/** What the completion scripts call: the words so far in, the candidates for the last one out. */
import { LmctlError } from "../../team/error.ts";
import type { Flag } from "../arguments.ts";
import { type Command, defineCommand, type Entry, findCommand } from "../command.ts";
import { argumentValues, flagValues, type Typing } from "./values.ts";

export default defineCommand({
  usage: "-- WORD…",
  examples: [],
  flags: { bash: { value: "END", help: "WORD is a whole line, of which bash will replace END" } },
  arity: [1, Infinity],
  async run(args, { channel, cwd, commands }): Promise<void> {
    const [line, end] = [args.positionals[0], args.text("bash")];
    const words = end === undefined ? args.positionals : splitLine(line.trimStart()).words.slice(1);
    const word = words.at(-1) ?? "";
    const team = words.slice(0, -1).find((_, i) => words[i - 1] === "--team");
    const all = await candidates(commands, words.slice(0, -1), { word, cwd, team }).catch(
      (thrown) => {
        if (thrown instanceof LmctlError) return [];
        throw thrown;
      },
    );
    for (const candidate of new Set(all)) {
      const fits = candidate.toLowerCase().startsWith(word.toLowerCase());
      if (!fits || /\p{Cc}/u.test(candidate)) continue;
      if (end === undefined) channel.out(candidate);
      else channel.out(insertion(candidate, line.slice(0, line.length - end.length)));
    }
  },
});

async function candidates(
  commands: readonly Entry[],
  before: string[],
  typing: Typing,
): Promise<Iterable<string>> {
  const found = findCommand(commands, before);
  if (!found) return commandWords(commands, before);
  const { default: command } = await found.entry.load();
  const flagAt = (typed = ""): [string, Flag] | undefined =>
    Object.entries(command.flags).find(([name, { short, value }]) =>
      value && (typed === `--${name}` || typed === `-${short}`)
    );
  const taker = (typed: string | undefined, value: string): [string, Flag] | undefined => {
    const flag = flagAt(typed);
    return flag?.[1].optional?.test(value) === false ? undefined : flag;
  };
  const { word } = typing;
  if (word.startsWith("-")) {
    const [name] = word.split("=");
    const joined = name !== word && flagAt(name);
    if (!joined) return [...Object.keys(command.flags), "help"].map((flag) => `--${flag}`);
    return flagValues(...joined, { ...typing, word: word.slice(name.length + 1) })
      .map((value) => `${name}=${value}`);
  }
  const { rest, entry } = found;
  const last = taker(rest.at(-1), word);
  if (last) return flagValues(...last, typing);
  const given = rest.filter((each, i) => !each.startsWith("-") && !taker(rest[i - 1], each));
  const [first, slot] = [0, given.length].map((index) => slotAt(command, index));
  return argumentValues({ command: entry.name, first, slot, given }, typing);
}

/** The next word of each command whose name begins with `before`. */
function commandWords(commands: readonly Entry[], before: string[]): string[] {
  const names = commands.filter(({ summary }) => summary)
    .flatMap(({ name, aliases = [] }) => [name, ...aliases]);
  const topics = [...names, "teamfile"].map((name) => `help ${name}`);
  return [...names, ...topics, "--help", "--version"].map((name) => name.split(" "))
    .filter((words) => before.every((word, i) => words[i] === word))
    .flatMap((words) => words[before.length] ?? []);
}

/** The name that a command's usage line gives its argument at `index`. */
function slotAt({ usage }: Command, index: number): string {
  const slots = usage.replace(/(^| )-.*|[[\]"]/g, "").split(" ");
  const last = slots[slots.length - 1];
  return (slots[index] ?? (last.endsWith("…") ? last : "")).replace("…", "");
}

const PIECE = /\\(.?)|'([^']*)('?)|"((?:\\.?|[^"\\])*)("?)|(\s+)|./gs;

/** A line's words without their quotes, and the quote that is still open at its end. */
function splitLine(line: string): { words: string[]; quote: string } {
  const words = [""];
  let quote = "";
  for (const [piece, escaped, single, closed, double, shut, space] of line.matchAll(PIECE)) {
    const unquoted = escaped ?? single ?? double?.replace(/\\([$`"\\])/g, "$1") ?? piece;
    if (space) words.push("");
    else words[words.length - 1] += unquoted;
    quote = (closed ?? shut) === "" ? piece[0] : "";
  }
  return { words, quote };
}

/** What to insert after `kept`, the line up to its last `:`, `=`, space or open quote. */
function insertion(candidate: string, kept: string): string {
  const { words, quote } = splitLine(kept);
  const rest = candidate.slice(words[words.length - 1].length);
  if (quote === "'") return rest.replaceAll("'", "'\\''");
  if (quote === '"') return rest.replace(/[$`"\\]/g, "\\$&").replaceAll("!", '"\\!"');
  return rest.replace(/[ !"#$&'()*;<>?[\\\]^`{|}]|^~(?!\/)/g, "\\$&");
}
