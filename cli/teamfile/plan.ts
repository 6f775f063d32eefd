import { basename, dirname, resolve } from "node:path";
import { LmctlError } from "../../team/error.ts";
import { expandHome, shortPath } from "../../team/base/platform/mod.ts";
import {
  DEFAULT_PATTERN,
  PATTERNS,
  type PlanOptions,
  planTeam,
} from "../../team/members/teamfile/mod.ts";
import { command } from "../../team/words.ts";
import type { Arguments } from "../arguments.ts";
import { defineCommand, JSON_FLAG } from "../command.ts";
import { printJson } from "../output/channel.ts";
import { labelled } from "../output/text.ts";

export const planFlags = {
  name: { value: "NAME", help: "The teamfile's name (default: the folder's)" },
  pattern: {
    value: "PATTERN",
    help: `One of ${[...PATTERNS.keys()].join(", ")} (default: ${DEFAULT_PATTERN})`,
  },
  provider: {
    value: "P[,P…]",
    help: "Providers for the members, in turn (default: from those installed)",
  },
  force: { help: "Replace a teamfile of that name" },
  local: { help: "Keep sessions out of the file, so that it can be committed" },
};

export default defineCommand({
  usage: "[DIR]",
  about: "It prints the file's path, and creates durable-memory/index.md if that is missing.",
  examples: ["lmctl plan", "lmctl plan ~/shop --name team --pattern pair --provider mock"],
  flags: { ...planFlags, json: JSON_FLAG },
  arity: [0, 1],
  async run(args, { channel, cwd }): Promise<void> {
    const [typed = "."] = args.positionals;
    const place = resolve(cwd, expandHome(typed));
    const options = planOptionsIn(args);
    // Every other command takes the teamfile itself, and nobody wants a folder of that name.
    const plan = /[^/]\.lmctl$/i.test(typed) && options.name === undefined
      ? await planTeam(dirname(place), { ...options, name: basename(place) })
      : await planTeam(place, options);
    if (args.has("json")) return printJson(channel, plan);
    channel.out(plan.path);
    const missing = plan.members.filter((each) => !each.installed).map((each) => each.provider);
    for (const provider of new Set(missing)) {
      channel.err(labelled("warning", `the team uses ${provider}, which isn't installed`));
    }
    const next = nextSteps(shortPath(plan.path, cwd), options.pattern);
    if (channel.interactive) channel.err(labelled("hint", next));
  },
});

/** Tasks need no seed, but a team with no coder has nothing to land, and so is there to be talked to. */
function nextSteps(file: string, pattern: string = DEFAULT_PATTERN): string {
  const codes = PATTERNS.get(pattern.toLowerCase())?.seats.some(({ kind }) => kind === "coder");
  if (!codes) return `edit it, then run ${command("seed", file)}`;
  return `read it, try it with ${command("check", "--team", file)}, then give it work with ` +
    `${command("task", "add")} and ${command("task", "run")}`;
}

export function planOptionsIn(args: Arguments<keyof typeof planFlags>): PlanOptions {
  const providers = args.text("provider")?.toLowerCase().split(/[\s,]+/).filter(Boolean);
  // An unset variable in a script must not turn a trial on mock into a paid team.
  if (providers?.length === 0) throw new LmctlError("usage", "--provider names no provider");
  return {
    name: args.text("name"),
    pattern: args.text("pattern"),
    providers,
    force: args.has("force"),
    local: args.has("local"),
  };
}
