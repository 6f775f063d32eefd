import { closest } from "../../../grammar/suggest.ts";
import { aliasKey } from "../../../grammar/teamfile.ts";
import { excerpt } from "../../words.ts";
import { type Op, type Plan, stagesOf } from "./plan.ts";

/** Short enough for a file name in any script. A space is allowed, as an alias may have one. */
const SAFE_ID = /^[\p{L}\p{N}][\p{L}\p{M}\p{N}_. +-]{0,59}$/u;
/** What the run's folder and the inbox use for themselves. */
const RESERVED = ["plan.json", "flow.lmctl", "synthesis.md", "durable-memory", "all"];

/** What is wrong with a plan's ids, and with how they refer to each other. */
export function graphProblems({ agents, ops }: Plan): string[] {
  const agentIds = agents.map(({ id }) => id);
  const opIds = ops.map(({ id }) => id);
  const known = new Set(opIds);
  const problems = [
    ...ops.length === 0 ? ["the plan has no ops"] : [],
    ...idProblems("agent", agentIds),
    ...idProblems("op", opIds),
    ...agentIds.filter((id) => RESERVED.includes(aliasKey(id)))
      .map((id) => `agent "${id}": that id is reserved`),
    ...ops.filter(({ agent }) => !agentIds.includes(agent))
      .map(({ id, agent }) => `op "${id}": ${unknown("agent", agent, agentIds)}`),
    ...ops.values().flatMap(({ id, after }) =>
      after.values().filter((other) => !known.has(other))
        .map((other) => `op "${id}" comes after ${unknown("op", other, opIds)}`)
    ).take(100),
  ];
  const cycle = problems.length === 0 && cycleIn(ops);
  return cycle ? [`the ops form a cycle: ${cycle.join(" after ")}`] : problems;
}

/** Letter case doesn't tell ids apart, since some file systems don't. */
function idProblems(noun: string, ids: readonly string[]): string[] {
  const seen = new Set<string>();
  return ids.flatMap((id) => {
    if (!SAFE_ID.test(id)) {
      return `${noun} "${excerpt(id, 70)}": its id isn't a safe folder name; use up to 60 ` +
        "letters, digits, - and _, beginning with a letter or digit";
    }
    const repeated = seen.has(aliasKey(id));
    seen.add(aliasKey(id));
    return repeated ? `${noun} "${id}": two ${noun}s have that id` : [];
  });
}

function unknown(noun: string, id: string, known: readonly string[]): string {
  const meant = closest(id, known);
  const advice = meant ? `did you mean "${meant}"?` : `there are ${known.join(", ") || "none"}`;
  return `unknown ${noun} "${excerpt(id, 70)}"; ${excerpt(advice, 300)}`;
}

function cycleIn(ops: readonly Op[]): string[] | undefined {
  const placed = new Set(stagesOf(ops).flat());
  const stuck = new Map(ops.filter((op) => !placed.has(op)).map((op) => [op.id, op]));
  const path: string[] = [];
  // Each stuck op comes after another stuck one, so the walk must come back on itself.
  for (let id = stuck.keys().next().value; id !== undefined;) {
    if (path.includes(id)) return [...path.slice(path.indexOf(id)), id];
    path.push(id);
    id = stuck.get(id)?.after.find((other) => stuck.has(other));
  }
}
