/** Google's Antigravity CLI. Written from public documents about it; it has not been run. */
import { interactive } from "./agy/invocation.ts";
import { listSessions, transcript } from "./agy/store.ts";
import { runAgy } from "./agy/turn.ts";
import type { Provider } from "./contract.ts";

const agy: Provider = {
  apiVersion: 1,
  name: "agy",
  command: "agy",

  launch: (turn, host) => runAgy(turn, host),
  resume: (turn, host) => runAgy(turn, host, turn.session),
  // A turn's first line names the model. The store's names aren't known to be ones that it takes.
  observeModel: () => undefined,
  interactive,
  transcript,
  listSessions,

  models: { vendors: ["google", "anthropic"], names: ["gpt-oss-120b"] },
  efforts: "any",
  access: ["read", "edit", "full"],
  allow: true,
  confines: { shell: "withheld" },
  // A denial outranks an approval, so a reader can't be denied every command but lmctl's.
  delegation: ["edit", "full"],
  usage: true,
  installHint: "curl -fsSL https://antigravity.google/cli/install.sh | bash",
  loginHint: 'run `agy` and sign in, or set GEMINI_API_KEY and its "modelProvider" to "gemini"',
  caution: "Google's terms treat using Antigravity through third-party software as a breach that " +
    "can cost you the account, and lmctl may count as that; use a Gemini API key, not an " +
    "account login (https://antigravity.google/docs/faq)",
};

export default agy;
