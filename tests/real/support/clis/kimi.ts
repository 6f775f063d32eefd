import { AS_TESTED, type Recipe } from "../recipe.ts";

export const kimi: Recipe = {
  name: "kimi",
  package: "@moonshot-ai/kimi-code",
  version: "2.1.0",
  npmFlags: [AS_TESTED],
  model: "m1",
  env: (origin) => ({
    KIMI_MODEL_NAME: "m1",
    KIMI_MODEL_PROVIDER_TYPE: "openai",
    KIMI_MODEL_API_KEY: "dummy",
    KIMI_MODEL_BASE_URL: `${origin}/v1`,
    KIMI_MODEL_MAX_CONTEXT_SIZE: "4000000",
    KIMI_DISABLE_TELEMETRY: "1",
    KIMI_CODE_NO_AUTO_UPDATE: "1",
  }),
  write: (path, content) => ({ tool: "Write", input: { path, content } }),
  observed: (requested) => requested,
  unknownSession: "session_0199aaaa-bbbb-4ccc-8ddd-eeeeffff0000",
};

/** On a model of the user's settings, which unlike the one from variables can have efforts. */
export const kimiConfigured: Recipe = {
  ...kimi,
  model: "mine",
  env: () => ({ KIMI_DISABLE_TELEMETRY: "1", KIMI_CODE_NO_AUTO_UPDATE: "1" }),
  files: (origin) => ({
    ".kimi-code/config.toml": `
default_model = "other"
providers.loopback = { type = "openai", base_url = "${origin}/v1", api_key = "dummy" }

[models.other]
provider = "loopback"
model = "m2"
max_context_size = 200000
capabilities = ["thinking", "tool_use"]

[models.mine]
provider = "loopback"
model = "m1"
max_context_size = 200000
capabilities = ["thinking", "tool_use"]
support_efforts = ["low", "high"]
default_effort = "high"
`,
  }),
};
