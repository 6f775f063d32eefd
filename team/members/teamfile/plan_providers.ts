/** Which provider `plan` gives each member. */
import type { Provider } from "../../../providers/contract.ts";
import { LmctlError } from "../../error.ts";
import { findProgram } from "../../base/platform/mod.ts";
import { loadProvider, providerNames } from "../../programs/process/mod.ts";
import type { Seat } from "./plan_patterns.ts";

/** The providers that run a CLI, the best supported first. */
export async function cliProviders(): Promise<Provider[]> {
  // A broken plugin mustn't stop a plan that doesn't name it.
  const loaded = await Promise.allSettled(providerNames().map(loadProvider));
  return loaded.flatMap((each) => each.status === "fulfilled" ? each.value.provider : [])
    .filter((provider) => provider.command !== undefined);
}

export function isInstalled({ command }: Provider): boolean {
  return command === undefined || findProgram(command) !== undefined;
}

/** With no provider CLI on this machine, throws how to get one or to do without. */
export async function assertProviderInstalled(): Promise<void> {
  const providers = await cliProviders();
  if (providers.some(isInstalled)) return;
  const ways = providers.flatMap((each) => each.installHint ?? []).slice(0, 2);
  throw new LmctlError("not_installed", "No provider CLI is installed", {
    hint: `install one with ${ways.map((way) => `\`${way}\``).join(" or ")}, ` +
      "or try lmctl with no model behind it by adding --provider mock",
  });
}

/**
 * A provider for each seat. Each differs in vendor from the one before where it can: a reviewer
 * that shares the coder's model shares its blind spots.
 */
export function chooseProviders(seats: readonly Seat[], available: Provider[]): Provider[] {
  const chosen: Provider[] = [];
  for (const seat of seats) {
    const previous = chosen.at(-1);
    const suits = (each: Provider): boolean => previous ? differs(each, previous) : canLead(each);
    const merit = (provider: Provider): number =>
      (provider.caution ? 0 : 8) +
      (suits(provider) ? 4 : 0) +
      (provider.access?.includes(seat.kind === "reader" ? "read" : "edit") ? 2 : 0) +
      (seat.kind === "coder" && provider.allow ? 1 : 0);
    chosen.push(available.reduce((best, each) => merit(each) > merit(best) ? each : best));
  }
  return chosen;
}

function canLead(provider: Provider): boolean {
  return provider.delegation?.includes("edit") ?? true;
}

function differs(one: Provider, other: Provider): boolean {
  const vendor = (provider: Provider): string => provider.models?.vendors?.[0] ?? provider.name;
  return vendor(one) !== vendor(other);
}
