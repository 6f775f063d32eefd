import type { Entry } from "../command.ts";

export const SERVE_COMMANDS: readonly Entry[] = [
  {
    name: "serve start",
    summary: "Serve the dashboard, and deliver queued mail",
    load: () => import("./start.ts"),
  },
  {
    name: "serve open",
    summary: "Print a new address for the dashboard",
    load: () => import("./open.ts"),
  },
  {
    name: "serve status",
    summary: "Say whether the relay, which serves the dashboard, runs",
    load: () => import("./status.ts"),
  },
  {
    name: "serve stop",
    summary: "Stop the relay, and the dashboard with it",
    load: () => import("./stop.ts"),
  },
];
