/** Keeps a team's backlog in line with the open issues that have a label. */
import { dirname } from "node:path";
import {
  type LabelOptions,
  labelsOfTeam,
  setLabels,
  taskById,
  type TaskRow,
  tasksOfTeam,
} from "../../../base/store/mod.ts";
import { LmctlError } from "../../../error.ts";
import { grantAskedBy } from "../../../members/access/mod.ts";
import { findTeamfile, loadTeam } from "../../../members/teamfile/mod.ts";
import { checkoutOf } from "../../../members/worktree/mod.ts";
import { type Caller, isOperator } from "../../../programs/runtime/mod.ts";
import { excerpt } from "../../../words.ts";
import { findRemote, type Forge, type Issue } from "../../forge/mod.ts";
import { addList, type ListChanges } from "./add_list.ts";
import { dropTasks } from "../drop_tasks.ts";
import { defaultLines } from "../task_lines.ts";
import { taskView } from "../task_view.ts";
import { secretBlanker } from "../publish/blank.ts";
import { quoted } from "../publish/texts.ts";

export interface IssueRequest extends LabelOptions {
  /** The teamfile, as it was typed. */
  team?: string;
  label: string;
  dryRun?: boolean;
}

export interface IssueChanges extends ListChanges {
  /** How many comments no agent gets, as their authors may not write to the repository. */
  commentsLeftOut: number;
  /** The issues whose text nobody has vouched for as it stands, and who wrote that. */
  unvouched: { issue: number; author: string }[];
}

/** Where a team's issues are. */
export interface Tracker {
  checkout: string;
  forge: Forge;
}

const LIST = "github issues";
const BODY_CHARS = 200_000;

/** Adds, updates and drops tasks for a label's issues. A run that follows then does so too. */
export async function addIssues(caller: Caller, request: IssueRequest): Promise<IssueChanges> {
  const { store } = caller.runtime;
  const { label, dryRun, for: member, check, after } = request;
  const team = findOwnTeam(caller, request.team);
  const changes = await syncIssues(caller, await trackerOf(caller, team), { ...request, team });
  if (dryRun) return changes;
  store.transaction(() =>
    setLabels(store, team, labelsOfTeam(store, team).set(label, { for: member, check, after }))
  );
  return changes;
}

/** Has a team's runs follow no label any more. It gives those that they did. */
export function forgetLabels(caller: Caller, { team: teamfile, dryRun }: IssueRequest): string[] {
  const { store } = caller.runtime;
  const team = findOwnTeam(caller, teamfile);
  const labels = [...labelsOfTeam(store, team).keys()];
  if (!dryRun) setLabels(store, team, new Map());
  return labels;
}

export async function trackerOf(caller: Caller, teamfile: string): Promise<Tracker> {
  const { runtime: { store }, signal } = caller;
  const team = loadTeam(store, teamfile);
  const [member] = defaultLines(team);
  const checkout = await checkoutOf(store, member ? grantAskedBy(member).dir : dirname(team.path));
  const { forge, name } = await findRemote(checkout, { signal });
  if (forge) return { checkout, forge };
  throw new LmctlError("invalid", `Cannot read issues: the remote ${name} isn't on GitHub`, {
    hint: "if it is an enterprise host, log in with `gh auth login --hostname HOST`",
  });
}

/** With `since`, it reads only the issues that have changed after that moment. */
export async function syncIssues(
  caller: Caller,
  { checkout, forge }: Tracker,
  { team, label, since, dryRun, ...options }: IssueRequest & { team: string; since?: number },
): Promise<IssueChanges> {
  const { store } = caller.runtime;
  const issues = await forge.issues(label, since);
  const open = new Set(issues.map(({ number }) => number));
  const absent = tasksOfTeam(store, team, ["queued", "blocked"])
    .filter(({ issue, earlierCommit }) => issue !== null && !open.has(issue) && !earlierCommit);
  const closed = new Set(await forge.closedAmong(absent.map(({ issue }) => issue ?? 0)));
  const ended = absent.filter(({ issue }) => closed.has(issue ?? 0));

  const blank = await secretBlanker(checkout);
  const vouched = issues.filter(({ unvouchedBy }) => unvouchedBy === undefined);
  const items = await Promise.all(vouched.map(async (issue) => ({
    ...{ ...options, key: `issue:${issue.number}`, issue: issue.number },
    title: (await blank(issue.title)).trim() || `Issue ${issue.number}`,
    body: await blank(bodyOf(issue)),
  })));
  const finished = ended.map(({ issue, title }) => (
    { key: `issue:${issue}`, title, body: "", finished: "closed" }
  ));
  const changes = addList(caller, team, { name: LIST, items: [...items, ...finished], dryRun });

  // A list drops only what hasn't started, but a run may have left one of these queued.
  const isLeft = ({ id }: TaskRow): boolean =>
    ["queued", "blocked"].includes(taskById(store, id).state);
  const begun = ended.filter((task) => task.startedAt !== null && isLeft(task));
  if (!dryRun) {
    await dropTasks(caller, {
      team,
      ids: begun.map(({ name }) => name),
      reason: "its issue was closed",
    });
  }
  const isOnlyLabel = labelsOfTeam(store, team).keys().every((each) => each === label);
  return {
    ...changes,
    dropped: [
      ...changes.dropped,
      ...begun.map(({ id }) => taskView(store, taskById(store, id), true)),
    ],
    gone: changes.gone.filter(({ issue }) =>
      isOnlyLabel && since === undefined && !open.has(issue ?? 0)
    ),
    passedOver: [],
    commentsLeftOut: vouched.reduce((sum, { leftOut }) => sum + leftOut, 0),
    unvouched: issues.flatMap(({ number: issue, unvouchedBy: author }) =>
      author ? { issue, author } : []
    ),
  };
}

/** What to tell a person of an issue that no agent gets. */
export function warningOfUnvouched({ issue, author }: IssueChanges["unvouched"][number]): string {
  return `issue ${issue} is passed over: ${author}, who may not write to the repository, wrote or ` +
    "edited it, and no other person has labelled it since; read it, and set its label anew";
}

/** It has no count of what was left out, or each stranger's comment would be an edit of the task. */
function bodyOf({ body, comments }: Issue): string {
  const said = comments.map(({ author, text }) => `${author} commented:\n${quoted(text)}`);
  return excerpt([body.trim(), ...said].filter(Boolean).join("\n\n"), BODY_CHARS);
}

function findOwnTeam(caller: Caller, teamfile: string | undefined): string {
  if (isOperator(caller)) return findTeamfile(caller, teamfile);
  throw new LmctlError("access_denied", "Only a person can read issues, which takes their login");
}
