import { checkLine } from "./check_line.ts";
import { checkMember, checkRoster } from "./check_member.ts";
import { checkNotes, checkPlaceholders, OLD_PREFIX } from "./check_notes.ts";
import { about, inFileOrder } from "./diagnostic.ts";
import { readMember } from "./member.ts";
import { parseLines } from "./syntax.ts";
import type { Teamfile } from "./teamfile.ts";

/** Reads a teamfile's text. Any text can be read: what is wrong with it is in `diagnostics`. */
export function parseTeamfile(text: string): Teamfile {
  const lines = parseLines(text);
  const members = lines.members.map(readMember);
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
    ...checkRoster(members),
    ...checkNotes(text, lines),
    ...checkPlaceholders(text),
  ]);
  return { text, members, notes, diagnostics };
}
