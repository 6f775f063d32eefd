/** Runs kimi over the Agent Client Protocol: `kimi -p` has no permissions, MCP flag or stdin. */
import { relative } from "node:path";
import { wrongFolder } from "../adapter/session_folder.ts";
import { sessionWithLog, withLog } from "../adapter/session_log.ts";
import type {
  AcpAgent,
  Host,
  Invocation,
  LiveSession,
  LiveSettings,
  ProviderEvent,
  ResumedTurn,
  Session,
  Turn,
} from "../contract.ts";
import { ENV_MODEL, folderOf, kimiHome } from "./store.ts";
import { TurnLog } from "./turn_log.ts";

/** What it needs of its own folder, which also has its login, its settings and all its sessions. */
const OWN_FILES = {
  read: /^(AGENTS\.md$|skills\/|sessions\/.*\/(plans|tool-results)\/[^/]+$)/,
  change: /^sessions\/.*\/plans\/[\w-]+\.md$/,
};

export async function* runKimi(
  turn: Turn,
  host: Host,
  session?: Session,
): AsyncGenerator<ProviderEvent> {
  const refusal = session && wrongFolder(session, await folderOf(session.id, host));
  if (refusal) return yield refusal;
  const events = host.acp({ ...turn, model: aliasFor(turn.model, host) }, agentFor(turn, host));
  yield* withLog(events, (id) => new TurnLog(id, host));
}

/** A session of another folder is left to `runKimi`, which tells why it can't be resumed. */
export async function openKimi(
  settings: LiveSettings,
  host: Host,
): Promise<LiveSession | undefined> {
  const { session, model } = settings;
  if (session && wrongFolder(session, await folderOf(session.id, host))) return undefined;
  const live = await host.acpSession(
    { ...settings, model: aliasFor(model, host) },
    agentFor(settings, host),
  );
  return live && sessionWithLog(live, (id) => new TurnLog(id, host));
}

/** Its interface takes no MCP server for one run, so there teammates are called by shell. */
export function interactive(turn: Omit<ResumedTurn, "text">, host: Host): Invocation {
  const model = aliasFor(turn.model, host);
  return {
    args: [
      `--session=${turn.session.id}`,
      ...model ? [`--model=${model}`] : [],
      ...turn.access === "full" ? ["--auto"] : [],
    ],
  };
}

function aliasFor(model: string | undefined, { env }: Host): string | undefined {
  return model && model === env.KIMI_MODEL_NAME ? ENV_MODEL : model;
}

function agentFor({ mcp, access }: Omit<Turn, "text">, host: Host): AcpAgent {
  return {
    args: ["acp"],
    env: { KIMI_MCP_TOOL_TIMEOUT_MS: String(mcp.timeoutMs), KIMI_SESSION_ID: undefined },
    options: { mode: access === "full" ? "auto" : "default" },
    isOwnFile: (path, verb) => OWN_FILES[verb].test(relative(kimiHome(host), path)),
  };
}
