/** The variables that an account or an MCP server gives a provider. */
import { LmctlError } from "../../error.ts";
import { expandHome, homePath } from "../platform/mod.ts";
import type { Environment, SettingsTables } from "./setting_types.ts";

/** Changes to an environment. Undefined removes a variable. */
export type EnvChanges = Record<string, string | undefined>;

/** The changes for a provider on an account, or on none. */
export function accountEnv(settings: SettingsTables, name: string | undefined): EnvChanges {
  const withheld = withoutAccountSecrets(settings);
  if (name === undefined) return withheld;
  const account = settings.accounts.get(name);
  if (account) return { ...withheld, ...variablesOf(`accounts.${name}`, account) };
  const names = [...settings.accounts.keys()];
  throw new LmctlError("invalid", `There is no [accounts.${name}] in ${homePath("config.toml")}`, {
    hint: names.length > 0 ? `the accounts are ${names.join(", ")}` : "add it, or drop account=",
  });
}

/**
 * Removes the variables that accounts take their values from, since each is for its account alone.
 * One that an account also sets is a variable that providers read, and members without an account
 * may need it.
 */
export function withoutAccountSecrets({ accounts }: SettingsTables): EnvChanges {
  const all = [...accounts.values()];
  const set = all.flatMap(({ env, env_from }) => Object.keys({ ...env, ...env_from }));
  const sources = all.flatMap(({ env_from }) => Object.values(env_from));
  const secrets = sources.filter((name) => !set.includes(name) && !/^(HOME|PATH)$/.test(name));
  return Object.fromEntries(secrets.map((name) => [name, undefined]));
}

/** What one table of the settings sets and removes. */
export function variablesOf(table: string, { env, env_from, unset = [] }: Environment): EnvChanges {
  const changes: EnvChanges = Object.fromEntries(unset.map((name) => [name, undefined]));
  for (const [name, value] of Object.entries(env)) changes[name] = expandHome(value);
  for (const [name, source] of Object.entries(env_from)) {
    changes[name] = Deno.env.get(source);
    if (changes[name]) continue;
    // To go on without it would run the provider on another login, at another's expense. The name
    // of the source isn't shown, as people put the key itself there by mistake.
    throw new LmctlError(
      "auth_required",
      `[${table}] takes ${name} from a variable that isn't set`,
      {
        hint: `export the one that its env_from names in ${homePath("config.toml")}; ` +
          "a running relay or dashboard must then be started again",
      },
    );
  }
  return changes;
}
