import { listAsks } from "../../team/turn/ask/mod.ts";
import { needsYou } from "../../team/observe/mod.ts";
import type { Caller } from "../../team/programs/runtime/mod.ts";
import { teamName } from "../../team/members/teamfile/mod.ts";
import type { NeedView } from "./shapes.ts";
import { RECENT_MS } from "./teams_view.ts";

/** The list that `status` has, with the whole of each question and approval. */
export function needsView(caller: Caller): { needs: NeedView[] } {
  const asks = new Map(listAsks(caller).map((ask) => [ask.id, ask]));
  const needs = needsYou(caller, { since: Date.now() - RECENT_MS }).map((need) => ({
    ...need,
    since: new Date(need.since).toISOString(),
    teamName: need.team && teamName(need.team),
    request: asks.get(need.ask ?? "") ?? null,
  }));
  return { needs };
}
