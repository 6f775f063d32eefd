/** lmplayer, a fork of opencode. Written from its source and documents; it has not been run. */
import type { Provider } from "./contract.ts";
import { opencodeFamily } from "./opencode/family.ts";

const lmplayer: Provider = {
  ...opencodeFamily({
    command: "lmplayer",
    tui: ["tui"],
    config: {
      // It ignores `--auto`: this setting answers every question before one is asked.
      full: { permission_ask: "allow" },
      read: { permission_ask: "deny" },
      edit: {
        permission_ask: "deny",
        permission: {
          // Unlike opencode, it works anywhere on the disk by default.
          external_directory: { "*": "deny" },
          // These run programs without the shell, and so past the member's allow=.
          ...{ git: "deny", gh: "deny", curl: "deny", wget: "deny" },
        },
      },
    },
  }),
  installHint: "npm install -g @lmctl-ai/lmplayer",
  loginHint: "run `lmplayer providers login`",
};

export default lmplayer;
