import type { Entry } from "../command.ts";

export const OBSERVE_COMMANDS: readonly Entry[] = [
  {
    name: "report",
    summary: "Show what needs you, what landed and what it cost",
    load: () => import("./report.ts"),
  },
  {
    name: "health",
    summary: "Show each member's state, context size and progress",
    load: () => import("./health.ts"),
  },
  { name: "tail", summary: "Show a member's recent turns", load: () => import("./tail.ts") },
  {
    name: "status",
    summary: "Show what needs you, and what is running now",
    load: () => import("./status.ts"),
  },
  { name: "cost", summary: "Show tokens and money spent", load: () => import("./cost.ts") },
  {
    name: "ls",
    summary: "List this folder's provider sessions as member lines",
    load: () => import("./ls.ts"),
  },
  {
    name: "diagnose",
    summary: "Check the provider CLIs and the store",
    load: () => import("./diagnose.ts"),
  },
  { name: "prune", summary: "Remove old history", load: () => import("./prune.ts") },
];
