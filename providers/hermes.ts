/** Nous Research's Hermes Agent. Written from its source, and not run against the real program. */
import type { Provider } from "./contract.ts";
import { interactive } from "./hermes/invocation.ts";
import { listSessions, observeModel, transcript } from "./hermes/store.ts";
import { runHermes } from "./hermes/turn.ts";

const hermes: Provider = {
  apiVersion: 1,
  name: "hermes",
  command: "hermes",

  launch: (turn, host) => runHermes(turn, host),
  resume: (turn, host) => runHermes(turn, host, turn.session),
  observeModel,
  interactive,
  transcript,
  listSessions,

  models: { anyVendor: true },
  efforts: ["none", "minimal", "low", "medium", "high", "xhigh", "max", "ultra"],
  // Its shell runs any command that it doesn't think dangerous, so no lower level holds.
  access: ["full"],
  usage: true,
  loginHint: "run `hermes setup`",
};

export default hermes;
