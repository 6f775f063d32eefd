/** Moonshot's Kimi Code CLI. */
import type { Provider } from "./contract.ts";
import { listSessions, observeModel, transcript } from "./kimi/store.ts";
import { interactive, openKimi, runKimi } from "./kimi/turn.ts";

const kimi: Provider = {
  apiVersion: 1,
  name: "kimi",
  command: "kimi",

  launch: (turn, host) => runKimi(turn, host),
  resume: (turn, host) => runKimi(turn, host, turn.session),
  live: { open: openKimi, approvals: true },
  observeModel,
  interactive,
  transcript,
  listSessions,

  // No `models`: it takes the aliases of the user's own settings.
  efforts: "any",
  // No `read`: in a git repository it changes files without asking.
  access: ["edit", "full"],
  allow: true,
  confines: { shell: "withheld" },
  usage: true,
  servers: true,
  images: true,
  installHint: "npm install -g @moonshot-ai/kimi-code",
  loginHint: "run `kimi login`",
  testedVersion: "2.1.0",
};

export default kimi;
