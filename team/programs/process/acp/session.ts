/** Opens an agent's session and sets it up for a turn. */
import { failure } from "../../../../providers/adapter/failure.ts";
import { serversToStart } from "../../../../providers/adapter/invocation.ts";
import type { AcpAgent, Host, Json, LiveSettings } from "../../../../providers/contract.ts";
import { INVALID_PARAMS, type Request, RESOURCE_NOT_FOUND, TurnFailed } from "./connection.ts";

/** What an agent is started with. */
export interface AcpSetup {
  host: Host;
  settings: LiveSettings;
  agent: AcpAgent;
}

export interface OpenSession {
  id: string;
  /** The agent's answer, with the settings that it offers. */
  offer: Json;
  tookSystemPrompt: boolean;
}

const PROTOCOL_VERSION = 1;
const UNKNOWN_SESSION = /(unknown|no such|invalid) session|session\b.* not found/i;

/** Gives what the agent says of itself. */
export function initialize(request: Request, servesFiles: boolean): Promise<Json> {
  // An agent offers its boolean options only to a client that says that it takes them.
  const clientCapabilities = {
    session: { configOptions: { boolean: {} } },
    ...servesFiles && { fs: { readTextFile: true, writeTextFile: true } },
  };
  return request("initialize", { protocolVersion: PROTOCOL_VERSION, clientCapabilities });
}

/** Starts or resumes the session. `hello` is the agent's answer to `initialize`. */
export async function openSession(
  request: Request,
  hello: Json,
  { settings, agent, host }: AcpSetup,
): Promise<OpenSession> {
  const version = hello.number("protocolVersion");
  if (version !== PROTOCOL_VERSION) {
    throw new Error(`it speaks version ${version} of the Agent Client Protocol, and lmctl only 1`);
  }
  const can = (what: string): boolean =>
    Boolean(hello.at(`agentCapabilities.sessionCapabilities.${what}`).value);
  if (!can("resume") && !hello.boolean("agentCapabilities.loadSession")) {
    throw new Error("it can neither resume nor load a session, so it would forget every turn");
  }

  const mcpServers = [settings.mcp, ...serversToStart(settings)].map((server) => {
    const env = server.envNames.map((name) => ({ name, value: host.env[name] ?? "" }));
    return { name: server.name, command: server.command, args: server.args, env };
  });
  const sendsRole = can("systemPrompt") && settings.systemPrompt !== "";
  const content = [{ type: "text", text: settings.systemPrompt }];
  const params = agent.configured ? { cwd: settings.dir, mcpServers: [] } : {
    cwd: settings.dir,
    mcpServers,
    additionalDirectories: can("additionalDirectories") ? settings.writable : undefined,
    systemPrompt: sendsRole ? { mode: "append", content } : undefined,
  };
  const sessionId = settings.session?.id;
  const method = !sessionId ? "session/new" : can("resume") ? "session/resume" : "session/load";
  const offer = await request(method, { ...params, sessionId }, (code, text) => {
    const unknown = code === RESOURCE_NOT_FOUND || UNKNOWN_SESSION.test(text);
    return sessionId && unknown ? "session_not_found" : undefined;
  });
  const id = offer.string("sessionId") ?? sessionId;
  if (!id) throw new Error("it gave no session id");
  return { id, offer, tookSystemPrompt: agent.configured || sendsRole };
}

/** Applies the model, effort, options and commands. Gives the model that is then in use. */
export async function configure(
  request: Request,
  { id: sessionId, offer }: OpenSession,
  { settings: { model, effort }, agent }: AcpSetup,
): Promise<string | undefined> {
  let offered = offer.list("configOptions");
  // The model comes first, since the other settings may depend on it.
  const wanted = { ...agent.configured ? {} : { model, thought_level: effort }, ...agent.options };
  for (const [name, value] of Object.entries(wanted)) {
    if (value === undefined) continue;
    const option = findOption(offered, name);
    const kind = name === "model" ? "model_unavailable" : "provider_error";
    // Set even where it seems to be in place: an agent may show its default, not the session's.
    if (option) {
      const typed = option.string("type") === "boolean"
        ? { type: "boolean", value: value === "true" }
        : { value };
      const params = { sessionId, configId: option.string("id"), ...typed };
      const set = await request(
        "session/set_config_option",
        params,
        (code, text) => code === INVALID_PARAMS || text.includes(value) ? kind : undefined,
      );
      offered = set.list("configOptions");
      const now = findOption(offered, name)?.at("currentValue").value;
      if (now === undefined || String(now) === value) continue;
      throw new TurnFailed(failure(`it kept ${name} at "${now}", not "${value}"`, { kind }));
    } else if (name === "mode" && offer.at("modes").value) {
      await request("session/set_mode", { sessionId, modeId: value });
    } else {
      const what = name === "thought_level" ? "effort" : name;
      throw new TurnFailed(failure(`it has no ${what} setting to take "${value}"`, { kind }));
    }
  }
  for (const text of agent.commands ?? []) {
    await request("session/prompt", { sessionId, prompt: [{ type: "text", text }] });
  }
  return modelAmong(offered);
}

/** The model that a list of session settings has selected. */
export function modelAmong(options: Json[]): string | undefined {
  return findOption(options, "model")?.string("currentValue");
}

function findOption(options: Json[], name: string): Json | undefined {
  return options.find((option) => option.string("id") === name) ??
    options.find((option) => option.string("category") === name);
}
