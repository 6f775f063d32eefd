import { appendMember } from "../../grammar/edit.ts";
import { parseTeamfile } from "../../grammar/parse.ts";
import type { Diagnostic } from "../../grammar/teamfile.ts";
import { LmctlError, reasonOf } from "../error.ts";
import { editTeamfile, readTeamfile } from "./file.ts";
import { lintText } from "./lint.ts";

type Pairs = Record<string, string | undefined>;

/** Adds a member to a teamfile, unless its line would have an error. Gives the line's warnings. */
export async function hireMember(path: string, pairs: Pairs): Promise<Diagnostic[]> {
  const { text } = readTeamfile(path);
  const warnings = checkNewLine(text, (await lintText(path, withMember(text, pairs))).diagnostics);
  editTeamfile(path, (fresh) => {
    // Someone may have taken the alias since the check above.
    const edited = withMember(fresh.text, pairs);
    checkNewLine(fresh.text, parseTeamfile(edited).diagnostics);
    return edited;
  });
  return warnings;
}

function withMember(text: string, pairs: Pairs): string {
  try {
    return appendMember(text, pairs);
  } catch (thrown) {
    throw new LmctlError("invalid", reasonOf(thrown));
  }
}

/** Throws the first error on the line that was added to `before`, or gives its warnings. */
function checkNewLine(before: string, diagnostics: Diagnostic[]): Diagnostic[] {
  const own = diagnostics.filter(({ span }) => span.end > before.length);
  const error = own.find((diagnostic) => diagnostic.severity === "error");
  if (!error) return own;
  throw new LmctlError("invalid", error.message, { hint: error.label ?? error.help });
}
