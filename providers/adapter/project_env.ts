/** gemini and qwen take variables from a project's `.env`, which a member can write. */
import { dirname, join } from "node:path";
import type { Host } from "../contract.ts";
import { textOfFile } from "./native_store.ts";

/** The variables that such a file would add, since the CLIs keep those that they were given. */
export function projectEnvNames(dir: string, host: Host): string[] {
  return filesFrom(dir, host).flatMap((file) => [...textOfFile(file).matchAll(SETTING)])
    .map(([, name]) => name).filter((name) => !host.env[name]);
}

/** A name, as the dotenv package finds it. */
const SETTING = /^(?=\s*(?:export\s+)?([\w.-]+)(?:\s*=|:\s))/gm;

function filesFrom(dir: string, host: Host): string[] {
  if (dir === host.env.HOME || dirname(dir) === dir) return [];
  return [join(dir, ".env"), ...filesFrom(dirname(dir), host)];
}
