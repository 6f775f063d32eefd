import type { Entry } from "../command.ts";

export const WORKTREE_COMMANDS: readonly Entry[] = [];
