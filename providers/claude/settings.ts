/** What lmctl reads of claude's own settings: its MCP servers and its login. */
import { dirname, join } from "node:path";
import { fieldsOf, readFields } from "../adapter/json_file.ts";
import type { Host } from "../contract.ts";

type Env = Host["env"];

/** The definitions of the user's MCP servers for a folder, by name. */
export function ownServerSettings(env: Env, dir: string): Record<string, unknown> {
  const state = userState(env);
  const projects = fieldsOf(state.projects);
  let project = dir;
  while (!projects[project] && dirname(project) !== project) project = dirname(project);
  return { ...fieldsOf(state.mcpServers), ...fieldsOf(fieldsOf(projects[project]).mcpServers) };
}

/** The file by which an organization allows no MCP servers but its own, if this machine has one. */
export function managedServersFile(): string | undefined {
  const folder = Deno.build.os === "darwin"
    ? "/Library/Application Support/ClaudeCode"
    : "/etc/claude-code";
  try {
    const path = join(folder, "managed-mcp.json");
    return Deno.statSync(path).isFile ? path : undefined;
  } catch {
    return undefined;
  }
}

/** Without a terminal, claude takes an exported key over the login, and doesn't ask or say so. */
export function keyOverLogin(env: Env): string | undefined {
  const key = ["ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY"].find((name) => env[name]);
  // Whoever names another endpoint means its key.
  if (!key || env.ANTHROPIC_BASE_URL) return undefined;
  const folder = env.CLAUDE_CONFIG_DIR || join(env.HOME ?? "", ".claude");
  const hasLogin = env.CLAUDE_CODE_OAUTH_TOKEN ||
    readFields(join(folder, ".credentials.json")).claudeAiOauth ||
    // On macOS the login itself is in the keychain.
    userState(env).oauthAccount;
  return hasLogin ? key : undefined;
}

function userState(env: Env): Record<string, unknown> {
  return readFields(join(env.CLAUDE_CONFIG_DIR || env.HOME || "", ".claude.json"));
}
