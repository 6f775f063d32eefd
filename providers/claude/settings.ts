/** What lmctl reads of claude's own settings: its MCP servers, its hooks and its login. */
import { dirname, join } from "node:path";
import { fieldsOf, readFields } from "../adapter/json_file.ts";
import type { Host } from "../contract.ts";

type Env = Host["env"];

const MANAGED = Deno.build.os === "darwin"
  ? "/Library/Application Support/ClaudeCode"
  : "/etc/claude-code";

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
  try {
    const path = join(MANAGED, "managed-mcp.json");
    return Deno.statSync(path).isFile ? path : undefined;
  } catch {
    return undefined;
  }
}

/** Whether claude would run none of lmctl's hooks, and whether it would keep lmctl's shell prefix. */
export function hookLimits(env: Env, dir: string): { hooksOff: boolean; keepsPrefix: boolean } {
  const managed = readFields(join(MANAGED, "managed-settings.json"));
  const others = [
    join(configFolder(env), "settings.json"),
    ...["settings.json", "settings.local.json"].map((name) => join(dir, ".claude", name)),
  ].map((path) => readFields(path));
  const hooksOff = managed.allowManagedHooksOnly || env.CLAUDE_CODE_SIMPLE ||
    [managed, ...others].some((settings) => settings.disableAllHooks);
  const keepsPrefix = fieldsOf(managed.env).CLAUDE_CODE_SHELL_PREFIX === undefined;
  return { hooksOff: Boolean(hooksOff), keepsPrefix };
}

/** Without a terminal, claude takes an exported key over the login, and doesn't ask or say so. */
export function keyOverLogin(env: Env): string | undefined {
  const key = ["ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY"].find((name) => env[name]);
  // Whoever names another endpoint means its key.
  if (!key || env.ANTHROPIC_BASE_URL) return undefined;
  const hasLogin = env.CLAUDE_CODE_OAUTH_TOKEN ||
    readFields(join(configFolder(env), ".credentials.json")).claudeAiOauth ||
    // On macOS the login itself is in the keychain.
    userState(env).oauthAccount;
  return hasLogin ? key : undefined;
}

function configFolder(env: Env): string {
  return env.CLAUDE_CONFIG_DIR || join(env.HOME ?? "", ".claude");
}

function userState(env: Env): Record<string, unknown> {
  return readFields(join(env.CLAUDE_CONFIG_DIR || env.HOME || "", ".claude.json"));
}
