import { basename, dirname, join } from "node:path";
import { formatDefaults, formatMember } from "../../../grammar/edit.ts";
import { closest } from "../../../grammar/suggest.ts";
import type { Provider } from "../../../providers/contract.ts";
import { ifExists, LmctlError } from "../../error.ts";
import { realPath } from "../../base/platform/mod.ts";
import { settingsInUse } from "../../base/settings/mod.ts";
import { loadProvider } from "../../programs/process/mod.ts";
import { alreadyExists, createFile } from "./create.ts";
import { memoryFolder, replaceTeamfile } from "./file.ts";
import { type ProjectCommands, projectCommands } from "./plan_commands.ts";
import { DEFAULT_PATTERN, type Pattern, PATTERNS, type Seat } from "./plan_patterns.ts";
import { chooseProviders, cliProviders, isInstalled } from "./plan_providers.ts";

export interface PlanOptions {
  /** Default: the folder's name. */
  name?: string;
  pattern?: string;
  /** Given to the members in turn. Default: chosen from the installed CLIs. */
  providers?: readonly string[];
  /** Whether to replace a teamfile of that name. */
  force?: boolean;
  /** Whether to write `session=local`. */
  local?: boolean;
}

export interface Plan {
  path: string;
  members: { alias: string; provider: string; installed: boolean }[];
}

const HEADER = `# A team for lmctl: one member a line, and the first is the Lead.
# Edit this file, and check it with \`lmctl lint\`. Tasks can then run. Before a chat, and to
# confirm a later edit, run \`lmctl seed\`. The manual: \`lmctl help teamfile\`.`;

const MEMORY_INDEX = `# Team memory

What the team knows, kept here because a session can be thrown away at any time.
Give each topic a file in this folder, and list it below.
`;

/** Writes a starting teamfile in `dir`, an absolute path, and the team's memory if it has none. */
export async function planTeam(dir: string, options: PlanOptions = {}): Promise<Plan> {
  const path = plannedPath(dir, options.name);
  const pattern = patternNamed(options.pattern ?? DEFAULT_PATTERN);
  const { seats } = pattern;
  const providers = await providersFor(seats, options.providers);
  // Outside git every turn is reviewed, even a greeting, and a provider with no model approves none.
  const isTrial = providers.every(({ command }) => command === undefined) && !isInGit(dir);
  const reviewer = isTrial ? undefined : pattern.reviewer;
  const notes = pattern.notes +
    (reviewer ? `\nlmctl sends each change to ${reviewer} by itself, so you needn't.` : "");
  const codes = seats.some(({ kind }) => kind === "coder");
  const { check, setup, allow: tests }: ProjectCommands = codes
    ? projectCommands(dir)
    : { allow: [] };
  // In the sandbox any command runs, and allow= would only give an agent's code the network.
  const allow = (await settingsInUse()).sandbox ? [] : [...tests, "git add", "git commit"];
  // As defaults, these also cover a Lead that edits, and any member hired later.
  const defaults = { session: options.local ? "local" : undefined, check, setup, reviewer };
  const lines = [
    ...Object.values(defaults).some(Boolean) ? [formatDefaults(defaults)] : [],
    ...seats.map((seat, index) => memberLine(seat, providers[index], { allow, reviewer })),
  ];
  const text = `${HEADER}\n\n${lines.join("\n")}\n\n${notes}\n`;

  if (!createFile(path, text)) {
    if (!options.force) {
      throw alreadyExists(path, "use --name for another, or --force to replace it");
    }
    replaceTeamfile(path, text);
  }
  createFile(join(memoryFolder(realPath(path)), "index.md"), MEMORY_INDEX);
  const members = seats.map(({ alias }, index) => ({
    alias,
    provider: providers[index].name,
    installed: isInstalled(providers[index]),
  }));
  return { path, members };
}

/** Where `planTeam` writes. */
export function plannedPath(dir: string, name?: string): string {
  if (name !== undefined && /[/\p{Cc}]/u.test(name)) {
    throw new LmctlError("usage", `Invalid name "${name}": it must be a file's name, not a path`);
  }
  return join(dir, `${(name ?? basename(dir)).replace(/\.lmctl$/i, "")}.lmctl`);
}

function isInGit(dir: string): boolean {
  if (ifExists(() => Deno.lstatSync(join(dir, ".git")))) return true;
  return dirname(dir) !== dir && isInGit(dirname(dir));
}

function patternNamed(name: string): Pattern {
  const pattern = PATTERNS.get(name.toLowerCase());
  if (pattern) return pattern;
  const meant = closest(name, PATTERNS.keys());
  const known = [...PATTERNS.keys()].join(", ");
  throw new LmctlError("usage", `Unknown pattern "${name}": the patterns are ${known}`, {
    hint: meant && `did you mean "${meant}"?`,
  });
}

async function providersFor(
  seats: readonly Seat[],
  names: readonly string[] = [],
): Promise<Provider[]> {
  if (names.length > 0) {
    const named = await Promise.all(names.map((name) => loadProvider(name)));
    return seats.map((_, index) => named[index % named.length].provider);
  }
  const all = await cliProviders();
  const installed = all.filter(isInstalled);
  return chooseProviders(seats, installed.length > 0 ? installed : all);
}

/** Asks only for what the provider can honour, so that the line passes lint. */
function memberLine(
  seat: Seat,
  provider: Provider,
  { allow, reviewer }: { allow: string[]; reviewer?: string },
): string {
  const onlyReads = seat.kind === "reader" && provider.access?.includes("read");
  return formatMember({
    alias: seat.alias,
    provider: provider.name,
    access: onlyReads ? "read" : undefined,
    allow: seat.kind === "coder" && provider.allow && allow.length > 0
      ? allow.join(",")
      : undefined,
    // A reviewer that can't be kept from writing is given tasks too, and can't review its own.
    reviewer: seat.alias === reviewer && !onlyReads ? "Lead" : undefined,
    role: seat.role,
  });
}
