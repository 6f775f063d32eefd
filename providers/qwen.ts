/** Qwen Code. */
import type { Provider } from "./contract.ts";
import { interactive } from "./qwen/invocation.ts";
import { openQwen } from "./qwen/live.ts";
import { listSessions, observeModel, transcript } from "./qwen/store.ts";
import { runQwen } from "./qwen/turn.ts";

const qwen: Provider = {
  apiVersion: 1,
  name: "qwen",
  command: "qwen",

  launch: (turn, host) => runQwen(turn, host),
  resume: (turn, host) => runQwen(turn, host, turn.session),
  live: { open: openQwen, steer: true, approvals: true },
  observeModel,
  interactive,
  transcript,
  listSessions,

  models: {
    names: ["coder-model", "qwen3-coder-plus", "qwen3-coder-next", "qwen3.5-plus", "qwen3.6-plus"],
    anyVendor: true,
  },
  efforts: ["low", "medium", "high", "xhigh", "max"],
  access: ["read", "edit", "full"],
  allow: true,
  confines: { shell: "withheld", files: true },
  usage: true,
  servers: true,
  installHint: "npm install -g @qwen-code/qwen-code",
  loginHint: "run `qwen` and enter /auth",
  testedVersion: "0.24.4",
};

export default qwen;
