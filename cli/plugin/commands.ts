import type { Entry } from "../command.ts";

export const PLUGIN_COMMANDS: readonly Entry[] = [
  {
    name: "plugin new",
    summary: "Write a working provider plugin to start from",
    local: true,
    load: () => import("./new.ts"),
  },
  {
    name: "plugin test",
    summary: "Check a provider against the contract, with real turns",
    local: true,
    load: () => import("./test.ts"),
  },
  {
    name: "plugin add",
    summary: "Install a provider plugin from a path or a git URL",
    local: true,
    load: () => import("./add.ts"),
  },
  {
    name: "plugin list",
    summary: "Show the installed plugins",
    local: true,
    load: () => import("./list.ts"),
  },
  {
    name: "plugin remove",
    summary: "Uninstall a plugin",
    local: true,
    load: () => import("./remove.ts"),
  },
];
