import { checkDefaults } from "./check_defaults.ts";
import { checkLine } from "./check_line.ts";
import { checkMember, checkRoster } from "./check_member.ts";
import { checkNotes, checkPlaceholders, OLD_PREFIX } from "./check_notes.ts";
import { checkReviewers } from "./check_reviewers.ts";
import { about, inFileOrder } from "./diagnostic.ts";
import { defaultPairs, readMember } from "./member.ts";
import { parseLines } from "./syntax.ts";
import type { Teamfile } from "./teamfile.ts";

/** Reads a teamfile's text. Any text can be read: what is wrong with it is in `diagnostics`. */
export function parseTeamfile(text: string): Teamfile {
  const lines = parseLines(text);
  const defaults = lines.defaults.map(({ span, pairs }) => ({ span, pairs }));
  const inheritable = defaultPairs(defaults[0]);
  const members = lines.members.map((line) => readMember(line, inheritable));
  const notes = lines.notes
    .map(({ span }) => text.slice(span.start, span.end))
    .filter((note) => !OLD_PREFIX.test(note))
    .join("\n")
    .trim();
  const diagnostics = inFileOrder([
    ...members.flatMap((member, index) =>
      [...checkLine(text, lines.members[index]), ...checkMember(member)]
        .map((diagnostic) => about(member, diagnostic))
    ),
    ...checkDefaults(text, lines.defaults),
    ...checkRoster(members),
    ...checkReviewers(members),
    ...checkNotes(text, lines),
    ...checkPlaceholders(text),
  ]);
  return { text, members, defaults, notes, diagnostics };
}
