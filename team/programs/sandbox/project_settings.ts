/**
 * What providers' CLIs read in a project's folder. They run outside the sandbox, and these files can
 * name hooks and servers for them to start, so no member may change one, whichever CLI it is on.
 */
export const PROJECT_SETTINGS: readonly string[] = [
  ...[".claude", ".mcp.json", ".codex", ".agents", ".gemini", ".qwen", ".pi", ".kimi-code", ".dsh"],
  ...[".opencode", "opencode.json", "opencode.jsonc"],
  ...[
    ".github/hooks",
    ".github/copilot",
    ".github/mcp.json",
    ".github/lsp.json",
    ".github/extensions",
    ".github/agents",
  ],
];
