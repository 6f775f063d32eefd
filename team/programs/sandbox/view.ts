/** Turns a policy into what the command sees of the files, for any way of enforcing that. */
import { dirname, resolve } from "node:path";
import { homePath } from "../../base/platform/mod.ts";
import { networkFiles, registryFiles } from "./installs.ts";
import { follow, isIn, isInAny, type Link, look, placeOf, userHome } from "./paths.ts";
import { hasNetwork, type Policy } from "./policy.ts";
import { SYSTEM, systemSecrets } from "./system.ts";
import { findToolchains, type Toolchains } from "./toolchains.ts";

/** `held` is for a read-only path that doesn't exist. */
export type Access = "read" | "write" | "hidden" | "held";

export interface View {
  /** Real paths, each folder before what is in it. The last that holds a file decides. */
  rules: { path: string; access: Access }[];
  /** The links on the way to those paths that no rule shows. */
  links: Link[];
  toolchainVariables: Record<string, string>;
}

/** Looking through the system takes longer than starting a sandbox, and it seldom changes. */
const SURVEY_KEPT_MS = 60_000;
type Kept<T> = Map<string, { value: T; at: number }>;
const toolchainsFound: Kept<Toolchains> = new Map();
const secretsFound: Kept<string[]> = new Map();

export function viewOf(policy: Policy): View {
  const { installs, expose } = policy;
  const exposed = expose.flatMap((item) => item.kind === "path" ? [item] : []);
  const writable = [
    ...[policy.home, ...policy.writable, ...installs ? [installs.caches] : []],
    ...exposed.filter((item) => item.writable).map(({ path }) => path),
  ];
  const toolchains = survey(closedFolders(policy));
  const opened = [...exposed.map(({ path }) => path), ...registryFiles(policy)];
  const rules = new Rules(writable);
  rules.show([...SYSTEM, ...toolchains.paths, ...policy.readable, ...opened], "read");
  if (hasNetwork(policy)) rules.show(networkFiles(), "read");
  rules.show(writable, "write");
  const given = [...opened, ...writable, ...policy.readable].map(placeOf);
  for (const folder of privateFolders(policy)) if (!given.includes(folder)) rules.hide(folder);
  for (const path of toolchains.secrets) if (!isInAny(path, given)) rules.hide(path);
  for (const path of policy.readOnly) rules.protect(placeOf(path));
  for (const path of policy.hidden ?? []) rules.hide(placeOf(path));
  return { ...rules.result(), toolchainVariables: toolchains.variables };
}

/**
 * For a CLI that enforces a policy itself, and for file tools. A path in `readable` may lie in one
 * in `hidden`, and the other way round: the longer one decides.
 */
export function visiblePaths(policy: Policy): Record<"readable" | "writable" | "hidden", string[]> {
  const { rules } = viewOf(policy);
  const having = (...wanted: Access[]): string[] =>
    rules.filter(({ access }) => wanted.includes(access)).map(({ path }) => path);
  const readable = having("read", "write");
  const hidden = [...privateFolders(policy), ...having("hidden")];
  return {
    readable,
    writable: having("write"),
    hidden: [...new Set(hidden)].filter((path) => !readable.includes(path)),
  };
}

/** Whether the command sees what is at a path. */
export function isVisible({ rules }: View, path: string): boolean {
  const real = placeOf(path);
  const access = rules.findLast((rule) => isIn(real, rule.path))?.access;
  return access === "read" || access === "write";
}

function closedFolders({ checkout }: Policy): string[] {
  return [homePath(), ...checkout ? [checkout] : []].map(placeOf);
}

function privateFolders(policy: Policy): string[] {
  const home = userHome();
  return [...home ? [placeOf(home)] : [], ...closedFolders(policy)];
}

function survey(closed: string[]): Toolchains {
  const key = JSON.stringify([closed, Deno.env.get("PATH"), userHome()]);
  const found = remembered(toolchainsFound, key, () => findToolchains(closed));
  const secrets = [...remembered(secretsFound, "", systemSecrets), ...found.secrets];
  return { ...found, secrets: secrets.map(placeOf) };
}

function remembered<T>(kept: Kept<T>, key: string, find: () => T): T {
  const known = kept.get(key);
  if (known && Date.now() - known.at < SURVEY_KEPT_MS) return known.value;
  const value = find();
  kept.set(key, { value, at: Date.now() });
  return value;
}

class Rules {
  readonly #access = new Map<string, Access>();
  readonly #links = new Map<string, Link>();
  readonly #writable: string[];

  constructor(writable: readonly string[]) {
    this.#writable = writable.map(placeOf);
  }

  show(paths: readonly string[], access: "read" | "write"): void {
    for (const path of paths) {
      const found = follow(resolve(path));
      // An agent could have made such a link, to have its target shown.
      if (!found || found.links.some((link) => isInAny(link.path, this.#writable))) continue;
      for (const link of found.links) this.#links.set(link.path, link);
      if (access === "write" || !isInAny(found.real, this.#writable)) {
        this.#access.set(found.real, access);
      }
    }
  }

  hide(path: string): void {
    if (this.#accessTo(path) && look(path)) this.#pin(path, "hidden");
  }

  protect(path: string): void {
    if (this.#accessTo(path) !== "write") return;
    let top = path;
    while (!look(dirname(top))?.isDirectory) top = dirname(top);
    const info = look(top);
    // This link leads nowhere, and a mount would make its target.
    if (!info?.isSymlink) this.#pin(top, info ? "read" : "held");
  }

  result(): Pick<View, "rules" | "links"> {
    const isNeeded = (path: string, access: Access): boolean => {
      const around = this.#accessTo(dirname(path)) ?? "hidden";
      return access === "write" || access !== around;
    };
    return {
      rules: [...this.#access].filter(([path, access]) => isNeeded(path, access))
        .map(([path, access]) => ({ path, access })).sort((a, b) => a.path < b.path ? -1 : 1),
      links: [...this.#links.values()]
        .filter(({ path }) => (this.#accessTo(path) ?? "hidden") === "hidden"),
    };
  }

  /** A folder above it could be renamed and made anew, unless that has a rule of its own too. */
  #pin(path: string, access: Access): void {
    this.#access.set(path, access);
    for (let up = dirname(path); up !== "/" && this.#accessTo(up) === "write"; up = dirname(up)) {
      this.#access.set(up, "write");
    }
  }

  #accessTo(path: string): Access | undefined {
    for (let at = path; at !== ""; at = at.slice(0, at.lastIndexOf("/"))) {
      const access = this.#access.get(at);
      if (access) return access;
    }
    return undefined;
  }
}
