/** `li o flow`'s flags, in this command's own words. */
import { LmctlError } from "../../team/error.ts";
import { providerNames } from "../../team/programs/process/mod.ts";

const SAME = new Map([
  ["--background", "--detach"],
  ["--bypass", "--yolo"],
  ["--max-agents", "--max-ops"],
]);

/** These change only how lionagi shows or files a run, or ask for what lmctl does anyway. */
const IDLE_SWITCHES = [
  "-v",
  "--verbose",
  "--bare",
  "--show-graph",
  "--retry-failed",
  "--allow-degraded-context",
];
const IDLE_WITH_VALUE = ["--theme", "--project", "--invocation"];

const INSTEAD: [flags: string[], hint: string][] = [
  [["-f", "--file", "-p", "--playbook"], "keep a plan from --dry-run, and run it with --plan FILE"],
  [["-a", "--agent"], "give a teamfile as WHO: its Lead is the orchestrator"],
  [["--pack"], 'use --workers M1,M2, or "model" in the plan'],
  [["--reactive", "--team-max-rounds"], "to add ops, edit plan.json and use --resume DIR"],
  [["--fast", "--mcp-config", "--no-mcp-config"], "set that in the provider's own settings"],
];

/** Replaces synonyms, drops what has no effect here, and refuses the rest by name. */
export function fromLionagi(argv: readonly string[]): string[] {
  const rest = [...argv];
  const own: string[] = [];
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    if (word === "--") return [...own, word, ...rest];
    const [flag] = word.split("=", 1);
    const inline = flag === word ? undefined : word.slice(flag.length + 1);
    const value = inline ?? (rest[0]?.startsWith("-") ? undefined : rest[0]);
    const meant = value === undefined ? undefined : withValue(flag, value, own);
    if (meant && inline === undefined) rest.shift();
    own.push(...meant ?? alone(flag, word));
  }
  return own;
}

/** What stands for a flag and its value together, if anything does. */
function withValue(flag: string, value: string, before: readonly string[]): string[] | undefined {
  if (IDLE_WITH_VALUE.includes(flag) || (flag === "--reactive" && value === "off")) return [];
  if (flag === "--output" && value === "json") return ["--json"];
  // An optional value can't be mistaken for WHO or TASK once those were given.
  const given = (words: number): boolean =>
    before.length >= words && !before.slice(0, words).some((word) => word.startsWith("-"));
  if (flag === "--team-mode" && given(2)) return [`${flag}=${value}`];
  if (flag !== "--with-synthesis" || !given(1)) return undefined;
  if (value === before[0]) return [flag];
  if (!providerNames().includes(value.split(/[/_-]/, 1)[0]) || /\s/.test(value)) return undefined;
  throw new LmctlError("usage", `${flag} takes no model: the orchestrator sums up`, {
    hint: `give ${value} as WHO, and the agents' models with --workers`,
  });
}

function alone(flag: string, word: string): string[] {
  if (IDLE_SWITCHES.includes(word)) return [];
  const hint = INSTEAD.find(([flags]) => flags.includes(flag))?.[1];
  if (hint) throw new LmctlError("usage", `lmctl flow has no ${flag}`, { hint });
  return [(SAME.get(flag) ?? flag) + word.slice(flag.length)];
}
