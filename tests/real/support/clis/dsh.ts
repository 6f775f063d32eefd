import { AS_TESTED, type Recipe } from "../recipe.ts";

const VERSION = "0.1.0-rc.8";

/** Left to itself, npm takes many minutes to work out these peer dependencies. */
const PEERS = (
  "anonymous-user-id atomic-write bash-local code-runtime compaction fs invariants " +
  "output-retention sandbox scope session-telemetry session-title-llm shell spill " +
  "subagent-in-process-driver timeout workflow"
).split(" ");

export const dsh: Recipe = {
  name: "dsh",
  package: "@deepseek-ai/dsh",
  version: VERSION,
  pins: {
    ...Object.fromEntries(PEERS.map((name) => [`@deepseek-ai/dsh-${name}`, VERSION])),
    // It crashes at start on the later versions that its ranges allow.
    "@deepseek-ai/cordis": "4.0.1",
    "@deepseek-ai/cordis-plugin-group": "1.0.1",
    "@deepseek-ai/cordis-plugin-hmr": "1.0.16",
    "@deepseek-ai/cordis-plugin-include": "1.0.6",
    "@deepseek-ai/cordis-plugin-loader": "1.0.2",
    "@deepseek-ai/cordis-plugin-timer": "1.1.3",
  },
  scripts: ["@deepseek-ai/dsh-subprocess-local"],
  npmFlags: ["--legacy-peer-deps", "--prefer-offline", AS_TESTED],
  model: "deepseek-v4-pro",
  env: (origin) => ({ DEEPSEEK_API_KEY: "dummy", DEEPSEEK_BASE_URL: `${origin}/v1` }),
  write: (path, content) => ({ tool: "write", input: { file_path: path, content } }),
  observed: (requested) => requested,
  unknownSession: "session-0199aaaa-bbbb-4ccc-8ddd-eeeeffff0000",
};
