import { type SandboxState, sandboxState } from "../programs/sandbox/mod.ts";
import type { ListedSession } from "../../providers/contract.ts";
import { displacedLogin } from "../members/access/mod.ts";
import { reasonOf } from "../error.ts";
import { findProgram } from "../base/platform/mod.ts";
import { loadProvider } from "../programs/process/mod.ts";
import { type Caller, queryProvider } from "../programs/runtime/mod.ts";
import { accountEnv } from "../base/settings/mod.ts";
import { checkStore, type StoreCheck } from "../base/store/mod.ts";

/** One provider in `diagnose --json`. */
export interface ProviderCheck {
  name: string;
  command: string | null;
  installed: boolean;
  path: string | null;
  version: string | null;
  testedVersion: string | null;
  installHint: string | null;
  problem: string | null;
  /** It may say that an exported key takes the place of a subscription. */
  warning: string | null;
}

/** Finds a provider's CLI and asks its version. It never throws: a fault is the finding. */
export async function checkProvider(caller: Caller, name: string): Promise<ProviderCheck> {
  const unknown = { command: null, path: null, version: null, testedVersion: null };
  let check: ProviderCheck = {
    name,
    installed: false,
    ...unknown,
    installHint: null,
    problem: null,
    warning: null,
  };
  try {
    const loaded = await loadProvider(name);
    const { command = null, testedVersion = null, installHint = null } = loaded.provider;
    const path = command && findProgram(command) || null;
    check = { ...check, command, path, testedVersion, installHint, installed: !command || !!path };
    if (!path) return check;
    const env = accountEnv(caller.runtime.settings, undefined);
    check.warning = await displacedLogin(loaded.provider, env) ?? null;
    const version = await queryProvider(caller, { loaded, dir: caller.cwd }, async (host) => {
      for await (const line of host.spawn({ args: ["--version"] })) {
        const [version] = line.text.match(/\d+\.\d+\.\d+(-[\w.]*\w)?/) ?? [];
        if (version && line.stream === "stdout") return version;
      }
      throw new Error(`\`${command} --version\` gave no version`);
    });
    return { ...check, version };
  } catch (thrown) {
    return { ...check, problem: reasonOf(thrown) };
  }
}

/** The store's place, format, size and integrity. */
export function checkStorage(caller: Caller): StoreCheck {
  return checkStore(caller.runtime.store);
}

/** A provider's own sessions for a folder, latest first. */
async function listSessions(
  caller: Caller,
  name: string,
  place: { dir: string; account?: string },
): Promise<ListedSession[]> {
  const { dir } = place;
  const loaded = await loadProvider(name);
  const { provider } = loaded;
  if (!provider.listSessions || (provider.command && !findProgram(provider.command))) return [];
  const sessions = await queryProvider(
    caller,
    { loaded, ...place },
    (host) => Array.fromAsync(provider.listSessions?.(dir, host) ?? []),
  );
  return sessions.sort((a, b) => (b.updatedAt ?? 0) - (a.updatedAt ?? 0));
}

/** The same for the usual login and each account. A session that several of them see is given once. */
export async function sessionsOfAllAccounts(
  caller: Caller,
  name: string,
  dir: string,
): Promise<(ListedSession & { account?: string })[]> {
  const sessions = new Map<string, ListedSession & { account?: string }>();
  for (const account of [undefined, ...caller.runtime.settings.accounts.keys()]) {
    for (const session of await listSessions(caller, name, { dir, account })) {
      if (!sessions.has(session.id)) sessions.set(session.id, { ...session, account });
    }
  }
  return [...sessions.values()];
}

/** What came of trying the sandbox. A broken one has the error that work would end with. */
export async function checkSandbox(): Promise<
  { state: SandboxState["state"]; errorKind?: string; message?: string; hint?: string }
> {
  const found = await sandboxState();
  if (found.state !== "broken") return found;
  const { kind: errorKind, message, hint } = found.error;
  return { state: found.state, errorKind, message, hint };
}
