/** The keys of a member. To add one, give it a field in `Member` and an entry in `KEY_RULES`. */
import {
  fallbackProblem,
  isAccountName,
  mcpProblem,
  readNames,
  readStandIn,
} from "./account_values.ts";
import { exposeProblem, readExpose } from "./expose.ts";
import { globProblem, readGlobs } from "./globs.ts";
import type { Member } from "./teamfile.ts";
import {
  ACCESS_LEVELS,
  MAX_ROUNDS,
  PLACEHOLDER,
  readAccess,
  readCommands,
  readDollars,
  readRounds,
  readSessionPlace,
  readShellCommand,
  readSwitch,
  readTimeout,
  SESSION_PLACES,
} from "./values.ts";

export { ACCESS_LEVELS };

/** All that the parser, lint, the manual and the language server know about a key. */
export interface KeyRule {
  meaning: string;
  /** The fields that a value sets. It is never blank, and only `typed` has its outer spaces. */
  read(value: string, typed: string): Partial<Member>;
  /** What to write instead, if the value is invalid. */
  problem?(value: string): string | undefined;
  /** Every value that it takes, for completion. */
  choices?: readonly string[];
  /** Whether its values often have spaces, so that words after one suggest missing quotes. */
  spaced?: boolean;
  /** Whether only a member's own line can give it. */
  ownOnly?: boolean;
  /** Whether work goes unchecked without it, so that a slip which loses it is an error. */
  guardsWork?: boolean;
}

