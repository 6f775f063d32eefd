/** Maps `access=` and `allow=` to codex's sandbox. */
import { dirname, join, resolve } from "node:path";
import { ask } from "../adapter/ask.ts";
import { textOfFile } from "../adapter/native_store.ts";
import type { Host, Turn } from "../contract.ts";
import { profileSettings } from "./profile.ts";
import { pathWithRealBwrap, refuseOldCodex } from "./programs.ts";
import { toml } from "./toml.ts";

export interface Sandbox {
  /** With none, `flags` hold a permission profile. */
  mode?: "read-only" | "workspace-write" | "danger-full-access";
  /** The folders that can be changed, besides the member's own. Any folder can be read. */
  dirs: string[];
  /** `-c` flags. */
  flags: string[];
  /** The user's own MCP servers to switch off. They run outside the sandbox. */
  barredServers: string[];
  /** Changes to codex's own environment. */
  env?: Record<string, string>;
}

/** codex can't give one command more than the others, so lmctl's `run` tool does that. */
export async function sandboxFor(turn: Omit<Turn, "text">, host: Host): Promise<Sandbox> {
  const own = await ownSandbox(turn, host);
  if (!turn.sandbox) return own;
  await refuseOldCodex(host);
  const PATH = pathWithRealBwrap(turn, host);
  const sandbox = { ...turn.sandbox, env: { ...turn.sandbox.env, PATH } };
  const settings = Object.entries(await profileSettings(turn, sandbox, host));
  const flags = settings.flatMap(([key, value]) => ["-c", `${key}=${toml(value)}`]);
  return {
    dirs: [],
    flags: turn.access === "read" ? [...own.flags, ...flags] : flags,
    barredServers: own.barredServers,
    env: { PATH },
  };
}

/**
 * With lmctl's sandbox off, any command may run at `edit`, inside codex's. So `allow=` opens what its
 * commands need, and it is open to the other commands too.
 */
async function ownSandbox(turn: Omit<Turn, "text">, host: Host): Promise<Sandbox> {
  if (turn.access === "full") {
    return { mode: "danger-full-access", dirs: [], flags: [], barredServers: [] };
  }
  if (turn.access === "read") {
    return {
      mode: "read-only",
      dirs: [],
      flags: NO_ADD_ONS,
      barredServers: await mcpServers(host),
    };
  }
  const writesGit = turn.allow.some((prefix) => GIT.test(prefix) && !READING_GIT.test(prefix));
  const usesNetwork = turn.allow.some((prefix) => !GIT.test(prefix) || REMOTE_GIT.test(prefix));
  const git = writesGit ? gitDirs(turn.dir) : [];
  const dirs = new Set([...turn.writable, ...git]);
  // Without it, even a test that listens on 127.0.0.1 fails.
  const flags = usesNetwork ? ["-c", "sandbox_workspace_write.network_access=true"] : [];
  return { mode: "workspace-write", dirs: [...dirs], flags, barredServers: [] };
}

const GIT = /^git( |$)/;
const READING_GIT = /^git (status|diff|log|show|blame|grep)( |$)/;
const REMOTE_GIT = /^git($| (push|pull|fetch|clone|ls-remote|remote|submodule|lfs)( |$))/;

/** Plugins and apps bring tools that the sandbox doesn't cover. */
const NO_ADD_ONS = ["-c", "features.plugins=false", "-c", "features.apps=false"];

/** Only codex knows which of its layers of settings apply in this folder. */
async function mcpServers(host: Host): Promise<string[]> {
  const { code, stdout, stderr } = await ask(host, {
    args: ["mcp", "list", "--json", ...NO_ADD_ONS],
  });
  // A wrapper may print lines of its own first. No list must never pass for an empty one.
  const servers = host.parseJson(stdout.slice(stdout.search(/^\[(\]?$|\{)/m)));
  if (code !== 0 || !Array.isArray(servers.value)) {
    throw new Error(`Cannot list codex's MCP servers to enforce read: ${stderr || stdout}`);
  }
  return servers.list().flatMap((server) => server.string("name") ?? []);
}

/** The folders that git writes to. The sandbox keeps each read-only unless it is named exactly. */
function gitDirs(dir: string): string[] {
  const dotGit = join(dir, ".git");
  try {
    if (Deno.statSync(dotGit).isDirectory) return [dotGit];
  } catch {
    return dirname(dir) === dir ? [] : gitDirs(dirname(dir));
  }
  // A linked worktree or a submodule. Only the first has a `commondir`.
  const own = resolve(dir, readLine(dotGit).replace(/^gitdir: /, ""));
  const common = resolve(own, readLine(join(own, "commondir")));
  // The member can rewrite these pointers, and must not open any folder that it likes by that.
  return [own, common].filter((path) => readLine(join(path, "HEAD")) !== "");
}

function readLine(path: string): string {
  return textOfFile(path).trim();
}
