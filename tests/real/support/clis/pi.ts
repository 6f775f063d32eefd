import { AS_TESTED, type Recipe } from "../recipe.ts";

export const pi: Recipe = {
  name: "pi",
  package: "@earendil-works/pi-coding-agent",
  version: "1.10.0",
  npmFlags: [AS_TESTED],
  model: "loopback/m1",
  env: () => ({ PI_OFFLINE: "1" }),
  files: (origin) => ({
    ".pi/agent/models.json": JSON.stringify({
      providers: {
        loopback: {
          baseUrl: `${origin}/v1`,
          api: "openai-completions",
          apiKey: "dummy",
          models: [{
            id: "m1",
            reasoning: true,
            input: ["text", "image"],
            contextWindow: 4_000_000,
          }],
        },
      },
    }),
  }),
  write: (path, content) => ({ tool: "write", input: { path, content } }),
  observed: (_, served) => `loopback/${served}`,
};
