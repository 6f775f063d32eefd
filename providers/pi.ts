/** The pi coding agent. */
import type { Provider } from "./contract.ts";
import { interactive } from "./pi/invocation.ts";
import { listSessions, observeModel, transcript } from "./pi/store.ts";
import { openPi, runPi } from "./pi/turn.ts";

const pi: Provider = {
  apiVersion: 1,
  name: "pi",
  command: "pi",

  launch: runPi,
  resume: runPi,
  live: { open: openPi, steer: true, approvals: true },
  observeModel,
  interactive,
  transcript,
  listSessions,

  models: { anyVendor: true },
  efforts: ["off", "minimal", "low", "medium", "high", "xhigh", "max"],
  access: ["read", "edit", "full"],
  allow: true,
  confines: { shell: true, files: true },
  usage: true,
  servers: true,
  images: true,
  installHint: "npm install -g @earendil-works/pi-coding-agent",
  loginHint: "start `pi` and type /login, or set the API key of the model's vendor",
  testedVersion: "1.10.0",
};

export default pi;
