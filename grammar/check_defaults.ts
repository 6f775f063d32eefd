/** Problems on `_DEFAULTS_` lines. */
import { checkLine } from "./check_line.ts";
import { checkValues } from "./check_member.ts";
import { KEY_RULES } from "./keys.ts";
import type { PairLine } from "./syntax.ts";
import type { Diagnostic } from "./teamfile.ts";

/**
 * A bad value stops only the members that inherit it. Any other error stops everyone, since there
 * is no telling what the line was meant to give them.
 */
export function* checkDefaults(text: string, lines: PairLine[]): Generator<Diagnostic> {
  for (const line of lines) {
    for (const problem of [...checkLine(text, line), ...checkPlace(line, lines[0])]) {
      yield problem.severity === "error" ? { ...problem, stops: "everyone" } : problem;
    }
    yield* checkValues(line);
  }
}

function* checkPlace(line: PairLine, first: PairLine): Generator<Diagnostic> {
  if (line !== first) {
    yield {
      severity: "error",
      code: "repeated-defaults",
      message: "There is already a _DEFAULTS_ line",
      span: line.prefix,
      help: "join them into one; it applies to every member, wherever it stands",
    };
  }
  for (const { key, span } of line.pairs) {
    if (!KEY_RULES.get(key)?.ownOnly) continue;
    yield {
      severity: "error",
      code: "forbidden-default",
      message: `_DEFAULTS_ can't give ${key}=`,
      span,
      help: "it belongs to one member, so put it on that member's line",
    };
  }
}
