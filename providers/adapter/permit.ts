/** Decides a tool call from the member's grant, for agents that ask before they act. */
import { dirname, isAbsolute } from "node:path";
import type { Grant } from "../contract.ts";

/** The starts of the commands that the member may run below `full`. */
export function allowedPrefixes({ access, allow, teamCommands }: Grant): string[] {
  return [...teamCommands, ...access === "edit" ? allow : []];
}

/** Whether the member may run a shell command line. Each command in it must be allowed. */
export function mayRun(grant: Grant, line: string): boolean {
  if (grant.access === "full") return true;
  const prefixes = allowedPrefixes(grant);
  return plainCommands(line)?.every((command) =>
    prefixes.some((prefix) => command === prefix || command.startsWith(`${prefix} `))
  ) ?? false;
}

/** Whether the member may change a file, wherever links lead it. */
export function mayChange(grant: Grant, path: string): boolean {
  if (grant.access !== "edit") return grant.access === "full";
  // Agents differ on whether `..` is taken before or after links, and on what `~` means.
  if (path.startsWith("~") || path.split("/").includes("..")) return false;
  const real = nearestRealPath(isAbsolute(path) ? path : `${grant.dir}/${path}`);
  return real !== undefined &&
    [grant.dir, ...grant.writable].some((folder) =>
      `${real}/`.startsWith(`${Deno.realPathSync(folder).replace(/\/$/, "")}/`)
    );
}

/** Quoted text in which nothing expands, a harmless redirection, a separator, or a plain character. */
const PIECE =
  /'[^']*'|"(?:[^"\\$`]|\\[^])*"|\\.|2>&1(?=[\s;|]|$)|(&&|\|\|?|[;\n])|[^'"\\$`<>(){}&#]/gy;

/** The commands of a line, or undefined if it substitutes, redirects or is otherwise not plain. */
function plainCommands(line: string): string[] | undefined {
  const commands = [""];
  let read = 0;
  for (const [piece, separator] of line.matchAll(PIECE)) {
    read += piece.length;
    if (separator) commands.push("");
    else commands[commands.length - 1] += piece;
  }
  // To a shell, any other blank is part of the program's name.
  const found = commands.map((command) => command.replace(/^[ \t]+/, "")).filter(Boolean);
  return read === line.length && found.length > 0 ? found : undefined;
}

/** Where the part of a path that exists really is. A link to nothing could lead anywhere. */
function nearestRealPath(path: string): string | undefined {
  try {
    Deno.lstatSync(path);
  } catch (error) {
    return error instanceof Deno.errors.NotFound ? nearestRealPath(dirname(path)) : undefined;
  }
  try {
    return Deno.realPathSync(path);
  } catch {
    return undefined;
  }
}
