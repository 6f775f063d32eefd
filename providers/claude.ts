/** Claude Code. */
import { CLAUDE_CLI, interactive } from "./claude/invocation.ts";
import { open } from "./claude/live.ts";
import { listSessions, observeModel, requests, transcript } from "./claude/store.ts";
import { singleTurn } from "./claude/turn.ts";
import { keyOverLogin, ownServerSettings } from "./claude/settings.ts";
import type { Provider } from "./contract.ts";

const ENDPOINT_VARIABLES = [
  "ANTHROPIC_BASE_URL",
  "CLAUDE_CODE_USE_BEDROCK",
  "CLAUDE_CODE_USE_VERTEX",
  "CLAUDE_CODE_USE_FOUNDRY",
];

const claude: Provider = {
  apiVersion: 1,
  name: "claude",
  command: "claude",

  launch: (turn, host) => singleTurn(turn, host),
  resume: (turn, host) => singleTurn(turn, host, turn.session),
  live: { steer: true, approvals: true, open },
  observeModel,
  interactive,
  transcript,
  requests,
  listSessions,
  ownServers: (env, dir) => Object.keys(ownServerSettings(env, dir)),
  keyOverLogin,

  models: {
    vendors: ["anthropic"],
    default: "claude-opus-5-6",
    names: [
      ...["default", "best", "haiku"],
      ...["sonnet", "opus", "fable", "opusplan"].flatMap((alias) => [alias, `${alias}[1m]`]),
      ...["claude-sonnet-5-6", "claude-opus-5-6"],
    ],
    customEndpoint: (env) => ENDPOINT_VARIABLES.some((name) => env[name]),
  },
  efforts: ["low", "medium", "high", "xhigh", "max"],
  access: ["read", "edit", "full"],
  allow: true,
  confines: { shell: true, files: true },
  usage: true,
  images: true,
  schema: true,
  servers: true,
  installHint: "npm install -g @anthropic-ai/claude-code",
  loginHint: "run `claude auth login`, or set ANTHROPIC_API_KEY",
  testedVersion: CLAUDE_CLI.testedVersion,
};

export default claude;
