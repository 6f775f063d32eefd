/** A run keeps the flags of the one before, or it would land elsewhere, check less or spend more. */
import { closest } from "../../../../grammar/suggest.ts";
import { MAX_ROUNDS } from "../../../../grammar/values.ts";
import { FlagValues } from "../../../base/settings/mod.ts";
import {
  changeCaps,
  flagsOfRun,
  type RunFlags,
  saveRunFlags,
  type Store,
  taskRunOf,
} from "../../../base/store/mod.ts";
import { LmctlError } from "../../../error.ts";
import type { Caller, TimeLimits } from "../../../programs/runtime/mod.ts";
import { budgetsFor, type Caps } from "../../../turn/budget/mod.ts";
import type { CheckOptions } from "../../../work/mod.ts";
import { type Kept, keptFor } from "../../run/mod.ts";

/** The options of a run that the next one keeps. */
export interface KeptOptions extends CheckOptions, Caps, TimeLimits {
  parallel?: number;
  /** How many checks run at once. */
  checkSlots?: number;
  /** Where set-up, hooks and checks run. The default is the setting `runner`. */
  runners?: readonly string[];
  /** The branch to land on. */
  into?: string;
  /** The member that takes over a task that is stuck or out of rounds. */
  escalate?: string;
  /** Whether to start though the check already fails. It is kept only if the run is cut off. */
  allowFailing?: boolean;
  /** Whether to leave out the repository's hooks, as git's flag of that name does. */
  noVerify?: boolean;
  /** Whether to forget the last run's flags, or the names of those to forget. */
  defaults?: boolean | readonly string[];
}

/** Each flag that is kept, and its option. */
const OPTION_OF = {
  "into": "into",
  "check": "check",
  "review": "review",
  "protect": "protect",
  "rounds": "rounds",
  "no-verify": "noVerify",
  "allow-failing": "allowFailing",
  "escalate": "escalate",
  "runner": "runners",
  "parallel": "parallel",
  "checks": "checkSlots",
  "budget": "maxUsd",
  "max-turns": "maxTurns",
  "timeout": "timeoutMs",
  "idle-timeout": "idleTimeoutMs",
} as const satisfies Record<string, keyof KeptOptions>;

type FlagName = keyof typeof OPTION_OF;

/** The flags that `--defaults` can name. */
export const KEPT_FLAGS: readonly string[] = Object.keys(OPTION_OF);

/** A run's options, with what it keeps where it was given nothing, and what that is. */
export function withKeptFlags<Options extends object>(
  { runtime: { store } }: Caller,
  team: string,
  given: Options & KeptOptions,
): { options: Options & KeptOptions; kept: Kept } {
  const before = keptFor(store, team);
  const replaced = Object.entries(OPTION_OF).filter(([, option]) => given[option] !== undefined);
  const gone = [...forgottenFlags(given), ...replaced.map(([name]) => name)];
  const flags = Object.fromEntries(
    Object.entries(before.flags).filter(([name]) => !gone.includes(name)),
  );
  const keptOptions = Object.entries(optionsIn(new StoredFlags(flags)))
    .filter(([, value]) => value !== undefined);
  const budget = "budget" in flags || "max-turns" in flags ? before.budget : undefined;
  return { options: { ...given, ...Object.fromEntries(keptOptions) }, kept: { flags, budget } };
}

/** What the store keeps of a run's options. Each value is as a person could have typed it. */
export function flagsToKeep(options: KeptOptions): RunFlags {
  return Object.fromEntries(
    Object.entries(OPTION_OF).flatMap(([name, option]): [string, string | null][] => {
      const value = options[option];
      if (value === undefined || value === false) return [];
      const isTime = typeof value === "number" && option.endsWith("Ms");
      return [[name, value === true ? null : isTime ? durationText(value) : String(value)]];
    }),
  );
}

/** Puts another `--into`, or none, in the place of the one that a team keeps. */
export function keepInto(store: Store, team: string, into?: string | null): void {
  const run = taskRunOf(store, team);
  const { into: _refused, ...others } = run ? flagsOfRun(run) : {};
  saveRunFlags(store, team, into ? { into, ...others } : others);
}

/** A run's budgets. What a run that was cut off has used counts against each cap that was kept. */
export function budgetsOfRun(caller: Caller, options: KeptOptions, kept: Kept): number[] {
  const { flags, budget } = kept;
  if (!budget) return budgetsFor(caller, options);
  // It stays the same budget, since the cost of a killed turn may be counted only later.
  changeCaps(caller.runtime.store, budget.id, {
    ...options,
    keepsDollars: "budget" in flags,
    keepsTurns: "max-turns" in flags,
  });
  return [budget.id];
}

class StoredFlags extends FlagValues<FlagName> {
  readonly #flags: RunFlags;

  constructor(flags: RunFlags) {
    super();
    this.#flags = flags;
  }

  has(name: FlagName): boolean {
    return name in this.#flags;
  }

  text(name: FlagName): string | undefined {
    return this.#flags[name] ?? undefined;
  }
}

/** Reads the flags that are kept, whether they were just typed or come from the store. */
export function optionsIn(flags: FlagValues<FlagName>): KeptOptions {
  return {
    into: flags.text("into"),
    check: flags.text("check")?.trim(),
    review: flags.text("review")?.trim(),
    protect: flags.has("protect") ? flags.globs("protect") ?? [] : undefined,
    rounds: flags.count("rounds", 1, MAX_ROUNDS),
    noVerify: flags.has("no-verify") || undefined,
    allowFailing: flags.has("allow-failing") || undefined,
    escalate: flags.text("escalate")?.trim(),
    runners: flags.names("runner"),
    parallel: flags.count("parallel"),
    checkSlots: flags.count("checks"),
    maxUsd: flags.dollars("budget"),
    maxTurns: flags.count("max-turns"),
    timeoutMs: flags.timeLimit("timeout"),
    idleTimeoutMs: flags.timeLimit("idle-timeout"),
  };
}

function forgottenFlags({ defaults = false }: KeptOptions): readonly string[] {
  if (typeof defaults === "boolean") return defaults ? KEPT_FLAGS : [];
  const unknown = defaults.find((name) => !KEPT_FLAGS.includes(name));
  if (unknown === undefined) return defaults;
  const meant = closest(unknown, KEPT_FLAGS);
  throw new LmctlError(
    "usage",
    `--defaults names "${unknown}", which is no flag that a run keeps`,
    {
      hint: meant ? `did you mean ${meant}?` : `those are ${KEPT_FLAGS.join(", ")}`,
    },
  );
}

/** It must read back as the same time. With no limit, that is 0. */
function durationText(ms: number): string {
  if (ms === Infinity) return "0";
  const [unit, size] = Object.entries({ h: 3_600_000, m: 60_000, s: 1000 })
    .find(([, size]) => ms % size === 0) ?? ["ms", 1];
  return `${ms / size}${unit}`;
}
