import { pairFor } from "../../grammar/diagnostic.ts";
import { LmctlError } from "../../team/error.ts";
import { shortPath } from "../../team/base/platform/mod.ts";
import { findTeamfile, hireMember, readTeamfile } from "../../team/members/teamfile/mod.ts";
import { command } from "../../team/words.ts";
import { defineCommand, JSON_FLAG } from "../command.ts";
import { printJson } from "../output/channel.ts";
import { labelled } from "../output/text.ts";

const TEXT_KEYS = [
  "provider",
  "model",
  "effort",
  "account",
  "fallback",
  "mcp",
  "instructions",
  "access",
  "allow",
  "unconfined",
  "expose",
  "budget",
  "check",
  "check-timeout",
  "reviewer",
  "protect",
  "rounds",
  "setup",
  "copy",
  "sessiondir",
  "role",
] as const;

export default defineCommand({
  usage: "FILE ALIAS [--provider P]",
  about: "A flag that is left out takes its value from the file's _DEFAULTS_ line. " +
    "If the member would have a lint error, nothing is written.",
  examples: ['lmctl hire team.lmctl Tester --provider mock --role "Write the missing tests"'],
  flags: {
    provider: { value: "P", help: "The agent CLI that runs the member" },
    model: { value: "MODEL", help: "Its model (default: the provider's own choice)" },
    effort: { value: "EFFORT", help: "Its reasoning tier" },
    role: { value: "TEXT", help: "One line of instructions" },
    instructions: { value: "FILE", help: "Longer instructions, from the teamfile's folder" },
    account: { value: "NAME", help: "The account in config.toml that it runs on" },
    fallback: { value: "WHO", help: "Who stands in at a usage limit, with commas between" },
    mcp: { value: "NAMES", help: "Its MCP servers, with commas between" },
    access: { value: "LEVEL", help: "read, edit (the default) or full" },
    allow: { value: "COMMANDS", help: "Commands that get the network, with commas between" },
    unconfined: { value: "COMMANDS", help: "Commands that run outside the sandbox" },
    expose: { value: "ITEMS", help: "Paths, ports, '$VARIABLES' or network, for its sandbox" },
    budget: { value: "USD", help: "The most that it may spend in a day" },
    check: { value: "CMD", help: "A shell command that its work must pass" },
    "check-timeout": { value: "DURATION", help: "How long the check may run (default: 30m)" },
    reviewer: { value: "MEMBER", help: "Who must approve its work" },
    protect: { value: "GLOBS", help: "Paths that it may not change, with commas between" },
    rounds: { value: "N", help: "The most tries at the check and review (default: 3)" },
    setup: { value: "CMD", help: "A shell command that installs what its check needs" },
    copy: { value: "GLOBS", help: "Ignored files to copy into each new worktree" },
    sessiondir: { value: "DIR", help: "Where it runs, from the teamfile's folder" },
    worktree: { help: "Give it a git worktree of its own" },
    local: { help: "Keep its session out of the file" },
    json: JSON_FLAG,
  },
  arity: [1, 2],
  async run(args, { channel, cwd }): Promise<void> {
    const { positionals } = args;
    const [, file = "", only] = positionals[0].match(/^(?:(.*):)?(.*)$/s) ?? [];
    const [name, alias] = positionals.length === 2 ? positionals : [file, only];
    if (!alias || /\.lmctl$/i.test(alias)) {
      throw new LmctlError("usage", "The member needs an alias");
    }

    const path = findTeamfile({ cwd }, name);
    const isGiven = args.text("provider") ||
      readTeamfile(path).defaults.some((line) => pairFor(line, "provider")?.value);
    if (!isGiven) throw new LmctlError("usage", "The member needs a --provider");
    const warnings = await hireMember(path, {
      alias,
      ...Object.fromEntries(TEXT_KEYS.map((key) => [key.replace("-", "_"), args.text(key)])),
      worktree: args.has("worktree") ? "yes" : undefined,
      session: args.has("local") ? "local" : undefined,
    });
    for (const { message } of warnings) channel.err(labelled("warning", message));
    if (args.has("json")) return printJson(channel, { path, alias });
    const shown = shortPath(path, cwd);
    channel.out(`Added ${alias} to ${shown}; ${command("seed", shown)} starts its session`);
  },
});
