/** What the place that a list comes from says about it: its name, and whose issues it holds. */
import { dirname, relative, resolve } from "node:path";
import { realPath } from "../../../base/platform/mod.ts";
import { findTeamfile, loadTeam } from "../../../members/teamfile/mod.ts";
import { type Caller, isOperator } from "../../../programs/runtime/mod.ts";
import { readTaskList } from "../../list/mod.ts";
import type { TaskList } from "./add_list.ts";
import { issuesAmong } from "./list_issues.ts";
import { defaultLines } from "../task_lines.ts";

/** The list in the text of a file, or with the path `-` of the standard input. */
export async function listFrom(
  caller: Caller,
  teamfile: string | undefined,
  { path, text }: { path: string; text: string },
): Promise<TaskList & { warning?: string }> {
  const items = await readTaskList(text, path === "-" ? "the input" : path);
  const team = loadTeam(caller.runtime.store, findTeamfile(caller, teamfile));
  // A member reads its own copy of a list, so that path doesn't say which list it is. Nor may it
  // close an issue, or use the person's login to ask about one.
  if (!isOperator(caller)) return { items };
  const file = resolve(caller.cwd, path);
  const isPiped = path === "-" || /^\/(?:dev|proc)\//.test(file);
  const folder = defaultLines(team)[0]?.line.sessionDir ?? dirname(team.path);
  const { issues, warning } = await issuesAmong(items, { folder, isPiped, signal: caller.signal });
  return {
    name: isPiped ? undefined : `file:${relative(dirname(team.path), realPath(file))}`,
    items: items.map((item) => ({ ...item, issue: issues.get(item.key) })),
    warning,
  };
}
