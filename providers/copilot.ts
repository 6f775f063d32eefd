/** GitHub Copilot CLI. */
import type { Provider } from "./contract.ts";
import { interactive } from "./copilot/invocation.ts";
import { openCopilot } from "./copilot/live.ts";
import { listSessions, observeModel, transcript } from "./copilot/store.ts";
import { runCopilot } from "./copilot/turn.ts";

const copilot: Provider = {
  apiVersion: 1,
  name: "copilot",
  command: "copilot",

  launch: (turn, host) => runCopilot(turn, host),
  resume: (turn, host) => runCopilot(turn, host, turn.session),
  live: { open: openCopilot, approvals: true },
  observeModel,
  interactive,
  transcript,
  listSessions,

  models: {
    vendors: ["anthropic", "openai", "google"],
    names: ["auto"],
    customEndpoint: (env) => Boolean(env.COPILOT_PROVIDER_BASE_URL),
  },
  efforts: ["none", "minimal", "low", "medium", "high", "xhigh", "max"],
  access: ["read", "edit", "full"],
  allow: true,
  confines: { shell: "withheld", files: true },
  usage: true,
  servers: true,
  images: true,
  installHint: "npm install -g @github/copilot",
  loginHint: "run `copilot login`",
  testedVersion: "1.0.102",
};

export default copilot;
