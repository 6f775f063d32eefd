/** What a grant's `account=` and `mcp=` stand for in the user's settings. */
import { splitMcpEntry } from "../../../grammar/account_values.ts";
import type { Provider, ToolServer } from "../../../providers/contract.ts";
import { LmctlError } from "../../error.ts";
import { childEnv, expandHome, homePath } from "../../base/platform/mod.ts";
import type { Grant } from "../../base/policy/mod.ts";
import {
  accountEnv,
  type EnvChanges,
  type Settings,
  variablesOf,
} from "../../base/settings/mod.ts";
import { inProvider } from "../../programs/process/mod.ts";

export interface ProviderSetup {
  /** Changes to the provider's environment. No value in it may be stored or shown. */
  env: EnvChanges;
  servers: ToolServer[];
}

/** The environment and the MCP servers that a provider runs with under a grant. */
export async function providerSetup(
  settings: Settings,
  provider: Provider,
  grant: Grant,
): Promise<ProviderSetup> {
  const env = accountEnv(settings, grant.account);
  const entries = Map.groupBy(grant.mcp?.map(splitMcpEntry) ?? [], ({ server }) => server);
  if (entries.size > 0 && !provider.servers) {
    throw new LmctlError("invalid", `${provider.name} can't be given MCP servers`, {
      hint: "drop mcp= from the member's line, or give it another provider",
    });
  }
  const servers: ToolServer[] = [];
  for (const [name, named] of entries) {
    const single = named.flatMap(({ tool }) => tool ?? []);
    const tools = single.length === named.length ? single : undefined;
    const server = settings.mcpServers.get(name);
    if (!server) {
      const own = await inProvider(() => provider.ownServers?.(childEnv(env), grant.dir)) ?? [];
      if (!own.includes(name)) throw unknownServer(name, [...settings.mcpServers.keys(), ...own]);
      servers.push({ name, tools });
      continue;
    }
    const variables = variablesOf(`mcp.${name}`, server);
    addVariables(env, variables, name);
    const [command, ...args] = [server.command, ...server.args].map(expandHome);
    servers.push({ name, tools, program: { command, args, envNames: Object.keys(variables) } });
  }
  return { env, servers };
}

/** A warning, if an exported key takes the place of the user's subscription login. */
export async function displacedLogin(
  provider: Provider,
  env: EnvChanges = {},
): Promise<string | undefined> {
  const variable = await inProvider(() => provider.keyOverLogin?.(childEnv(env)));
  // An account that sets the key means it.
  if (variable === undefined || env[variable] !== undefined) return undefined;
  return `${variable} is set, so ${provider.name} bills that key and not your subscription; ` +
    `to use the subscription, unset it, or name an account with unset = ["${variable}"]`;
}

/** A server gets its variables through the provider's own environment, where a name has one value. */
function addVariables(env: EnvChanges, variables: EnvChanges, server: string): void {
  for (const [name, value] of Object.entries(variables)) {
    if ((env[name] ?? value) !== value) {
      const why = `[mcp.${server}] sets ${name}, which the member's account or another server sets`;
      throw new LmctlError("invalid", why, { hint: "give them to different members" });
    }
    env[name] = value;
  }
}

function unknownServer(name: string, known: string[]): LmctlError {
  return new LmctlError("invalid", `There is no [mcp.${name}] in ${homePath("config.toml")}`, {
    hint: known.length > 0 ? `the servers are ${known.join(", ")}` : "add it, or drop it from mcp=",
  });
}
