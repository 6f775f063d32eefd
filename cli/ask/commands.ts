import type { Entry } from "../command.ts";

export const ASK_COMMANDS: readonly Entry[] = [
  {
    name: "asks",
    summary: "List the open questions and approvals",
    load: () => import("./asks.ts"),
  },
  { name: "answer", summary: "Answer a member's question", load: () => import("./answer.ts") },
  {
    name: "approve",
    summary: "Let a member run a command or make a change that it asks for",
    load: () => import("./approve.ts"),
  },
  { name: "deny", summary: "Refuse such a call", load: () => import("./deny.ts") },
  {
    name: "ask",
    summary: "Ask the person, from inside a member's turn",
    load: () => import("./ask.ts"),
  },
];
