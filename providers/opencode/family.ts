/** The provider for opencode or a fork of it. */
import type { Provider } from "../contract.ts";
import type { Dialect } from "./dialect.ts";
import { interactive } from "./invocation.ts";
import { listSessions, observeModel, transcript } from "./store.ts";
import { runOpencode } from "./turn.ts";

export function opencodeFamily(dialect: Dialect): Provider {
  return {
    apiVersion: 1,
    name: dialect.command,
    command: dialect.command,

    launch: (turn, host) => runOpencode(turn, { dialect, host }),
    resume: (turn, host) => runOpencode(turn, { dialect, host }, turn.session),
    observeModel: (session, host) => observeModel(session, { dialect, host }),
    interactive: (turn, host) => interactive(turn, { dialect, host }),
    transcript: (session, host) => transcript(session, { dialect, host }),
    listSessions: (dir, host) => listSessions(dir, { dialect, host }),

    models: { anyVendor: true },
    efforts: "any",
    access: ["read", "edit", "full"],
    allow: true,
    confines: dialect.takesSandbox ? { shell: true, files: true } : { shell: "withheld" },
    usage: true,
    servers: true,
  };
}
