import type { Entry } from "../command.ts";

export const FLOW_COMMANDS: readonly Entry[] = [
  {
    name: "flow",
    aliases: ["o flow", "orchestrate flow"],
    summary: "Split a job into steps for several agents, and run them",
    load: () => import("./flow.ts"),
  },
];
