/** The user's `config.toml`, and the list of installed plugins. */
export { accountEnv, type EnvChanges, variablesOf, withoutAccountSecrets } from "./environment.ts";
export { FlagValues } from "./flag_values.ts";
export { forgeLoginAsIn, withoutForgeLogin } from "./forge_login.ts";
export {
  approvalPath,
  codeFolder,
  NAME_RULE,
  type Pin,
  pinPath,
  PLUGIN_NAME,
  pluginNames,
  readPin,
} from "./plugin_pins.ts";
export type { Rates, RunnerSettings, Settings } from "./setting_types.ts";
export { LiveSettings, readSettings, settingsInUse } from "./settings.ts";
