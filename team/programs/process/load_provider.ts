import { closest } from "../../../grammar/suggest.ts";
import type { Provider } from "../../../providers/contract.ts";
import { BUILT_IN } from "../../../providers/load.ts";
import { LmctlError, reasonOf } from "../../error.ts";
import { pluginNames } from "../../base/settings/mod.ts";

/** A provider, ready to use. */
export interface LoadedProvider {
  provider: Provider;
  /** The start of the command line that runs its `command`. Empty if it runs in process. */
  program: readonly string[];
}

/** A provider's code threw, or broke its contract. Its message goes on from the provider's name. */
export class ProviderFault extends LmctlError {
  constructor(message: string) {
    super("provider_error", message);
  }
}

/** What a provider's code threw is its failure, whatever the class, and no bug of lmctl's. */
export function asProviderFault(thrown: unknown): LmctlError {
  return thrown instanceof LmctlError ? thrown : new ProviderFault(reasonOf(thrown));
}

/** Runs a provider's code, and blames the provider for what that throws. */
export async function inProvider<T>(work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (thrown) {
    throw asProviderFault(thrown);
  }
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
