import { resolve } from "node:path";
import { decodeTeamfile } from "../../../grammar/decode.ts";
import { applyFixes } from "../../../grammar/edit.ts";
import { lint } from "../../../grammar/lint.ts";
import { parseTeamfile } from "../../../grammar/parse.ts";
import type { Diagnostic } from "../../../grammar/teamfile.ts";
import { LmctlError } from "../../error.ts";
import { expandHome, realPath } from "../../base/platform/mod.ts";
import { gatherFacts } from "./facts.ts";
import { editTeamfile, readTeamfileBytes } from "./file.ts";
import { meantTeamfile } from "./address.ts";

/** A teamfile's problems, with the text that their spans point into. */
export interface Linted {
  path: string;
  text: string;
  diagnostics: Diagnostic[];
}

/** One fix can uncover another: a renamed `_SESSION_` line is then checked as a member. */
const MOST_FIX_ROUNDS = 5;

/** Checks a teamfile, with no provider call or network request. Throws if it can't be opened. */
export async function lintTeamfile(path: string): Promise<Linted> {
  const text = decodeTeamfile(readTeamfileBytes(path));
  if (typeof text === "string") return await lintText(path, text);
  return unreadable(path, text.code, text.problem);
}

/** Checks a text as if it were saved at `path`. */
export async function lintText(path: string, text: string): Promise<Linted> {
  const teamfile = parseTeamfile(text);
  const facts = await gatherFacts(realPath(path), teamfile.members);
  return { path, text, diagnostics: lint(teamfile, facts) };
}

/** The result for a file that has no text to check. */
export function unreadable(path: string, code: string, message: string): Linted {
  const span = { start: 0, end: 0 };
  return { path, text: "", diagnostics: [{ severity: "error", code, message, span }] };
}

/** Applies the fixes that have one answer. Gives what they mended, and what is left. */
async function fixTeamfile(original: Linted): Promise<Linted & { fixed: Diagnostic[] }> {
  const { path } = original;
  const fixed: Diagnostic[] = [];
  let linted = original;
  for (let round = 0; round < MOST_FIX_ROUNDS; round++) {
    const applied = applyFixes(linted.text, linted.diagnostics);
    if (applied.fixed.length === 0) break;
    for (const diagnostic of applied.fixed) fixed.push(diagnostic);
    linted = await lintText(path, applied.text);
  }
  if (fixed.length > 0) {
    editTeamfile(path, ({ text }) => {
      if (text === original.text) return linted.text;
      throw new LmctlError("invalid", `Cannot fix ${path}: it changed meanwhile`, {
        hint: "run the command again",
      });
    });
  }
  return { ...linted, fixed };
}

/** Lints the file that a user named. One that can't be opened gives a diagnostic, like any error. */
export async function lintNamed(
  cwd: string,
  name: string,
  { fix = false } = {},
): Promise<Linted & { fixed?: Diagnostic[] }> {
  const path = resolve(cwd, expandHome(name));
  let linted: Linted;
  try {
    linted = await lintTeamfile(path);
  } catch (thrown) {
    if (!(thrown instanceof LmctlError)) throw thrown;
    const { text, diagnostics: [problem] } = unreadable(path, "unreadable", thrown.message);
    return { path, text, diagnostics: [{ ...problem, help: meantTeamfile(cwd, name) }] };
  }
  return fix ? await fixTeamfile(linted) : linted;
}
