import { setPairs } from "../../../grammar/edit.ts";
import { recordedGrant, recordGrant } from "../../members/access/mod.ts";
import { LmctlError } from "../../error.ts";
import type { Grant } from "../../base/policy/mod.ts";
import type { Ask, Caller } from "../../programs/runtime/mod.ts";
import { askById, type AskRow, memberById, type Store } from "../../base/store/mod.ts";
import { editTeamfile, rereadMember, type TeamMember } from "../../members/teamfile/mod.ts";
import { command } from "../../words.ts";
import { askName } from "./open_asks.ts";

/**
 * Adds an approval's command to its member's `unconfined=`, and to the confirmed grant. Nothing
 * else on the line is confirmed with it, since a member may have written that.
 */
export function allowAlways(caller: Caller, row: AskRow): void {
  const { store } = caller.runtime;
  const refusal = (why: string): LmctlError =>
    new LmctlError("invalid", `Cannot approve ${askName(row.id)} for good: ${why}`, {
      hint: `it is still open; ${command("approve", askName(row.id))} approves it this once`,
    });
  const found = lineToAllow(store, row);
  if (typeof found === "string") throw refusal(found);
  const { member, grant, wanted } = found;
  const withWanted = (list: readonly string[] = []): string[] => [...new Set([...list, wanted])];
  editTeamfile(member.team, ({ text, members }) => {
    const line = members.find(({ alias }) => alias === member.alias);
    if (!line) throw refusal(`${member.alias}'s line was removed meanwhile`);
    return setPairs(text, line, { unconfined: withWanted(line.unconfined).join(",") });
  });
  recordGrant(store, member, { ...grant, unconfined: withWanted(grant.unconfined) });
}

/** Whether `approve --always` would work for a request. */
export function canAllowAlways(store: Store, { id }: Ask): boolean {
  const row = askById(store, Number(id.replace(/\D/g, "")));
  try {
    return row !== undefined && typeof lineToAllow(store, row) !== "string";
  } catch (thrown) {
    if (thrown instanceof LmctlError) return false;
    throw thrown;
  }
}

/** The command and whose line it goes on, or else why it can't. */
function lineToAllow(
  store: Store,
  row: AskRow,
): { member: TeamMember; grant: Grant; wanted: string } | string {
  const member = lineOwner(rereadMember(store, memberById(store, row.memberId)).member);
  const grant = recordedGrant(store, member.id);
  const wanted = row.command?.trim();
  if (!wanted) return "unconfined= holds only commands";
  if (!grant) return `no person has confirmed ${member.alias}'s line`;
  if (grant.access === "read") return "unconfined= has no effect at access=read";
  return fitsList(wanted)
    ? { member, grant, wanted }
    : "unconfined= holds only single plain commands, with no comma or double quote";
}

/** A task's session has the line and the grant of the member that it was made from. */
function lineOwner(member: TeamMember): TeamMember {
  return member.madeFrom ? lineOwner(member.madeFrom) : member;
}

/** A comma would split the command into two entries, and a `*` is a wildcard to some providers. */
function fitsList(command: string): boolean {
  return /^[\p{L}\p{N}_@%+=:./~' -]+$/u.test(command) && !command.includes("  ");
}
