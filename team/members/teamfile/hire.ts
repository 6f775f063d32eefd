import { bearsOn } from "../../../grammar/blocking_error.ts";
import { about } from "../../../grammar/diagnostic.ts";
import { appendMember } from "../../../grammar/edit.ts";
import type { Facts } from "../../../grammar/facts.ts";
import { lintMember } from "../../../grammar/lint.ts";
import { parseTeamfile } from "../../../grammar/parse.ts";
import type { Diagnostic, Teamfile } from "../../../grammar/teamfile.ts";
import { LmctlError, reasonOf } from "../../error.ts";
import { realPath } from "../../base/platform/mod.ts";
import { gatherFacts } from "./facts.ts";
import { editTeamfile, readTeamfile } from "./file.ts";

type Pairs = Record<string, string | undefined>;

/** Adds a member to a teamfile, unless an error would stop it. Gives its warnings. */
export async function hireMember(path: string, pairs: Pairs): Promise<Diagnostic[]> {
  const planned = parseTeamfile(withMember(readTeamfile(path).text, pairs));
  const warnings = checkNewMember(planned, await gatherFacts(realPath(path), planned.members));
  editTeamfile(path, (fresh) => {
    // Someone may have taken the alias since the check above.
    const edited = withMember(fresh.text, pairs);
    checkNewMember(parseTeamfile(edited));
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

/** Throws the first error that bears on the last member, or gives its warnings. */
function checkNewMember({ members, diagnostics }: Teamfile, facts?: Facts): Diagnostic[] {
  const member = members[members.length - 1];
  const own = [
    ...diagnostics.filter((each) => bearsOn(each, member)),
    ...(facts ? lintMember(member, members, facts) : []).map((each) => about(member, each)),
  ];
  const error = own.find((diagnostic) => diagnostic.severity === "error");
  if (!error) return own;
  throw new LmctlError("invalid", error.message, { hint: error.label ?? error.help });
}
