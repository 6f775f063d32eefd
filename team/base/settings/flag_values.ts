import { readNames } from "../../../grammar/account_values.ts";
import { parseDuration } from "../../../grammar/duration.ts";
import { globProblem, readGlobs } from "../../../grammar/globs.ts";
import { readDollars } from "../../../grammar/values.ts";
import { LmctlError } from "../../error.ts";

/**
 * The values of flags, whether they were typed or a script gave them. Each getter checks its value,
 * and throws a usage error that names the flag.
 */
export abstract class FlagValues<Name extends string> {
  abstract has(name: Name): boolean;

  abstract text(name: Name): string | undefined;

  /** Gives milliseconds. A flag whose optional value was left out means for ever. */
  duration(name: Name): number | undefined {
    if (this.has(name) && this.text(name) === undefined) return Infinity;
    return this.#read(name, "a duration such as 90s, 10m, 2h or 7d", parseDuration);
  }

  /** A duration after which work is ended. As with timeout(1), 0 is no limit. */
  timeLimit(name: Name): number | undefined {
    const ms = this.duration(name);
    return ms === 0 ? Infinity : ms;
  }

  /** A whole number from `least` to `most`. */
  count(name: Name, least = 1, most = Infinity): number | undefined {
    const read = (text: string): number | undefined =>
      /^\d{1,15}$/.test(text) && Number(text) >= least && Number(text) <= most
        ? Number(text)
        : undefined;
    const range = `from ${least} ${most === Infinity ? "up" : `to ${most}`}`;
    return this.#read(name, `a whole number ${range}`, read);
  }

  dollars(name: Name): number | undefined {
    return this.#read(name, "an amount such as 2.50", readDollars);
  }

  choice<Choice extends string>(name: Name, choices: readonly Choice[]): Choice | undefined {
    const read = (text: string): Choice | undefined =>
      choices.find((c) => c === text.toLowerCase());
    return this.#read(name, `one of ${choices.join(", ")}`, read);
  }

  /** A list with commas, of one name or more. */
  names(name: Name): string[] | undefined {
    return this.#read(name, "one name, or several with commas", (text) => {
      const names = readNames(text);
      return names.length > 0 ? names : undefined;
    });
  }

  /** A list of globs with commas. An empty one is as good as none. */
  globs(name: Name): string[] | undefined {
    const list = this.text(name);
    if (!list) return undefined;
    const problem = globProblem(list);
    if (problem) throw new LmctlError("usage", `--${name} is wrong: ${problem}`);
    return readGlobs(list);
  }

  #read<T>(name: Name, expected: string, read: (text: string) => T | undefined): T | undefined {
    const text = this.text(name);
    const value = text === undefined ? undefined : read(text);
    if (text === undefined || value !== undefined) return value;
    throw new LmctlError("usage", `--${name} is "${text}", but must be ${expected}`);
  }
}
