/** Gathers what lint must know about providers, sessions and folders. It changes nothing. */
import { dirname, resolve } from "node:path";
import type { Facts, ProviderFacts } from "../../../grammar/facts.ts";
import { ACCESS_LEVELS } from "../../../grammar/keys.ts";
import { needsCatalog } from "../../../grammar/lint_model.ts";
import type { Member } from "../../../grammar/teamfile.ts";
import { reasonOf } from "../../error.ts";
import { expandHome } from "../../base/platform/mod.ts";
import { loadProvider, providerNames } from "../../programs/process/mod.ts";
import { settingsInUse } from "../../base/settings/mod.ts";
import { providersOfSession, seenModels, Store } from "../../base/store/mod.ts";
import { realExposeItem, whyNotExposed } from "./exposed_paths.ts";
import { folderMoves, movedFolder } from "./find_move.ts";
import { findForeign, foreignError } from "./foreign.ts";
import { settingsFacts } from "./settings_facts.ts";

/** The facts about `members`, whose teamfile is, or will be, at `path`. */
export async function gatherFacts(path: string, members: readonly Member[]): Promise<Facts> {
  using store = storeIfUsable();
  const names = providerNames();
  const providers = new Map<string, ProviderFacts>();
  const broken = new Map<string, string>();
  const load = async (wanted: string[]): Promise<void> => {
    for (const name of wanted) {
      const seen = store ? seenModels(store, name) : [];
      await providerFacts(name, seen).then(
        (facts) => providers.set(name, facts),
        (thrown) => broken.set(name, reasonOf(thrown)),
      );
    }
  };

  const runners = members.flatMap((member) => [member, ...member.fallback]);
  await load(names.filter((name) => runners.some(({ provider }) => provider === name)));
  const unsure = runners.some((each) => needsCatalog(each, providers.get(each.provider)?.models));
  if (unsure) await load(names.filter((name) => !providers.has(name) && !broken.has(name)));
  const owners = new Map(
    members.map(({ sessionId: id }) => [id, store && id ? providersOfSession(store, id) : []]),
  );
  return {
    providerNames: names,
    providers,
    broken,
    catalog: unsure ? await import("../../../providers/catalog.ts") : undefined,
    ...await settingsFacts(path, members),
    providersOfSession: (id) => owners.get(id) ?? [],
    pathKind: (typed) => kindOf(dirname(path), typed),
    whyNotExposed: (item) => whyNotExposed(realExposeItem(path, item)),
    ...placeFacts(store, path, members),
  };
}

/** What a provider declares, with the contract's defaults filled in. */
async function providerFacts(name: string, seen: string[] = []): Promise<ProviderFacts> {
  const { provider } = await loadProvider(name);
  const { models } = provider;
  // A confined lmctl can't read the settings.
  const hasSandbox = await settingsInUse().then(({ sandbox }) => sandbox, () => true);
  return {
    models: models && {
      vendors: models.vendors ?? [],
      names: [...models.names ?? [], ...seen],
      anyVendor: models.anyVendor ?? false,
      customEndpoint: models.customEndpoint?.(Deno.env.toObject()) ?? false,
    },
    efforts: provider.efforts ?? [],
    access: provider.access ?? ["full"],
    delegation: provider.delegation ?? ACCESS_LEVELS,
    allow: provider.allow ?? false,
    usage: provider.usage ?? false,
    servers: provider.servers ?? false,
    confines: hasSandbox ? provider.confines ?? {} : undefined,
    caution: provider.caution,
  };
}

/** A sandboxed member can't open the store. Lint then knows of no earlier session or model. */
export function storeIfUsable(): Store | undefined {
  try {
    return Store.ifPresent();
  } catch {
    return undefined;
  }
}

function placeFacts(
  store: Store | undefined,
  path: string,
  members: readonly Member[],
): Pick<Facts, "movedTo" | "foreign"> {
  const moves = store ? folderMoves(store, path, members) : [];
  const movedTo = (typed: string): string | undefined =>
    movedFolder(resolve(dirname(path), expandHome(typed)), moves);
  const foreign = findForeign(store, path, members);
  if (!foreign) return { movedTo };
  const { message, hint } = foreignError(path, foreign, dirname(path));
  return { movedTo, foreign: { message, help: hint, lines: [...foreign.folders.keys()] } };
}

function kindOf(folder: string, typed: string): "folder" | "file" | undefined {
  try {
    return Deno.statSync(resolve(folder, expandHome(typed))).isDirectory ? "folder" : "file";
  } catch {
    // Too long, forbidden or a loop of links: to a member, that is as good as missing.
    return undefined;
  }
}
