/** OpenAI's Codex CLI. */
import { CODEX_CLI, interactive } from "./codex/invocation.ts";
import { open } from "./codex/live.ts";
import {
  hasCustomEndpoint,
  listSessions,
  observeModel,
  requests,
  transcript,
} from "./codex/store.ts";
import { execTurn } from "./codex/turn.ts";
import { keyOverLogin, ownServers } from "./codex/settings.ts";
import type { Provider } from "./contract.ts";

const codex: Provider = {
  apiVersion: 1,
  name: "codex",
  command: "codex",

  launch: (turn, host) => execTurn(turn, host),
  resume: (turn, host) => execTurn(turn, host, turn.session),
  live: { steer: true, approvals: true, open },
  observeModel,
  interactive,
  transcript,
  requests,
  listSessions,
  ownServers,
  keyOverLogin,

  models: {
    vendors: ["openai"],
    default: "gpt-6.3-astra",
    names: [
      ...["gpt-6.3-astra", "gpt-6.2-astra", "gpt-6.2-sol", "gpt-6.1-sol", "gpt-6.1-terra"],
      ...["gpt-6-astra", "gpt-6-sol", "gpt-6-luna"],
      ...["gpt-5.6-sol", "gpt-5.6-terra", "gpt-5.6-luna", "gpt-5.5"],
    ],
    customEndpoint: hasCustomEndpoint,
  },
  efforts: ["none", "minimal", "low", "medium", "high", "xhigh", "max", "ultra", "persistent"],
  access: ["read", "edit", "full"],
  allow: true,
  confines: { shell: true, files: true },
  ownSandbox: true,
  usage: true,
  images: true,
  schema: true,
  servers: true,
  installHint: "npm install -g @openai/codex",
  loginHint: "run `codex login`",
  testedVersion: CODEX_CLI.testedVersion,
};

export default codex;
