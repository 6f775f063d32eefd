import { parseArgs } from "node:util";
import { closest } from "../grammar/suggest.ts";
import { readDollars } from "../grammar/values.ts";
import { LmctlError } from "../team/error.ts";
import { parseDuration } from "../team/time.ts";
import { refusalOf } from "./other_tools.ts";

export interface Flag {
  help: string;
  /** The name of its value in the help. Without one, it is a switch. */
  value?: string;
  /** Makes the value optional: the next word is taken only if it matches. */
  optional?: RegExp;
  short?: string;
  /** Whether it may be given many times, each with a value. */
  repeats?: boolean;
}

/** Anything else that begins with a dash, such as `- [ ] fix` or `---`, is text. */
const FLAG_SHAPE = /^(--[a-z][a-z0-9_-]*(=|$)|-[a-z][\w,.-]*$|--$)/i;

/** A command's arguments. Each getter checks its value, and throws a usage error that names it. */
export class Arguments<Name extends string> {
  readonly positionals: string[] = [];
  readonly #values = new Map<string, string | undefined>();
  readonly #lists = new Map<string, string[]>();

  constructor(argv: readonly string[], flags: Readonly<Record<string, Flag>>) {
    const options = Object.entries(flags).map(([name, { value, optional, short }]) =>
      [name, { type: value && !optional ? "string" : "boolean", ...short && { short } }] as const
    );
    const { tokens } = parseArgs({
      args: argv.map((word) => word.startsWith("-") && !FLAG_SHAPE.test(word) ? "text" : word),
      options: Object.fromEntries(options),
      strict: false,
      tokens: true,
    });
    let taken = -1;
    for (const token of tokens) {
      if (token.kind === "positional" && token.index !== taken) {
        this.positionals.push(argv[token.index]);
      }
      if (token.kind !== "option") continue;
      if (!Object.hasOwn(flags, token.name)) throw unknownFlag(argv[token.index], flags);
      const flag = flags[token.name];
      const next = argv[token.index + 1] ?? "";
      let value = token.inlineValue === false ? next : token.value;
      if (value === undefined && flag.optional?.test(next) && !next.startsWith("-")) {
        value = argv[taken = token.index + 1];
      }
      const missing = value === undefined
        ? !flag.optional
        : !token.inlineValue && FLAG_SHAPE.test(value);
      if (flag.value && missing) {
        throw new LmctlError("usage", `${token.rawName} needs ${flag.value}`);
      }
      if (!flag.value && value !== undefined) {
        throw new LmctlError("usage", `${token.rawName} takes no value`);
      }
      if (flag.repeats && value !== undefined) {
        this.#lists.set(token.name, [...this.#lists.get(token.name) ?? [], value]);
      } else if (this.#values.has(token.name) && this.#values.get(token.name) !== value) {
        throw new LmctlError("usage", `${token.rawName} is given twice`, {
          hint: "give it once; a list takes commas",
        });
      }
      this.#values.set(token.name, value);
    }
  }

  has(name: Name): boolean {
    return this.#values.has(name);
  }

  text(name: Name): string | undefined {
    return this.#values.get(name);
  }

  /** Every value of a flag that repeats. */
  list(name: Name): string[] {
    return this.#lists.get(name) ?? [];
  }

  /** In milliseconds. A flag whose optional value was left out means for ever. */
  duration(name: Name): number | undefined {
    if (this.has(name) && this.text(name) === undefined) return Infinity;
    return this.#read(name, "a duration such as 90s, 10m, 2h or 7d", parseDuration);
  }

  /** A whole number of at least `least`. */
  count(name: Name, least = 1): number | undefined {
    const read = (text: string): number | undefined =>
      /^\d{1,15}$/.test(text) && Number(text) >= least ? Number(text) : undefined;
    return this.#read(name, `a whole number from ${least} up`, read);
  }

  dollars(name: Name): number | undefined {
    return this.#read(name, "an amount such as 2.50", readDollars);
  }

  choice<Choice extends string>(name: Name, choices: readonly Choice[]): Choice | undefined {
    const read = (text: string): Choice | undefined =>
      choices.find((c) => c === text.toLowerCase());
    return this.#read(name, `one of ${choices.join(", ")}`, read);
  }

  #read<T>(name: Name, expected: string, read: (text: string) => T | undefined): T | undefined {
    const text = this.text(name);
    const value = text === undefined ? undefined : read(text);
    if (text === undefined || value !== undefined) return value;
    throw new LmctlError("usage", `--${name} is "${text}", but must be ${expected}`);
  }
}

/** The address in `FILE:ALIAS`, `ALIAS` or `FILE ALIAS`. */
export function addressIn(words: readonly string[]): string {
  return words.join(":");
}

function unknownFlag(word: string, flags: Readonly<Record<string, Flag>>): LmctlError {
  const [typed] = word.split("=");
  const refusal = refusalOf([typed]);
  if (refusal) return refusal;
  const meant = closest(typed.replace(/^-+/, ""), Object.keys(flags));
  return new LmctlError("usage", `Unknown flag ${typed}`, {
    hint: meant
      ? `did you mean --${meant}?`
      : "--help lists the flags; put -- before text that looks like one",
  });
}
