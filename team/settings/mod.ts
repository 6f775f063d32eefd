/** The user's `config.toml`, and the list of installed plugins. */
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
export { readSettings, type Settings } from "./settings.ts";
