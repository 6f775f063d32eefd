/** Google's Gemini CLI. */
import type { Provider } from "./contract.ts";
import { interactive } from "./gemini/invocation.ts";
import { listSessions, observeModel, transcript } from "./gemini/store.ts";
import { runGemini } from "./gemini/turn.ts";

const gemini: Provider = {
  apiVersion: 1,
  name: "gemini",
  command: "gemini",

  launch: (turn, host) => runGemini(turn, host),
  resume: (turn, host) => runGemini(turn, host, turn.session),
  observeModel,
  interactive,
  transcript,
  listSessions,

  models: {
    vendors: ["google"],
    names: [
      ...["auto", "pro", "flash", "flash-lite", "auto-gemini-3", "auto-gemini-2.5"],
      ...["gemini-3.8-flash", "gemini-3.5-flash", "gemini-3.5-flash-lite"],
      ...["gemini-3.1-pro-preview", "gemini-3.1-pro-preview-customtools", "gemini-3.1-flash-lite"],
    ],
    customEndpoint: (env) => Boolean(env.GOOGLE_GEMINI_BASE_URL || env.GOOGLE_VERTEX_BASE_URL),
  },
  access: ["read", "edit", "full"],
  allow: true,
  confines: { shell: "withheld", files: "reads" },
  usage: true,
  installHint: "npm install -g @google/gemini-cli",
  loginHint: "set GEMINI_API_KEY, or run `gemini` and sign in with a work account; " +
    "personal Google logins have moved to Antigravity (provider=agy)",
  testedVersion: "0.72.0",
};

export default gemini;
