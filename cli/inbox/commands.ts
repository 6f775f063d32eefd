import type { Entry } from "../command.ts";

export const INBOX_COMMANDS: readonly Entry[] = [
  { name: "team create", summary: "Make a team inbox", load: () => import("./create.ts") },
  {
    name: "team list",
    aliases: ["team ls"],
    summary: "List the inboxes, latest first",
    load: () => import("./list.ts"),
  },
  { name: "team show", summary: "Print an inbox's whole thread", load: () => import("./show.ts") },
  {
    name: "team send",
    summary: "Post a message to an inbox, waking nobody",
    load: () => import("./send.ts"),
  },
  {
    name: "team receive",
    aliases: ["team recv"],
    summary: "Print a member's unread messages, and mark them read",
    load: () => import("./receive.ts"),
  },
  { name: "team import", summary: "Read lionagi's team files", load: () => import("./import.ts") },
  {
    name: "team delete",
    summary: "Remove an inbox and its thread",
    load: () => import("./delete.ts"),
  },
];
