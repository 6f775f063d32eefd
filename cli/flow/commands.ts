import type { Entry } from "../command.ts";

export const FLOW_COMMANDS: readonly Entry[] = [
  {
    name: "flow",
    aliases: ["o flow", "orchestrate flow"],
    summary: "Plan a task as ops for several agents, and run them",
    load: () => import("./flow.ts"),
  },
];
