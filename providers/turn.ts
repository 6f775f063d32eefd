/** What a member may do: read files, also change its own, or anything. */
export type Access = "read" | "edit" | "full";

/** One turn. Most CLIs forget their settings between turns, so each turn carries all of them. */
export interface Turn {
  /** The message. It must reach the model as text, never as a flag or a provider command. */
  text: string;
  /** The absolute folder to work in. `host.spawn` starts the program there. */
  dir: string;
  model?: string;
  effort?: string;
  /** Standing instructions, to add to the provider's own. */
  systemPrompt: string;
  access: Access;
  /** Command prefixes that the member may run at `edit`. */
  allow: readonly string[];
  /** Existing folders, besides `dir`, that the member may change at `edit`. */
  writable: readonly string[];
  /** The server that gives the member its team tools. Approve them in advance, at every level. */
  mcp: McpServer;
  /** The `lmctl …` command prefixes that do the same by shell. Approve these at every level too. */
  teamCommands: readonly string[];
  /** Further MCP servers, for a provider that declares `servers`. Approve them at every level. */
  servers?: readonly ToolServer[];
  /** What is left of the tightest budget, for a CLI that takes a cap. */
  budgetUsd?: number;
  /** Attached images, by absolute path, for a provider that declares `images`. */
  images?: readonly { path: string; mediaType: string }[];
  /** Folders with attached files, which the member must be able to read at every access level. */
  readable?: readonly string[];
  /** The JSON Schema that the reply must meet, for a provider that declares `schema`. */
  schema?: object;
  /** Set at `read` and `edit`, unless the user has turned lmctl's sandbox off. */
  sandbox?: TurnSandbox;
}

/** lmctl's sandbox around a member. Paths are absolute, and the deepest one that matches decides. */
export interface TurnSandbox {
  /**
   * A program that runs a command line confined, as `SHELL -c LINE`, with no input. It needs
   * `mcp.envNames`. It sees to `allow=` and `unconfined=` itself, and refuses if the sandbox doesn't
   * work, so at `edit` a CLI may give it any command.
   */
  shell: string;
  /** All that the member may read, with what it may change. */
  readable: readonly string[];
  /** What it may not read, though it lies in a readable folder. */
  hidden: readonly string[];
  /** Those of `hidden` that are files among its own, such as a `.env` with secrets. */
  secretFiles?: readonly string[];
  /** All that it may change. */
  writable: readonly string[];
  /** What it may not change or create, though it lies in a writable folder. */
  readOnly: readonly string[];
  /** For a CLI with a sandbox of its own: the variables to set for commands. None is a secret. */
  env: Readonly<Record<string, string>>;
  /** For such a CLI: the variables of `host.env` that commands get too. Pass them by name. */
  envNames: readonly string[];
  /** Whether every command has the network. */
  network: boolean;
}

/** The part of a turn that says what the member may do. */
export type Grant = Pick<
  Turn,
  "access" | "allow" | "dir" | "writable" | "teamCommands" | "sandbox"
>;

/** A turn in an existing session. */
export interface ResumedTurn extends Turn {
  session: Session;
}

/** A provider's session. */
export interface Session {
  id: string;
  dir: string;
  /** The last `memo` that a `session` event gave. A session that lmctl didn't start has none. */
  memo?: string;
}

/** An MCP server that a member was given with `mcp=`. */
export interface ToolServer {
  name: string;
  /** The only tools that the member gets. Default: all. */
  tools?: readonly string[];
  /** How to start it, on stdio. Without this, it is a server of the user's own provider settings. */
  program?: {
    command: string;
    args: readonly string[];
    /** The variables of `host.env` that it needs. Pass them by name: they may hold secrets. */
    envNames: readonly string[];
  };
}

/** An MCP server on stdio, for one turn. */
export interface McpServer {
  name: string;
  /** An absolute path. */
  command: string;
  args: readonly string[];
  /** The variables of `host.env` that the server needs. Pass them by name: one holds a secret. */
  envNames: readonly string[];
  tools: readonly string[];
  /** How long a call may take, in milliseconds. */
  timeoutMs: number;
}
