import type { Entry } from "../command.ts";

export const TEAMFILE_COMMANDS: readonly Entry[] = [
  {
    name: "seed",
    summary: "Start a session for each member that has none",
    load: () => import("./seed.ts"),
  },
];

export const EDITOR_COMMANDS: readonly Entry[] = [];