const RULES: Record<string, KeyRule> = {
  alias: {
    meaning: "The member's name. Required, and unique in the file.",
    read: (alias) => ({ alias }),
    problem: (value) =>
      /[:,\p{Cc}]/u.test(value) ? `an alias can't hold ":", "," or a control character` : undefined,
    spaced: true,
    ownOnly: true,
  },
  provider: {
    meaning: "The agent CLI that runs the member. Required.",
    read: (value) => ({ provider: value.toLowerCase() }),
  },
  model: {
    meaning: "The model. Default: the provider's own choice.",
    read: (model) => ({ model }),
  },
  effort: {
    meaning: "The reasoning tier, where the provider has one.",
    read: (effort) => ({ effort }),
  },
  role: {
    meaning: "One line of instructions for this member.",
    read: (role) => ({ role }),
    spaced: true,
  },
  instructions: {
    meaning: "A file of standing instructions that are longer than a role.",
    read: (instructions) => ({ instructions }),
    spaced: true,
  },
  account: {
    meaning: "The account in config.toml whose environment the provider runs with.",
    read: (account) => ({ account }),
    problem: (value) =>
      isAccountName(value.trim()) ? undefined : "name one account, as in account=work",
  },
  fallback: {
    meaning: "Who stands in at a usage limit, as provider[/model][@account] with commas between.",
    read: (value) => ({ fallback: readNames(value).map(readStandIn) }),
    problem: fallbackProblem,
    spaced: true,
  },
  mcp: {
    meaning: "MCP servers whose tools the member has, as NAME or NAME:TOOL with commas between.",
    read: (value) => ({ mcp: readNames(value) }),
    problem: mcpProblem,
    spaced: true,
  },
  access: {
    meaning: "What the member may do: read, edit (the default) or full.",
    read: (value) => ({ access: readAccess(value) }),
    problem: unless(readAccess, "use read, edit or full"),
    choices: ACCESS_LEVELS,
  },
  allow: {
    meaning: "Commands that get the network in the sandbox, as prefixes with commas between.",
    read: (value) => ({ allow: readCommands(value) }),
    spaced: true,
  },
  unconfined: {
    meaning: "Commands that run outside the sandbox, as prefixes with commas between.",
    read: (value) => ({ unconfined: readCommands(value) }),
    problem: (value) =>
      /^(?:yes|no|true|false|on|off|all|\*)$/i.test(value.trim())
        ? 'list commands, as in unconfined="git push"; only access=full lets all of them out'
        : undefined,
    spaced: true,
  },
  expose: {
    meaning:
      "What the sandbox lets in: PATH, PATH:rw, PORT, $NAME or network, with commas between.",
    read: (value) => ({ expose: readExpose(value) }),
    problem: exposeProblem,
    spaced: true,
  },
  budget: {
    meaning: "The most that the member may spend in a day, in US dollars.",
    read: (value) => ({ budget: readDollars(value) }),
    problem: unless(
      readDollars,
      "give US dollars a day, with no comma, as in budget=5 or budget=2.50",
    ),
  },
  check: {
    meaning: "A shell command that lmctl runs after the member changes files. Exit 0 passes.",
    read: (value) => ({ check: readShellCommand(value) }),
    problem: commandProblem,
    spaced: true,
    guardsWork: true,
  },
  check_timeout: {
    meaning: "How long the check may run, such as 90s or 1h. Default: 30m.",
    read: (value) => ({ checkTimeoutMs: readTimeout(value) }),
    problem: unless(readTimeout, "give a duration above zero, as in 90s, 10m or 1h30m"),
    spaced: true,
  },
  reviewer: {
    meaning: "The member who must approve the work, once the check has passed.",
    read: (reviewer) => ({ reviewer }),
    spaced: true,
    guardsWork: true,
  },
  protect: {
    meaning: "Paths that the work may not change, as globs with commas between.",
    read: (value) => ({ protect: readGlobs(value) }),
    problem: globProblem,
    spaced: true,
    guardsWork: true,
  },
  rounds: {
    meaning: "The most tries at passing the check and the review. Default: 3.",
    read: (value) => ({ rounds: readRounds(value) }),
    problem: unless(readRounds, `give a whole number from 1 to ${MAX_ROUNDS}`),
  },
  worktree: {
    meaning: "With yes, the member works in a git worktree of its own.",
    read: (value) => ({ worktree: readSwitch(value) ?? false }),
    problem: unless(readSwitch, "use yes or no"),
    choices: ["yes", "no"],
  },
  setup: {
    meaning: "A shell command that installs what the check needs. Default: the one plan writes.",
    read: (value) => ({ setup: readShellCommand(value) }),
    problem: commandProblem,
    spaced: true,
  },
  copy: {
    meaning: "Ignored files to copy into each new worktree, as globs with commas between.",
    read: (value) => ({ copy: readGlobs(value) }),
    problem: globProblem,
    spaced: true,
  },
  session: {
    meaning: "With local, the session is kept in lmctl's store, and this file isn't written to.",
    read: (value) => ({ session: readSessionPlace(value) }),
    choices: SESSION_PLACES,
  },
  sessiondir: {
    meaning: "Where the member runs. Default: the teamfile's folder.",
    read: (_, sessionDir) => ({ sessionDir }),
    spaced: true,
  },
  sessionid: {
    meaning: "The provider's session. Written by `lmctl seed`.",
    read: (value) => ({ sessionId: PLACEHOLDER.test(value) ? undefined : value }),
    ownOnly: true,
  },
  teamfile: {
    meaning: "Deprecated. Points to another team's Lead, in place of a provider.",
    read: (teamfile) => ({ teamfile }),
    ownOnly: true,
  },
};

export const KEY_RULES: ReadonlyMap<string, KeyRule> = new Map(Object.entries(RULES));

/** Each key with its meaning. */
export const KEYS: ReadonlyMap<string, string> = new Map(
  [...KEY_RULES].map(([key, { meaning }]) => [key, meaning]),
);

/** The keys without which work would go unchecked. */
export const GUARD_KEYS: readonly string[] = [...KEYS.keys()].filter((key) =>
  RULES[key].guardsWork
);

function unless(read: (value: string) => unknown, help: string): KeyRule["problem"] {
  return (value) => read(value) === undefined ? help : undefined;
}

function commandProblem(command: string): string | undefined {
  if (/^\s*#/.test(command)) return "a shell reads it as a comment, which always passes";
  if (PLACEHOLDER.exec(command)?.[0] === command.trim()) return "fill in the command";
  return /[^\P{Cc}\t]/u.test(command) ? "a command can't hold a control character" : undefined;
}
