import type { Access } from "../../../providers/contract.ts";
import type { CheckOptions } from "../../work/mod.ts";

/** What a flow does, as `plan.json` has it. */
export interface Plan {
  task: string;
  agents: Agent[];
  ops: Op[];
}

export interface Agent {
  id: string;
  role?: string;
  /** `provider` or `provider/model`. */
  model?: string;
  access?: Access;
}

export interface Op extends CheckOptions {
  id: string;
  agent: string;
  task: string;
  /** The ops that must be done before it starts. */
  after: string[];
}

/** The steps of a run that are no ops. No op's id can begin with `_`. */
export const PLANNING = "_plan";
export const SYNTHESIS = "_synthesis";

/** The ops in stages: each comes after ops of earlier stages only. Ops on a cycle are left out. */
export function stagesOf(ops: readonly Op[]): Op[][] {
  const stages: Op[][] = [];
  const left = new Map(ops.map((op) => [op.id, op]));
  while (true) {
    const stage = [...left.values()].filter(({ after }) => !after.some((id) => left.has(id)));
    if (stage.length === 0) return stages;
    stages.push(stage);
    for (const { id } of stage) left.delete(id);
  }
}
