/** What the place that a list comes from says about it: its name, and whose issues it holds. */
import { dirname, relative, resolve } from "node:path";
import { git } from "../../base/git/mod.ts";
import { mayExist, realPath } from "../../base/platform/mod.ts";
import { findTeamfile, loadTeam } from "../../members/teamfile/mod.ts";
import { type Caller, isOperator } from "../../programs/runtime/mod.ts";
import { type ListedTask, readTaskList } from "../list/mod.ts";
import type { TaskList } from "./add_list.ts";
import { defaultLines } from "./task_lines.ts";

/** The fields that `gh issue list` is usually asked for. */
const GH_FIELD =
  /^(?:number|title|body|id|state\w*|labels|assignees|author|comments|milestone|\w+edAt)$/;

/** The list in the text of a file, or with the path `-` of the standard input. */
export async function listFrom(
  caller: Caller,
  teamfile: string | undefined,
  { path, text }: { path: string; text: string },
): Promise<TaskList> {
  const items = await readTaskList(text, path === "-" ? "the input" : path);
  const team = loadTeam(caller.runtime.store, findTeamfile(caller, teamfile));
  const file = resolve(caller.cwd, path);
  const isPiped = path === "-" || /^\/(?:dev|proc)\//.test(file);
  const folder = defaultLines(team)[0]?.line.sessionDir ?? dirname(team.path);
  const ours = items.some(urlOf) ? await repositoryOf(folder) : undefined;
  // With no address, only what is piped straight from gh is taken to be about this repository.
  const issueOf = (item: ListedTask): number | undefined => {
    const { record = {}, record: { number } = {} } = item;
    const isFromGh = "body" in record && Object.keys(record).every((name) => GH_FIELD.test(name));
    const url = urlOf(item);
    const isOurs = url ? url === `https://${ours}/issues/${number}` : isPiped && isFromGh;
    return isOurs && typeof number === "number" && /^[1-9]\d{0,9}$/.test(`${number}`)
      ? number
      : undefined;
  };
  return {
    // A member reads its own copy of a list, so that path doesn't say which list it is.
    name: isPiped || !isOperator(caller)
      ? undefined
      : `file:${relative(dirname(team.path), realPath(file))}`,
    items: items.map((item) => ({ ...item, issue: issueOf(item) })),
  };
}

function urlOf({ record }: ListedTask): string | undefined {
  const url = record?.html_url ?? record?.url;
  return typeof url === "string" ? url.toLowerCase() : undefined;
}

/** `host/owner/name` of the remote that gh prefers, whose issues a commit's `Closes` means. */
async function repositoryOf(folder: string): Promise<string | undefined> {
  if (!mayExist(folder)) return undefined;
  const { stdout } = await git(folder, ["config", "--get-regexp", "^remote\\..*\\.url$"]);
  const urls = new Map(
    [...stdout.matchAll(/^remote\.(.+)\.url (.+)/gm)].map(([, name, url]) => [name, url]),
  );
  const url = urls.get("upstream") ?? urls.get("github") ?? urls.get("origin") ??
    urls.values().next().value;
  return url?.toLowerCase().replace(/^(?:\w+:\/\/)?(?:[^/]*@)?([^:/]+)(?::\d+\/|[:/])/, "$1/")
    .replace(/(?:\.git)?\/?$/, "");
}
