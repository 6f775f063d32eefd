import { join } from "node:path";
import type { Host } from "../../../providers/contract.ts";
import { unlessAborted } from "../../time.ts";
import { inProvider, type LoadedProvider, ProviderHost } from "../process/mod.ts";
import { accountEnv } from "../../base/settings/mod.ts";
import type { Runtime } from "./runtime.ts";

const QUERY_MS = 30_000;

/** Lends a provider a host outside any turn, to read its own store or ask its version. */
export async function queryProvider<T>(
  caller: { runtime: Runtime; signal?: AbortSignal },
  place: { loaded: LoadedProvider; dir: string; account?: string },
  query: (host: Host) => Promise<T>,
): Promise<T> {
  const mark = crypto.randomUUID();
  const signal = AbortSignal.any([caller.signal ?? [], AbortSignal.timeout(QUERY_MS)].flat());
  const scratch = join(caller.runtime.liveness.folder, mark);
  const env = accountEnv(caller.runtime.settings, place.account);
  const host = new ProviderHost(place.loaded, { dir: place.dir, mark, scratch, signal, env });
  try {
    return await inProvider(() => unlessAborted(query(host), signal));
  } finally {
    await host.close(signal.aborted);
  }
}
