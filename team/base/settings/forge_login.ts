/** The user's GitHub login is for lmctl's own `gh`. A task's agents and checks don't get it. */
import type { ExposeItem } from "../../../grammar/expose.ts";
import type { EnvChanges } from "./environment.ts";

const WITHHELD: EnvChanges = {
  GH_TOKEN: undefined,
  GITHUB_TOKEN: undefined,
  GH_ENTERPRISE_TOKEN: undefined,
  GITHUB_ENTERPRISE_TOKEN: undefined,
  // No folder can be here, so a `gh` that runs outside the sandbox finds no stored login.
  GH_CONFIG_DIR: "/dev/null/gh",
};

/** Removes the login from an environment, but for the variables that `expose=` names. */
export function withoutForgeLogin(expose: readonly ExposeItem[]): EnvChanges {
  const isExposed = (name: string): boolean =>
    expose.some((item) => item.kind === "variable" && item.name === name);
  return Object.fromEntries(Object.entries(WITHHELD).filter(([name]) => !isExposed(name)));
}

/** Keeps from a member's command the parts of the login that its provider's environment lacks. */
export function forgeLoginAsIn(env: Readonly<Record<string, string>>): EnvChanges {
  return Object.fromEntries(
    Object.entries(WITHHELD).filter(([name, value]) => env[name] === value),
  );
}
