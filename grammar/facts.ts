/** What lint must be told about the world outside the teamfile. */
import type { Member } from "./teamfile.ts";

type Access = NonNullable<Member["access"]>;

export interface Facts {
  /** Every `provider=` value there is. */
  providerNames: readonly string[];
  /** The providers that were loaded: those in use, and all of them if there is a catalog. */
  providers: ReadonlyMap<string, ProviderFacts>;
  /** Why each of the others failed to load. */
  broken: ReadonlyMap<string, string>;
  /** Needed only for a model that its provider doesn't list by name. */
  catalog?: Catalog;
  /** The providers under which a session is known to have run. */
  providersOfSession(sessionId: string): readonly string[];
  /** The accounts in the user's settings. Absent if those aren't known. */
  accounts?: readonly string[];
  /** The MCP servers that a member can name, if they are known. */
  serversOf?(member: Member): readonly string[] | undefined;
  /** What is at a path, which is given as the teamfile has it. */
  pathKind(path: string): "folder" | "file" | undefined;
  /** Why a path in `expose=`, as the teamfile has it, would undo the sandbox. */
  whyNotExposed?(item: string): string | undefined;
  /** Where a missing path is now, if it moved along with the teamfile. */
  movedTo?(path: string): string | undefined;
  /** If the file was seeded in another checkout: what to say, and the lines that lead there. */
  foreign?: { message: string; help?: string; lines: readonly Member[] };
}

export interface ProviderFacts {
  /** Absent if it takes any model name. */
  models?: ModelFacts;
  efforts: readonly string[] | "any";
  /** The levels that it can enforce. */
  access: readonly Access[];
  /** The levels at which a member can call teammates. */
  delegation: readonly Access[];
  allow: boolean;
  usage: boolean;
  /** Whether it takes `mcp=`. */
  servers?: boolean;
  /** What it holds to the sandbox. Absent if that is turned off. */
  confines?: { shell?: boolean | "withheld"; files?: boolean | "reads" };
  caution?: string;
}

export interface ModelFacts {
  vendors: readonly string[];
  /** Its aliases, the models that the catalog lacks, and those that it was seen to run. */
  names: readonly string[];
  anyVendor: boolean;
  customEndpoint: boolean;
}

export interface Catalog {
  /** The ids of a vendor's models. */
  modelsOf(vendor: string): string[];
  /** Whether a vendor has the model, under any of its spellings. */
  vendorHas(vendor: string, model: string): boolean;
  /** Whether any vendor has it. It may be spelled `vendor/model`. */
  isKnownModel(model: string): boolean;
}
