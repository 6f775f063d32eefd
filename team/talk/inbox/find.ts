import { resolve } from "node:path";
import { closest } from "../../../grammar/suggest.ts";
import { aliasKey } from "../../../grammar/teamfile.ts";
import { LmctlError } from "../../error.ts";
import { expandHome } from "../../base/platform/mod.ts";
import { type Caller, senderOf } from "../../programs/runtime/mod.ts";
import { allInboxes, inboxesWith, type InboxRow, Store } from "../../base/store/mod.ts";
import { someOf } from "../../words.ts";
import { type Inbox, withMembers } from "./inbox.ts";

const MOST_LISTED = 30;

/** The inbox that a name, id, id prefix or teamfile stands for. With none, the caller's own. */
export async function findInbox(caller: Caller, word: string | undefined): Promise<Inbox> {
  const { store } = caller.runtime;
  const wanted = word ?? caller.turn?.op?.inbox;
  if (wanted === undefined) {
    const own = senderOf(caller)?.team;
    if (own) return await ofTeamfile(caller, own);
    throw new LmctlError("usage", `No team is named: ${knownTeams(allInboxes(store))}`);
  }
  const inbox = await lookUpInbox(caller, wanted) ?? await ofLooseMatch(caller, wanted);
  if (inbox) return inbox;
  const all = allInboxes(store);
  const meant = closest(wanted, all.map(({ name }) => name));
  throw new LmctlError("invalid", `There is no team "${wanted}": ${knownTeams(all)}`, {
    hint: meant ? `did you mean "${meant}"?` : "`lmctl team create NAME -m A,B` makes one",
  });
}

/** The inbox with exactly this id, name or teamfile, if there is one. */
export async function lookUpInbox(caller: Caller, word: string): Promise<Inbox | undefined> {
  const { store } = caller.runtime;
  const [byId] = inboxesWith(store, "id", word);
  if (byId) return await current(caller, byId);
  const named = inboxesWith(store, "name", word).filter(({ teamfile }) => teamfile === null);
  if (named.length > 0) return withMembers(store, onlyOne(word, named));
  return /\.lmctl$/i.test(word) ? await ofTeamfile(caller, word) : undefined;
}

/** The name that the caller has in an inbox, if it is a member of any team. */
export function ownName(caller: Caller): string | undefined {
  return caller.turn?.op?.agent ?? senderOf(caller)?.alias;
}

/** Every inbox, the one that was written to last first. */
export function listInboxes({ runtime: { store } }: Caller): Inbox[] {
  return allInboxes(store).map((row) => withMembers(store, row));
}

/** The names of the inboxes that belong to no teamfile. It makes no store where there is none. */
export function inboxNames(): string[] {
  using store = Store.ifPresent();
  const named = (store ? allInboxes(store) : []).filter(({ teamfile }) => teamfile === null);
  return named.map(({ name }) => name);
}

async function ofLooseMatch(caller: Caller, word: string): Promise<Inbox | undefined> {
  if (word === "") return undefined;
  const all = allInboxes(caller.runtime.store);
  const named = all.filter(({ name }) => aliasKey(name) === aliasKey(word));
  const alike = named.length > 0 ? named : all.filter(({ id }) => id.startsWith(word));
  if (alike.length > 0) return await current(caller, onlyOne(word, alike));
  const path = resolve(caller.cwd, expandHome(word));
  return await isFile(path) ? await ofTeamfile(caller, path) : undefined;
}

/** A teamfile may have changed since its inbox was used. If it is gone, its thread remains. */
async function current(caller: Caller, row: InboxRow): Promise<Inbox> {
  if (row.teamfile !== null && await isFile(row.teamfile)) return ofTeamfile(caller, row.teamfile);
  return withMembers(caller.runtime.store, row);
}

/** Loaded on demand: the teamfile parser costs more than all the rest of a `send`. */
async function ofTeamfile(caller: Caller, name: string): Promise<Inbox> {
  return (await import("./teamfile.ts")).teamfileInbox(caller, name);
}

function isFile(path: string): Promise<boolean> {
  return Deno.stat(path).then(({ isFile }) => isFile, () => false);
}

function onlyOne(word: string, rows: readonly InboxRow[]): InboxRow {
  if (rows.length === 1) return rows[0];
  throw new LmctlError("invalid", `"${word}" fits ${rows.length} teams: ${listed(rows)}`, {
    hint: `name one by its id; the latest is ${rows[0].id}`,
  });
}

function knownTeams(rows: readonly InboxRow[]): string {
  return rows.length > 0 ? `the teams are ${listed(rows)}` : "there are no teams";
}

function listed(rows: readonly InboxRow[]): string {
  return someOf(rows.map(({ name, id }) => `${name} (${id})`), MOST_LISTED);
}
