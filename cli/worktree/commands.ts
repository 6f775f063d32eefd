import type { Entry } from "../command.ts";

export const WORKTREE_COMMANDS: readonly Entry[] = [
  {
    name: "diff",
    summary: "Show the work in a member's worktree",
    load: () => import("./diff.ts"),
  },
  {
    name: "sync",
    summary: "Bring your branch into a member's worktree",
    load: () => import("./sync.ts"),
  },
  {
    name: "merge",
    summary: "Merge a member's worktree into your checkout",
    load: () => import("./merge.ts"),
  },
];
