/** `seed --local`: moves what ties a teamfile to this checkout out of the file. */
import { dirname, relative } from "node:path";
import { pairFor } from "../../../grammar/diagnostic.ts";
import { removePairs, setDefault, setPairs } from "../../../grammar/edit.ts";
import { readMember } from "../../../grammar/member.ts";
import { parseTeamfile } from "../../../grammar/parse.ts";
import type { Member, Teamfile } from "../../../grammar/teamfile.ts";
import { LmctlError } from "../../error.ts";
import { isWithin, realPath } from "../../base/platform/mod.ts";
import { recordedMoves, type Store, worktreeAround } from "../../base/store/mod.ts";
import { editTeamfile, memberFolder } from "./file.ts";
import { movedFolder } from "./find_move.ts";
import { checkoutAround, checkoutFolder, findForeign, teamOfSession } from "./foreign.ts";
import { saveLocalSession } from "./local_session.ts";
import { loadTeam } from "./team.ts";

/** The team keeps its own sessions. Those of another checkout are left to that one. */
export function makeLocal(store: Store, path: string): void {
  const { file, members } = loadTeam(store, path);
  const foreign = findForeign(store, path, file.members);
  const moves = recordedMoves(store, path);
  const local = parseTeamfile(setDefault(file, "session", "local"));
  const text = withoutSessions(path, local, (index) => {
    const line = file.members[index];
    const folder = checkoutFolder(store, path, line);
    return foreign?.folders.get(line) ?? movedFolder(folder, moves) ?? folder;
  });
  if (text === file.text) return;

  // Until the ids have left the file, these are unused. So a failure in between loses nothing.
  store.transaction(() => {
    for (const [index, { provider, model, sessionDir }] of parseTeamfile(text).members.entries()) {
      const line = file.members[index];
      if (!line.sessionId || (foreign && teamOfSession(store, line) !== path)) continue;
      const dir = realPath(memberFolder(path, line));
      const worktreeDir = line.worktree && worktreeAround(store, dir) ? dir : undefined;
      const session = { id: line.sessionId, provider, model, sessionDir, worktreeDir };
      saveLocalSession(store, members[index].id, session);
    }
  });
  editTeamfile(path, (now) => {
    if (now.text === file.text) return text;
    throw new LmctlError("invalid", `Cannot convert ${path}: it changed meanwhile`, {
      hint: "run the command again",
    });
  });
}

/** A folder inside the checkout becomes a relative path, which is right in every clone. */
function withoutSessions(
  path: string,
  { text, members, defaults }: Teamfile,
  folderOf: (index: number) => string,
): string {
  const usual = realPath(memberFolder(path, readMember(defaults[0])));
  const edit = (edited: string, line: Member, index: number): string => {
    if (line.session !== "local" || !line.sessionId) return edited;
    const folder = folderOf(index);
    if (folder === usual) return removePairs(edited, line, ["sessionid", "sessiondir"]);
    const unseeded = removePairs(edited, line, ["sessionid"]);
    if (!pairFor(line, "sessiondir")) return unseeded;
    const isInside = isWithin(folder, checkoutAround(path));
    const sessiondir = isInside ? relative(dirname(path), folder) || "." : folder;
    return setPairs(unseeded, parseTeamfile(unseeded).members[index], { sessiondir });
  };
  // From the last member back, so that each edit leaves the earlier spans right.
  return members.reduceRight(edit, text);
}
