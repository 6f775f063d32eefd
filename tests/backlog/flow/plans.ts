import type { Sandbox } from "../../support/sandbox.ts";

/** A plan from rows of id, agent, task and what it comes after. */
export function planOf(...rows: string[][]) {
  return {
    task: "A test",
    agents: [...new Set(rows.map(([, agent]) => agent))].map((id) => ({ id })),
    ops: rows.map(([id, agent, task, ...after]) => ({ id, agent, task, after })),
  };
}

/** The arguments that run a plan on `who`, in the folder `run`. */
export function flowArgs(box: Sandbox, plan: object, who = "mock") {
  box.write("plan.json", JSON.stringify(plan));
  return ["flow", who, "--plan", "plan.json", "--save", "run"];
}

/** Each op's state in a summary. */
export function statesOf(summary) {
  return Object.fromEntries(summary.ops.map(({ id, state }) => [id, state]));
}
