import type { Entry } from "../command.ts";

export const MAIL_COMMANDS: readonly Entry[] = [
  { name: "mail read", summary: "Print a message's reply", load: () => import("./read.ts") },
  { name: "mail pending", summary: "List undelivered mail", load: () => import("./pending.ts") },
  { name: "mail sent", summary: "List the latest messages", load: () => import("./sent.ts") },
  {
    name: "mail history",
    summary: "Show a message and all that happened to it",
    load: () => import("./history.ts"),
  },
  {
    name: "mail tree",
    summary: "Show which message led to which",
    load: () => import("./tree.ts"),
  },
  { name: "mail seen", load: () => import("./seen.ts") },
  { name: "mail handle", load: () => import("./handle.ts") },
  {
    name: "mail deliver",
    summary: "Deliver a message's lane now",
    load: () => import("./deliver.ts"),
  },
  {
    name: "mail ack",
    summary: "Mark a message as dealt with",
    load: () => import("./ack.ts"),
  },
  {
    name: "mail cancel",
    summary: "Withdraw a queued message",
    load: () => import("./cancel.ts"),
  },
];
