import { closest } from "../../../grammar/suggest.ts";
import type { Provider } from "../../../providers/contract.ts";
import { BUILT_IN } from "../../../providers/load.ts";
import { LmctlError } from "../../error.ts";
import { pluginNames } from "../../base/settings/mod.ts";

/** A provider, ready to use. */
export interface LoadedProvider {
  provider: Provider;
  /** The start of the command line that runs its `command`. Empty if it runs in process. */
  program: readonly string[];
}

/** Every `provider=` value that this user can use. */
export function providerNames(): string[] {
  return [...new Set([...BUILT_IN.keys(), ...pluginNames()])];
}

/** Loads a provider by name. An unknown or broken one is an error that names it. */
export async function loadProvider(name: string): Promise<LoadedProvider> {
  const load = BUILT_IN.get(name);
  if (load) {
    const provider = (await load()).default;
    return { provider, program: provider.command ? [provider.command] : [] };
  }
  // A name is only ever looked up among those that the user added. It never becomes a path.
  if (pluginNames().includes(name)) return (await import("../plugins/mod.ts")).loadPlugin(name);
  const meant = closest(name, providerNames());
  throw new LmctlError("invalid", `Invalid provider "${name}"`, {
    hint: meant ? `did you mean "${meant}"?` : `use one of ${providerNames().join(", ")}`,
  });
}
