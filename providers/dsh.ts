/** DeepSeek Harness. It has no terminal interface, so there is no `interactive`. */
import type { Provider } from "./contract.ts";
import { listSessions, observeModel, transcript } from "./dsh/store.ts";
import { runDsh } from "./dsh/turn.ts";

const dsh: Provider = {
  apiVersion: 1,
  name: "dsh",
  command: "dsh",

  launch: (turn, host) => runDsh(turn, host),
  resume: (turn, host) => runDsh(turn, host, turn.session),
  observeModel,
  transcript,
  listSessions,

  models: {
    vendors: ["deepseek"],
    names: ["deepseek-v4-flash", "deepseek-v4-pro"],
    anyVendor: true,
  },
  efforts: ["off", "low", "high", "max"],
  access: ["read", "edit", "full"],
  allow: true,
  confines: { shell: "withheld", files: true },
  usage: true,
  loginHint: "set DEEPSEEK_API_KEY",
  testedVersion: "0.1.0-rc.8",
  caution: "it is a developer preview, and lmctl relies on plugin interfaces of its 0.1.0-rc.8; " +
    "another version may not work",
};

export default dsh;
