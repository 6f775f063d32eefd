import type { Recipe } from "../recipe.ts";

export const qwen: Recipe = {
  name: "qwen",
  package: "@qwen-code/qwen-code",
  version: "0.24.4",
  model: "qwen3-coder-plus",
  env: (origin) => ({
    OPENAI_BASE_URL: `${origin}/v1`,
    OPENAI_API_KEY: "dummy",
    OPENAI_MODEL: "qwen3-coder-plus",
  }),
  files: () => ({
    ".qwen/settings.json": JSON.stringify({
      $version: 4,
      general: { enableAutoUpdate: false },
      privacy: { usageStatisticsEnabled: false },
    }),
  }),
  write: (path, text) => ({ tool: "write_file", input: { file_path: path, content: text } }),
};
