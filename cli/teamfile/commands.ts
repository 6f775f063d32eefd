import type { Entry } from "../command.ts";

export const TEAMFILE_COMMANDS: readonly Entry[] = [
  {
    name: "quickrun",
    summary: "Write a teamfile, start its members, and give them a job",
    local: true,
    load: () => import("./quickrun.ts"),
  },
  {
    name: "plan",
    summary: "Write a teamfile to start from",
    local: true,
    load: () => import("./plan.ts"),
  },
  { name: "lint", summary: "Check teamfiles", local: true, load: () => import("./lint.ts") },
  {
    name: "seed",
    summary: "Start a session for each member that has none",
    load: () => import("./seed.ts"),
  },
  {
    name: "hire",
    summary: "Add a member to a teamfile",
    local: true,
    load: () => import("./hire.ts"),
  },
  {
    name: "clone",
    summary: "Copy a teamfile without its sessions",
    local: true,
    load: () => import("./clone.ts"),
  },
];

export const EDITOR_COMMANDS: readonly Entry[] = [
  {
    name: "lsp",
    summary: "Serve an editor as the language server for teamfiles",
    local: true,
    load: () => import("../lsp/command.ts"),
  },
  {
    name: "completions",
    summary: "Print a completion script for bash, zsh or fish",
    local: true,
    load: () => import("../completions/command.ts"),
  },
  { name: "internal-complete", local: true, load: () => import("../completions/complete.ts") },
];
