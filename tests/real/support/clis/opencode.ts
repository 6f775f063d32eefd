import type { Recipe } from "../recipe.ts";

/** Its model is set up in the inline config variable, which lmctl must therefore keep. */
export const opencode: Recipe = {
  name: "opencode",
  package: "opencode-ai",
  version: "1.19.5",
  model: "loopback/m1",
  env: (origin) => ({
    OPENCODE_DISABLE_MODELS_FETCH: "1",
    OPENCODE_DISABLE_AUTOUPDATE: "1",
    // At each start it tries to install its plugin library.
    npm_config_offline: "true",
    OPENCODE_CONFIG_CONTENT: JSON.stringify({
      provider: {
        loopback: {
          npm: "@ai-sdk/openai-compatible",
          options: { baseURL: `${origin}/v1`, apiKey: "dummy" },
          models: { m1: { variants: { high: { reasoningEffort: "high" } } } },
        },
      },
    }),
  }),
  write: (path, text) => ({ tool: "write", input: { filePath: path, content: text } }),
  observed: (requested) => `loopback/${requested}`,
  unknownSession: "ses_0199aaaabbbbCCCCddddEEEEff",
};
