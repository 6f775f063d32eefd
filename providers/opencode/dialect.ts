import type { Access, Host } from "../contract.ts";

/** Where a fork of opencode differs. */
export interface Dialect {
  command: string;
  /** The words that open its interface. */
  tui: readonly string[];
  /** The words that make its database and do nothing else, where they are known. */
  makeDatabase?: readonly string[];
  /** Whether it is known to run commands with its `shell` setting, and to obey a plugin's hook. */
  takesSandbox?: boolean;
  /** Config that it needs besides opencode's, for an access level to hold. */
  config?: Record<Access, object>;
}

/** A CLI of the family, and the host that runs it. */
export interface Cli {
  dialect: Dialect;
  host: Host;
}
