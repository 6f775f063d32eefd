/** Decides a tool call from the member's grant, for agents that ask before they act. */
import { basename, dirname, isAbsolute, join } from "node:path";
import type { Grant } from "../contract.ts";

/** The starts of the commands that the member may run below `full`. */
export function allowedPrefixes({ access, allow, teamCommands }: Grant): string[] {
  return [...teamCommands, ...access === "edit" ? allow : []];
}

/** Whether the member may run a shell command line. Each command in it must be allowed. */
export function mayRun(grant: Grant, line: string): boolean {
  return grant.access === "full" || isCoveredBy(allowedPrefixes(grant), line);
}

/** Whether each command of a line starts with one of the prefixes, and the line does nothing else. */
export function isCoveredBy(prefixes: readonly string[], line: string): boolean {
  return plainCommands(line)?.every((command) =>
    prefixes.some((prefix) => command === prefix || command.startsWith(`${prefix} `))
  ) ?? false;
}

/** Whether the member may change a file, wherever links lead it. */
export function mayChange(grant: Grant, path: string): boolean {
  if (grant.access !== "edit") return grant.access === "full";
  const real = realPathOf(grant, path);
  if (real === undefined) return false;
  const { writable, readOnly, hidden } = grant.sandbox ??
    { writable: [grant.dir, ...grant.writable], readOnly: [], hidden: [] };
  return depthIn(writable, real) > depthIn([...readOnly, ...hidden], real);
}

/** Whether the member may read a file, wherever links lead it. */
export function mayRead(grant: Grant, path: string): boolean {
  if (!grant.sandbox) return true;
  const { readable, hidden } = grant.sandbox;
  const real = realPathOf(grant, path);
  return real !== undefined && depthIn(readable, real) > depthIn(hidden, real);
}

function realPathOf({ dir }: Grant, path: string): string | undefined {
  // Agents differ on whether `..` is taken before or after links, and on what `~` means.
  if (path.startsWith("~") || path.split("/").includes("..")) return undefined;
  return resolveLinks(isAbsolute(path) ? path : `${dir}/${path}`);
}

/** The length of the deepest of these paths that holds a real path, or -1 if none does. */
function depthIn(paths: readonly string[], real: string): number {
  const depths = paths.map((path) => `${resolveLinks(path) ?? path}/`.replace(/\/+$/, "/"))
    .filter((folder) => withCaseOfDisk(`${real}/`).startsWith(withCaseOfDisk(folder)))
    .map(({ length }) => length);
  return Math.max(-1, ...depths);
}

/** On macOS `.Claude` and `.claude` are one folder. */
function withCaseOfDisk(path: string): string {
  return Deno.build.os === "darwin" ? path.toLowerCase() : path;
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

/** Where a path really is, or would be. A link to nothing could lead anywhere. */
function resolveLinks(path: string): string | undefined {
  try {
    Deno.lstatSync(path);
  } catch (error) {
    const folder = error instanceof Deno.errors.NotFound && resolveLinks(dirname(path));
    return folder ? join(folder, basename(path)) : undefined;
  }
  try {
    return Deno.realPathSync(path);
  } catch {
    return undefined;
  }
}
