import { resolve } from "node:path";
import { TextDocument } from "npm:vscode-languageserver-textdocument@1.0.16";
import type { Range } from "npm:vscode-languageserver@11.0.2/node";
import { decodeTeamfile } from "../../grammar/decode.ts";
import { readMember } from "../../grammar/member.ts";
import { parseTeamfile } from "../../grammar/parse.ts";
import type { Diagnostic, Member, Span, Teamfile } from "../../grammar/teamfile.ts";
import { reasonOf } from "../../team/error.ts";
import { lintText, unreadable } from "../../team/members/teamfile/mod.ts";

/** A teamfile as the editor has it, saved or not. */
export interface Document {
  uri: string;
  path: string;
  /** Converts between offsets and the protocol's positions. */
  positions: TextDocument;
  teamfile: Teamfile;
  diagnostics: Diagnostic[];
}

export async function readDocument(uri: string, text: string): Promise<Document> {
  const path = pathOf(uri);
  const positions = TextDocument.create(uri, "lmctl", 0, text);
  const decoded = decodeTeamfile(new TextEncoder().encode(text));
  if (typeof decoded !== "string") {
    const { diagnostics } = unreadable(path, decoded.code, decoded.problem);
    return { uri, path, positions, teamfile: parseTeamfile(""), diagnostics };
  }
  const { diagnostics } = await lintText(path, text)
    .catch((thrown) => unreadable(path, "unreadable", reasonOf(thrown)));
  return { uri, path, positions, teamfile: parseTeamfile(text), diagnostics };
}

export function rangeOf({ positions }: Document, span: Span): Range {
  return { start: positions.positionAt(span.start), end: positions.positionAt(span.end) };
}

/** The member whose line the cursor is on. A `_DEFAULTS_` line is read as one with no alias. */
export function memberAt({ teamfile }: Document, offset: number): Member | undefined {
  const defaults = teamfile.defaults.find((line) => touches(line.span, offset));
  if (defaults) return readMember(defaults);
  return teamfile.members.find((member) => touches(member.span, offset));
}

/** Whether a cursor is in a span, or at either edge of it. */
export function touches(span: Span, offset: number): boolean {
  return span.start <= offset && offset <= span.end;
}

/** A buffer with no file is taken to be in the folder where the editor started the server. */
function pathOf(uri: string): string {
  const url = URL.parse(uri);
  return url?.protocol === "file:" ? decodeURIComponent(url.pathname) : resolve(".lmctl");
}
