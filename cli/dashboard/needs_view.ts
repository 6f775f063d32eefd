import { teamName } from "../../team/members/teamfile/mod.ts";
import { openNeeds } from "../../team/observe/mod.ts";
import type { Caller } from "../../team/programs/runtime/mod.ts";
import type { NeedView } from "./shapes.ts";
import { RECENT_MS } from "./teams_view.ts";
import { withWholePaths } from "./whole_paths.ts";

/** The list that `status` has, with the whole of each question and approval. */
export function needsView(caller: Caller): { needs: NeedView[] } {
  const needs = openNeeds(caller, Date.now() - RECENT_MS).map((need) => ({
    ...need,
    cause: need.team ? withWholePaths(need.cause, need.team) : need.cause,
    since: new Date(need.since).toISOString(),
    teamName: need.team && teamName(need.team),
  }));
  return { needs };
}
