import type { Recipe } from "../recipe.ts";

export const gemini: Recipe = {
  name: "gemini",
  package: "@google/gemini-cli",
  version: "0.72.0",
  model: "gemini-2.5-pro",
  env: (origin) => ({ GOOGLE_GEMINI_BASE_URL: origin, GEMINI_API_KEY: "dummy" }),
  files: () => ({
    ".gemini/settings.json": JSON.stringify({
      security: { auth: { selectedType: "gemini-api-key" } },
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      privacy: { usageStatisticsEnabled: false },
    }),
  }),
  write: (path, text) => ({ tool: "write_file", input: { file_path: path, content: text } }),
  route: "shell",
};
