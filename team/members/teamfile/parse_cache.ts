/**
 * Setting the parser up takes longer than all else that precedes a turn, and a teamfile rarely
 * changes. So a result is kept in `LMCTL_HOME`, for the same text and the same build of lmctl.
 * Whoever can write there can also write the grants in the store, so this trusts nothing more.
 */
import { parseTeamfile } from "../../../grammar/parse.ts";
import type { Teamfile } from "../../../grammar/teamfile.ts";
import { homeFolder, homePath, replaceFile } from "../../base/platform/mod.ts";

/** A hash of the bundle. Source files have none, as any of them may have been edited. */
declare const LMCTL_BUILD: string | undefined;

/** A turn reads its teamfile several times, and the dashboard reads every team's again and again. */
const parsed = new Map<string, Teamfile>();
const MOST_KEPT_CHARS = 2_000_000;
let keptChars = 0;

/** What `parseTeamfile` gives for a text. */
export function parseOnce(text: string): Teamfile {
  const known = parsed.get(text);
  if (known) return known;
  const isFirst = parsed.size === 0 && typeof LMCTL_BUILD === "string";
  const teamfile = isFirst ? recall(text) ?? keep(parseTeamfile(text)) : parseTeamfile(text);
  if (keptChars > MOST_KEPT_CHARS) {
    parsed.clear();
    keptChars = 0;
  }
  keptChars += text.length;
  parsed.set(text, teamfile);
  return teamfile;
}

function recall(text: string): Teamfile | undefined {
  try {
    const { build, teamfile } = JSON.parse(Deno.readTextFileSync(slotFor(text)));
    return build === LMCTL_BUILD && teamfile.text === text ? teamfile : undefined;
  } catch {
    return undefined;
  }
}

function keep(teamfile: Teamfile): Teamfile {
  try {
    // Reading a teamfile is no reason to create `LMCTL_HOME`.
    if (!Deno.statSync(homePath()).isDirectory) return teamfile;
    homeFolder("parsed");
    replaceFile(slotFor(teamfile.text), JSON.stringify({ build: LMCTL_BUILD, teamfile }), 0o600);
  } catch {
    // No home, a sandbox or a full disk only costs the next command a parse.
  }
  return teamfile;
}

/** One of 36 files, so that the folder never needs pruning. */
function slotFor(text: string): string {
  return homePath("parsed", `${(text.length % 36).toString(36)}.json`);
}
