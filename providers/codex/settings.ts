/** What lmctl reads of codex's own settings: its MCP servers and its login. */
import { join } from "node:path";
import { fieldsOf, readFields } from "../adapter/json_file.ts";
import type { Host, Usage } from "../contract.ts";
import { codexHome, hasCustomEndpoint } from "./store.ts";

type Env = Host["env"];

export async function ownServers(env: Env): Promise<string[]> {
  const { parse } = await import("npm:smol-toml@1.9.1");
  try {
    const settings = parse(await Deno.readTextFile(join(codexHome(env), "config.toml")));
    return Object.keys(fieldsOf(settings.mcp_servers));
  } catch {
    // codex itself reports a broken file.
    return [];
  }
}

/** codex doesn't read OPENAI_API_KEY. */
export function keyOverLogin(env: Env): string | undefined {
  return env.CODEX_API_KEY && login(env).tokens ? "CODEX_API_KEY" : undefined;
}

/** Another endpoint, or a login that is kept in the keyring, could be either. */
export function paidBy(env: Env): Usage["paidBy"] {
  if (env.CODEX_API_KEY) return "api_key";
  if (hasCustomEndpoint(env)) return undefined;
  const { tokens, OPENAI_API_KEY: key } = login(env);
  return tokens ? "subscription" : key ? "api_key" : undefined;
}

function login(env: Env): Record<string, unknown> {
  return readFields(join(codexHome(env), "auth.json"));
}
