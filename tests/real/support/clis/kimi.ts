import type { Recipe } from "../recipe.ts";

export const kimi: Recipe = {
  name: "kimi",
  package: "@moonshot-ai/kimi-code",
  version: "2.1.0",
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
