/** The orchestrator's two jobs: writing the plan, and summing up. */
import { join } from "node:path";
import { type Inbox, namesOf } from "../../talk/inbox/mod.ts";
import { loadProvider } from "../../programs/process/mod.ts";
import type { Team } from "../../members/teamfile/mod.ts";
import { teamForAgents } from "./agents.ts";
import { exists, saveFile, SYNTHESIS_FILE } from "./folder.ts";
import { type Plan, PLANNING, SYNTHESIS } from "./plan.ts";
import { planInReply } from "./plan_in_reply.ts";
import { briefed, paragraphs, synthesisMessage } from "./prompts.ts";
import { type ReadPlan, readPlan, warnOfIgnored } from "./read_plan.ts";
import type { FlowRun } from "./run.ts";
import { runStep } from "./step.ts";

export interface Planning {
  inbox?: Inbox;
  /** What keeps a well-formed plan from running. */
  problemsOf(plan: Plan): Promise<string[]>;
}

const TRIES = 3;
const PROBLEMS_SHOWN = 20;
const ROLE = "You orchestrate an lmctl flow: you plan work for other agents, and sum up their " +
  "results. You do none of the work yourself.";

/** Has the orchestrator write a plan. Gives nothing if it failed, and its step says why. */
export async function writePlan(run: FlowRun, planning: Planning): Promise<Plan | undefined> {
  const team = await teamForAgents(run, []);
  // The plan may have arrived just before a crash.
  const earlier = run.step(PLANNING).state === "done" && run.reply(PLANNING);
  let read = earlier ? await check(run, earlier, planning) : undefined;
  for (let tries = 0; !read || read.problems.length > 0; tries++) {
    const problems = read && listProblems(read.problems);
    if (tries === TRIES) {
      const note = `no usable plan came in ${TRIES} tries:\n${problems}`;
      return void run.announce(PLANNING, { state: "failed", errorKind: "provider_error", note });
    }
    if (problems) run.listener?.warned(`the plan was refused, and goes back:\n${problems}`);
    const text = paragraphs(
      problems && `[lmctl] Your plan was refused. Send it whole again, without these:\n${problems}`,
      instructions(run, team, planning.inbox),
      `[lmctl] The task:\n${run.task}`,
    );
    const reply = await ask(run, team, { id: PLANNING, text });
    if (reply === undefined) return undefined;
    read = await check(run, reply, planning);
  }
  warnOfIgnored(read, (text) => run.listener?.warned(text));
  return read.plan;
}

/** Sums up, unless that was done after the last op ended. */
export async function synthesise(run: FlowRun, team: Team, plan: Plan): Promise<void> {
  const path = join(run.folder, SYNTHESIS_FILE);
  const { state, endedAt } = run.step(SYNTHESIS);
  const current = state === "done" &&
    plan.ops.every(({ id }) => (run.step(id).endedAt ?? 0) <= (endedAt ?? 0));
  if (current && exists(path)) return;
  const reply = current
    ? run.reply(SYNTHESIS)
    : await ask(run, team, { id: SYNTHESIS, text: synthesisMessage(run, plan) });
  if (reply !== undefined) saveFile(run.folder, path, reply);
}

export function listProblems(problems: readonly string[]): string {
  const more = problems.length - PROBLEMS_SHOWN;
  return [...problems.slice(0, PROBLEMS_SHOWN), ...more > 0 ? [`and ${more} more`] : []]
    .map((problem) => `  - ${problem}`).join("\n");
}

function ask(
  run: FlowRun,
  team: Team,
  { id, text }: { id: string; text: string },
): Promise<string | undefined> {
  return runStep(run, {
    id,
    member: team.members[0],
    // It only reads, and its reply is the plan or the summary.
    checks: "none",
    async request(claim) {
      const { provider } = await loadProvider(claim.member.line.provider);
      const maxAccess = provider.access?.includes("read") ? "read" : run.settings.access;
      return { ...briefed(run, claim, { system: ROLE, text }), maxAccess };
    },
  });
}

async function check(run: FlowRun, reply: string, planning: Planning): Promise<ReadPlan> {
  const json = planInReply(reply);
  if (typeof json === "string") {
    return { plan: { task: run.task, agents: [], ops: [] }, problems: [json], ignored: [] };
  }
  const read = readPlan({ ...json, task: run.task });
  if (read.problems.length > 0) return read;
  return { ...read, problems: await planning.problemsOf(read.plan) };
}

/** The shape is given in words. A model that quoted an example back would have it run. */
function instructions({ settings }: FlowRun, team: Team, inbox: Inbox | undefined): string {
  const { teamfile, access, maxOps, worktrees } = settings;
  const members = team.members.filter(({ line }) => line.provider).map(({ alias, line }) =>
    `${alias} (${
      [line.access === "read" && "read-only", line.role ?? line.provider]
        .filter(Boolean).join("; ")
    })`
  );
  return [
    "[lmctl] Turn the task below into a plan for other agents. You may read files first, but do " +
    "none of the work. Reply with one JSON object that has exactly these keys:",
    '- "agents": a list of objects with "id" and "role" (one line), and optionally "access" ' +
    `("read" for one that changes no files; at most "${access}").`,
    '- "ops": a list of objects with "id" (o1, o2, …), "agent" (an agent\'s id), "task", and ' +
    'optionally "after" (a list of op ids).',
    "An op starts once its `after` ops are done, and gets their replies and folders. The others " +
    "run in parallel, so list only real dependencies, and no cycle. An agent runs its ops one at " +
    "a time, in one session. Make each op's task complete in itself, with the constraints that " +
    "apply to it. Use no more agents and ops than the task needs.",
    teamfile
      ? `The agents are these members, each with its alias as its id: ${members.join(", ")}.`
      : "An agent's id is its role's name in letters, digits and hyphens, such as researcher; " +
        "more in that role are researcher-2, researcher-3. Only if the task asks for a certain " +
        'provider or model, give the agent a "model": `provider` or `provider/model`.',
    !teamfile && inbox && inbox.members.length > 0 &&
    `The team's inbox has these members; prefer them as agent ids: ${namesOf(inbox).join(", ")}.`,
    worktrees && "Each agent has its own git worktree, and an op sees only the changes of its " +
      "`after` ops. Ops that run in parallel should change different files.",
    Boolean(maxOps) && `Use at most ${maxOps} ops.`,
  ].filter(Boolean).join("\n");
}
