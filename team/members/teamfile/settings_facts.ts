/** What lint must know about the accounts and MCP servers that the user has. */
import type { Facts } from "../../../grammar/facts.ts";
import type { Member } from "../../../grammar/teamfile.ts";
import { LmctlError } from "../../error.ts";
import { childEnv } from "../../base/platform/mod.ts";
import { loadProvider } from "../../programs/process/mod.ts";
import { accountEnv, readSettings, type Settings } from "../../base/settings/mod.ts";
import { memberFolder } from "./file.ts";

/** It gives nothing if the settings can't be read, as in a sandbox. Each turn checks its names. */
export async function settingsFacts(
  path: string,
  members: readonly Member[],
): Promise<Pick<Facts, "accounts" | "serversOf">> {
  const names = (each: Member): unknown => each.account ?? each.mcp[0] ?? each.fallback[0];
  const settings = members.some(names) ? await readSettings().catch(unknown) : undefined;
  if (!settings) return {};
  const servers = new Map<number, string[] | undefined>();
  for (const member of members.filter(({ mcp }) => mcp.length > 0)) {
    servers.set(member.span.start, await serversOf(path, member, settings).catch(unknown));
  }
  return {
    accounts: [...settings.accounts.keys()],
    serversOf: ({ span }) => servers.get(span.start),
  };
}

async function serversOf(path: string, member: Member, settings: Settings): Promise<string[]> {
  const { provider } = await loadProvider(member.provider);
  const account = settings.accounts.has(member.account ?? "") ? member.account : undefined;
  const env = childEnv(accountEnv(settings, account));
  const own = await provider.ownServers?.(env, memberFolder(path, member)) ?? [];
  return [...new Set([...settings.mcpServers.keys(), ...own])];
}

function unknown(thrown: unknown): undefined {
  if (!(thrown instanceof LmctlError)) throw thrown;
}
