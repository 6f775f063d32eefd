import { basename } from "node:path";
import { LmctlError } from "../../error.ts";
import type { Caller } from "../../programs/runtime/mod.ts";
import { addInbox, addReader, inboxesWith, readersOf, updateReader } from "../../base/store/mod.ts";
import { findTeamfile, loadTeam } from "../../members/teamfile/mod.ts";
import { type Inbox, inboxById, newId, timestamp } from "./inbox.ts";

/** A teamfile's inbox, whose members are its aliases as they are now. Mail follows a rename. */
export function teamfileInbox(caller: Caller, name: string): Inbox {
  const { store } = caller.runtime;
  const teamfile = findTeamfile(caller, name);
  const members = loadTeam(store, teamfile).members.filter(({ alias }) => alias !== "");
  if (members.length === 0) throw new LmctlError("invalid", `${teamfile} has no members`);
  return store.transaction(() => {
    const [known] = inboxesWith(store, "teamfile", teamfile);
    const id = known?.id ?? newId();
    if (!known) {
      const createdAt = timestamp();
      addInbox(store, { id, name: basename(teamfile), teamfile, createdAt, extraJson: "{}" });
    }
    const newcomers = new Map(members.map(({ id, alias }) => [id, alias]));
    for (const reader of readersOf(store, id)) {
      const alias = newcomers.get(reader.memberId ?? 0);
      newcomers.delete(reader.memberId ?? 0);
      const now = { ...reader, name: alias ?? reader.name, listed: alias === undefined ? 0 : 1 };
      if (now.name !== reader.name || now.listed !== reader.listed) updateReader(store, now);
    }
    for (const [memberId, name] of newcomers) addReader(store, id, { name, memberId });
    return inboxById(store, id);
  });
}
