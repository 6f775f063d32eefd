/** The MCP servers that a claude is started with. */
import { fieldsOf } from "../adapter/json_file.ts";
import type { Host, Invocation, Json, ToolServer, Turn } from "../contract.ts";
import { managedServersFile, ownServerSettings } from "./settings.ts";

type Member = Omit<Turn, "text">;

/**
 * The user's allow rules apply in every mode and could let a reader write, so a reader gets no
 * servers but those named here.
 */
export function serverInvocation(turn: Member, host: Host): Invocation {
  const isReader = turn.access === "read";
  // claude refuses to start with either of the flags below.
  if (managedServersFile()) return { args: isReader ? ["--disallowedTools=mcp__*"] : [] };
  const { name, command, args, timeoutMs } = turn.mcp;
  // A server inherits claude's environment. Without `alwaysLoad` its tools hide behind a search.
  const mcpServers: Record<string, unknown> = {
    [name]: { command, args, alwaysLoad: true, timeout: timeoutMs },
  };
  const env: Record<string, string> = {};
  for (const { name, program } of turn.servers ?? []) {
    if (program) {
      mcpServers[name] = { command: program.command, args: program.args, alwaysLoad: true };
    } else if (isReader) {
      const own = ownServerSettings(host.env, turn.dir)[name];
      if (own) mcpServers[name] = { ...withSecretsIn(env, fieldsOf(own)), alwaysLoad: true };
    }
  }
  const strict = isReader ? ["--strict-mcp-config"] : [];
  return { args: ["--mcp-config", JSON.stringify({ mcpServers }), ...strict], env };
}

/** The permission rules that approve a server's tools. */
export function serverRules({ name, tools }: ToolServer): string[] {
  const prefix = `mcp__${name.replace(/[^\w-]/g, "_")}`;
  return tools?.map((tool) => `${prefix}__${tool}`) ?? [prefix];
}

/** What to tell the person of the member's servers that an `init` line shows to be missing. */
export function serverWarnings(init: Json, turn: Member): string[] {
  if (!Array.isArray(init.at("mcp_servers").value)) return [];
  const servers = init.list("mcp_servers");
  const managed = managedServersFile();
  return [turn.mcp, ...turn.servers ?? []].flatMap(({ name }) => {
    const status = servers.find((server) => server.string("name") === name)?.string("status");
    if (status === "connected" || status === "pending" || !status && !managed) return [];
    const why = !status
      ? `${managed} allows no servers but your organization's`
      : status === "disabled"
      ? "it is disabled for this folder; enable it with /mcp in claude"
      : `its status is "${status}"`;
    const effect = name !== turn.mcp.name
      ? "The member lacks its tools"
      : turn.access === "read"
      ? "At access=read the member has no shell, so it can't call teammates"
      : "The member calls its teammates by shell";
    return [`claude runs without the MCP server ${name}: ${why}. ${effect}.`];
  });
}

/** A server's definition with its values moved to variables, which claude fills in again. */
function withSecretsIn(env: Record<string, string>, server: Record<string, unknown>): object {
  const hide = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(hide);
    if (typeof value === "object" && value !== null) {
      return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, hide(item)]));
    }
    if (typeof value !== "string") return value;
    // claude fills in only once, so the user's own references must stay in place.
    return value.replace(/(\$\{[^}]*\})|(?:(?!\$\{[^}]*\})[^])+/g, (text, reference) => {
      if (reference) return text;
      const name = `LMCTL_SERVER_VALUE_${Object.keys(env).length}`;
      env[name] = text;
      return `\${${name}}`;
    });
  };
  const filled = ["args", "env", "url", "headers"].map((key) => [key, hide(server[key])]);
  return { ...server, ...Object.fromEntries(filled) };
}
