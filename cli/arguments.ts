import { closest } from "../grammar/suggest.ts";
import { LmctlError } from "../team/error.ts";
import { FlagValues } from "../team/base/settings/mod.ts";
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

/** A flag as it was typed. */
interface TypedFlag {
  name: string;
  flag: Flag;
  typedAs: string;
  /** A value in the same word, as in `-n5` or `--limit=5`. */
  joined?: string;
}

/** Anything else that begins with a dash, such as `- [ ] fix` or `---`, is text. */
const FLAG_SHAPE = /^(--[a-z][a-z0-9_-]*(=|$)|-[a-z][\w,.-]*$|--$)/i;

/** A command's arguments. */
export class Arguments<Name extends string> extends FlagValues<Name> {
  readonly positionals: string[] = [];
  readonly #values = new Map<string, string | undefined>();
  readonly #lists = new Map<string, string[]>();

  constructor(argv: readonly string[], flags: Readonly<Record<string, Flag>>) {
    super();
    const words = [...argv];
    for (let word; (word = words.shift()) !== undefined;) {
      if (word === "--") this.positionals.push(...words.splice(0));
      else if (!FLAG_SHAPE.test(word)) this.positionals.push(word);
      else for (const typed of flagsIn(word, flags)) this.#take(typed, words);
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

  /** Keeps a flag's value, which it may take from the words that follow. */
  #take({ name, flag, typedAs, joined }: TypedFlag, following: string[]): void {
    const [next] = following;
    const takesNext = joined === undefined && flag.value && next !== undefined &&
      (flag.optional ? flag.optional.test(next) && !next.startsWith("-") : !FLAG_SHAPE.test(next));
    const value = takesNext ? following.shift() : joined;
    if (flag.value && !flag.optional && value === undefined) {
      throw new LmctlError("usage", `${typedAs} needs ${flag.value}`);
    }
    if (!flag.value && value !== undefined) {
      throw new LmctlError("usage", `${typedAs} takes no value`);
    }
    if (flag.repeats && value !== undefined) {
      this.#lists.set(name, [...this.#lists.get(name) ?? [], value]);
    } else if (this.#values.has(name) && this.#values.get(name) !== value) {
      throw new LmctlError("usage", `${typedAs} is given twice`, {
        hint: "give it once; a list takes commas",
      });
    }
    this.#values.set(name, value);
  }
}

/** The address in `FILE:ALIAS`, `ALIAS` or `FILE ALIAS`. */
export function addressIn(words: readonly string[]): string {
  return words.join(":");
}

/** The flags in a word that begins with a dash. Several short ones may share it. */
function* flagsIn(word: string, flags: Readonly<Record<string, Flag>>): Generator<TypedFlag> {
  const [, long, joined] = word.match(/^--([^=]+)(?:=(.*))?$/s) ?? [];
  if (long) {
    if (!Object.hasOwn(flags, long)) throw unknownFlag(word, flags);
    return yield { name: long, flag: flags[long], typedAs: `--${long}`, joined };
  }
  for (let at = 1; at < word.length; at++) {
    const [name, flag] = Object.entries(flags).find(([, { short }]) => short === word[at]) ?? [];
    if (!name || !flag) throw unknownFlag(word, flags);
    const typed = { name, flag, typedAs: `-${word[at]}` };
    if (flag.value && !flag.optional) {
      return yield { ...typed, joined: word.slice(at + 1) || undefined };
    }
    yield typed;
  }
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
