import { ASK_COMMANDS } from "./ask/commands.ts";
import type { Entry } from "./command.ts";
import { FLOW_COMMANDS } from "./flow/commands.ts";
import { INBOX_COMMANDS } from "./inbox/commands.ts";
import { MAIL_COMMANDS } from "./mail/commands.ts";
import { OBSERVE_COMMANDS } from "./observe/commands.ts";
import { PLUGIN_COMMANDS } from "./plugin/commands.ts";
import { SERVE_COMMANDS } from "./serve/commands.ts";
import { TASK_COMMANDS } from "./task/commands.ts";
import { EDITOR_COMMANDS, TEAMFILE_COMMANDS } from "./teamfile/commands.ts";
import { TURN_COMMANDS } from "./turns/commands.ts";
import { WORKTREE_COMMANDS } from "./worktree/commands.ts";

/** Every command, by its topic in the overview. A command's code loads only when it is run. */
export const TOPICS: Readonly<Record<string, readonly Entry[]>> = {
  "Teamfiles": TEAMFILE_COMMANDS,
  "Work": [...TURN_COMMANDS, ...TASK_COMMANDS, ...FLOW_COMMANDS],
  "Worktrees": WORKTREE_COMMANDS,
  "Questions": ASK_COMMANDS,
  "Upkeep": OBSERVE_COMMANDS,
  "Mail": [...MAIL_COMMANDS, ...SERVE_COMMANDS, ...INBOX_COMMANDS],
  "Other tools": [
    {
      name: "mcp",
      summary: "Serve the team tools to your own agent, over MCP",
      local: true,
      load: () => import("./mcp/command.ts"),
    },
    { name: "run", onlyInTurn: true, load: () => import("./mcp/run.ts") },
    ...PLUGIN_COMMANDS,
    ...EDITOR_COMMANDS,
    { name: "internal-clean-up", local: true, load: () => import("./clean_up.ts") },
    { name: "internal-follow", local: true, load: () => import("./worktree/follow.ts") },
    { name: "internal-worker", local: true, load: () => import("./delegation/worker.ts") },
  ],
};

export const COMMANDS: readonly Entry[] = Object.values(TOPICS).flat();
