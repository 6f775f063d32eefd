import type { Recipe } from "../recipe.ts";

export const claude: Recipe = {
  name: "claude",
  package: "@anthropic-ai/claude-code",
  version: "2.1.358",
  model: "claude-sonnet-5-6",
  env: (origin) => ({
    ANTHROPIC_BASE_URL: origin,
    ANTHROPIC_API_KEY: "dummy",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  }),
  write: (path, text) => ({ tool: "Write", input: { file_path: path, content: text } }),
};

/** Only a subscription has usage limits. */
export const claudeSubscription: Recipe = {
  ...claude,
  env: (origin) => ({
    ...claude.env(origin),
    ANTHROPIC_API_KEY: "",
    CLAUDE_CODE_OAUTH_TOKEN: "dummy",
  }),
};
