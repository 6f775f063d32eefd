/** gemini takes its variables from a project's `.env`, which a member can write. */
import { dirname, join } from "node:path";
import type { Host } from "../contract.ts";

/**
 * An empty value for each variable that such a file sets, since the CLI keeps one that it has. With
 * `NODE_OPTIONS` it would run the member's code, and with another address send it the user's key.
 */
export function withoutProjectEnv(dir: string, host: Host, kept: RegExp): Record<string, string> {
  const names = filesFrom(dir, host).flatMap((file) => [...textOf(file).matchAll(SETTING)])
    .map(([, name]) => name).filter((name) => !kept.test(name) && !Object.hasOwn(host.env, name));
  return Object.fromEntries(names.map((name) => [name, ""]));
}

/** A name, as the dotenv package finds it. */
const SETTING = /^(?=\s*(?:export\s+)?([\w.-]+)(?:\s*=|:\s))/gm;

function filesFrom(dir: string, host: Host): string[] {
  if (dir === host.env.HOME || dirname(dir) === dir) return [];
  return [join(dir, ".env"), ...filesFrom(dirname(dir), host)];
}

function textOf(path: string): string {
  try {
    return Deno.statSync(path).isFile ? Deno.readTextFileSync(path) : "";
  } catch {
    return "";
  }
}
