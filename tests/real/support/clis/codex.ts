import type { Recipe } from "../recipe.ts";

/** On its default model, which calls its tools from JavaScript ("code mode"). */
export const codex: Recipe = {
  name: "codex",
  package: "@openai/codex",
  version: "0.177.3",
  model: "gpt-6.3-astra",
  env: () => ({ LOOPBACK_KEY: "dummy" }),
  files: (origin) => ({
    ".codex/config.toml": `
model_provider = "loopback"
check_for_update_on_startup = false
analytics.enabled = false
features.plugins = false
# The tests run under /tmp, where a member could otherwise write anything.
sandbox_workspace_write.exclude_slash_tmp = true

[model_providers.loopback]
name = "loopback"
base_url = "${origin}/v1"
env_key = "LOOPBACK_KEY"
wire_api = "responses"
`,
  }),
  write: (path, text) => ({
    tool: "apply_patch",
    input: `*** Begin Patch\n*** Add File: ${path}\n+${text}\n*** End Patch\n`,
  }),
  observed: (requested) => requested,
  bigPromptAsFile: true,
};

/** On a model that gets plain function tools. */
export const codexPlainTools: Recipe = { ...codex, model: "gpt-5.5" };
