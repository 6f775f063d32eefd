import type { Recipe } from "../recipe.ts";

/** In bring-your-own-key mode, which needs no GitHub login. */
export const copilot: Recipe = {
  name: "copilot",
  package: "@github/copilot",
  version: "1.0.102",
  model: "m1",
  env: (origin) => ({
    COPILOT_OFFLINE: "true",
    COPILOT_PROVIDER_BASE_URL: `${origin}/v1`,
    COPILOT_PROVIDER_API_KEY: "dummy",
    COPILOT_PROVIDER_MAX_PROMPT_TOKENS: "4000000",
  }),
  write: (path, text) => ({ tool: "create", input: { path, file_text: text } }),
  needsModel: true,
  observed: (requested) => requested,
};
