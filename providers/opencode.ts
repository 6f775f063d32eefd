/** opencode. */
import type { Provider } from "./contract.ts";
import { opencodeFamily } from "./opencode/family.ts";

const opencode: Provider = {
  ...opencodeFamily({
    command: "opencode",
    tui: [],
    makeDatabase: ["db", "path"],
    takesSandbox: true,
  }),
  installHint: "npm install -g opencode-ai",
  loginHint: "run `opencode auth login`",
  testedVersion: "1.19.5",
};

export default opencode;
