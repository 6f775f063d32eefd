/** What the command lines of most CLIs have alike. */
import type { McpServer, ToolServer, Turn } from "../contract.ts";

/** Long enough for a teammate called by shell, yet a command that hangs does end. */
export const SHELL_TIMEOUT_MS = 3_600_000;

/** A message that won't run one of the CLI's own commands, as a leading slash would. */
export function withoutSlashCommand(text: string): string {
  return text.startsWith("/") ? ` ${text}` : text;
}

/** The changes that take these variables out of a program's environment. */
export function unset(names: readonly string[]): Record<string, undefined> {
  return Object.fromEntries(names.map((name) => [name, undefined]));
}

/** A server's tools, as claude and the CLIs that follow it name them. */
export function mcpToolNames({ name, tools }: McpServer): string[] {
  return tools.map((tool) => `mcp__${name}__${tool}`);
}

/** The member's further servers that lmctl knows how to start, each with its command line. */
export function serversToStart(
  { servers = [] }: Pick<Turn, "servers">,
): (Pick<ToolServer, "name" | "tools"> & NonNullable<ToolServer["program"]>)[] {
  return servers.flatMap(({ name, tools, program }) => program ? { name, tools, ...program } : []);
}

/** A flag for each value. Some CLIs split values at commas, and would pass over the halves. */
export function listFlag(flag: string, values: readonly string[]): string[] {
  const split = values.find((value) => value.includes(","));
  if (split) throw new Error(`its ${flag} can't take "${split}", which has a comma in it`);
  return values.map((value) => `${flag}=${value}`);
}

/** A text as one word of a shell's command line. */
export function quoted(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}
