import type { Entry } from "../command.ts";

export const TURN_COMMANDS: readonly Entry[] = [
  {
    name: "chat",
    aliases: ["prompt"],
    summary: "Send a member a message, and print its reply",
    load: () => import("./chat.ts"),
  },
  {
    name: "steer",
    summary: "Add a text to a member's running turn",
    load: () => import("./steer.ts"),
  },
  {
    name: "stop",
    summary: "End a member's running turn, or everything",
    load: () => import("./stop.ts"),
  },
  { name: "refresh", summary: "Give a member a fresh session", load: () => import("./refresh.ts") },
  {
    name: "terminal",
    summary: "Open a member's session in its provider's own interface",
    load: () => import("./terminal.ts"),
  },
];
