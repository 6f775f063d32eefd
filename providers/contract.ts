/** The contract between lmctl and a provider. Built-in providers and plugins follow the same one. */
import type { ProviderEvent, Usage } from "./events.ts";
import type { Host, Invocation } from "./host.ts";
import type { LiveSupport } from "./live.ts";
import type { Access, ResumedTurn, Session, Turn } from "./turn.ts";

export type * from "./events.ts";
export type * from "./host.ts";
export type * from "./live.ts";
export type * from "./turn.ts";

/** The default export of a provider module. */
export interface Provider {
  apiVersion: 1;
  /** The `provider=` value. */
  name: string;
  /** The program that `host.spawn` starts. Without one, the provider runs in process. */
  command?: string;

  /** Starts a session with a first message. Yields a `session` event before its `result`. */
  launch(turn: Turn, host: Host): AsyncIterable<ProviderEvent>;
  /** Runs one more turn in a session. */
  resume(turn: ResumedTurn, host: Host): AsyncIterable<ProviderEvent>;
  /**
   * The model that the session really used, spelled as `model=` takes it, or undefined if there is
   * no telling. lmctl asks only when the turn's `result` named none.
   */
  observeModel(session: Session, host: Host): string | undefined | Promise<string | undefined>;

  /** Holds a session open for many turns, which can be steered and interrupted. */
  live?: LiveSupport;
  /** The command line that opens a session in the provider's own interface. */
  interactive?(turn: Omit<ResumedTurn, "text">, host: Host): Invocation | Promise<Invocation>;
  /** The conversation as the provider stored it, oldest first. */
  transcript?(session: Session, host: Host): AsyncIterable<TranscriptEntry>;
  /** The model requests that it stored for a session. They tell what a turn used after lmctl died. */
  requests?(session: Session, host: Host): AsyncIterable<StoredRequest>;
  /** The provider's sessions for a folder, in any order. */
  listSessions?(dir: string, host: Host): AsyncIterable<ListedSession>;
  /** The names of the MCP servers in the user's own settings, which `mcp=` can then name. */
  ownServers?(env: Host["env"], dir: string): readonly string[] | Promise<readonly string[]>;
  /** The name of a variable in `env` that takes the place of a subscription login that exists. */
  keyOverLogin?(env: Host["env"]): string | undefined;

  /** Default: any model name is taken. */
  models?: ModelSupport;
  /** The `effort=` values that it honours, or "any" if they depend on the model. Default: none. */
  efforts?: readonly string[] | "any";
  /** The access levels that it can enforce. Default: only `full`. */
  access?: readonly Access[];
  /** Whether it honours `allow=` at `edit`. Default: no. */
  allow?: boolean;
  /** What it holds to `turn.sandbox`. Default: nothing, which lint warns of. */
  confines?: Confines;
  /** Whether it does so with a sandbox of its own. lmctl then puts something at each `readOnly` path. */
  ownSandbox?: boolean;
  /** The access levels at which a member can call teammates. Default: all. */
  delegation?: readonly Access[];
  /** Whether turns report usage. Without it, budgets can't see this provider. Default: no. */
  usage?: boolean;
  /** Whether it takes `turn.images` as images. Default: no. */
  images?: boolean;
  /** Whether it has structured output for `turn.schema`. Its result's text is then the JSON. */
  schema?: boolean;
  /** Whether it honours `turn.servers`. Default: no. */
  servers?: boolean;
  /** The command that installs the CLI. */
  installHint?: string;
  /** What to do about a missing or bad login, such as "run `claude auth login`". */
  loginHint?: string;
  /** The CLI version that the provider was run against. */
  testedVersion?: string;
  /** Something to know before spending a session. Lint shows it as a warning. */
  caution?: string;
}

/** What a provider holds to `turn.sandbox`. */
export interface Confines {
  /** Whether its shell's commands are confined. With "withheld", members must use the `run` tool. */
  shell?: boolean | "withheld";
  /** Whether its file tools keep to the sandbox's lists. With "reads", only those that read do. */
  files?: boolean | "reads";
}

/** Which `model=` values a provider takes. */
export interface ModelSupport {
  /** Whose models it offers, by catalog id: `anthropic`, `openai`, `google`, `deepseek`, … */
  vendors?: readonly string[];
  /** Its own aliases, and real models that the catalog lacks. */
  names?: readonly string[];
  /** The model that the tested version runs when no `model=` is given and the user has set none. */
  default?: string;
  /** Whether it can be set up for any vendor's models. */
  anyVendor?: boolean;
  /** Whether this user has pointed it at another endpoint, which may serve other models. */
  customEndpoint?(env: Host["env"]): boolean;
}

/** One message of a stored conversation. */
export interface TranscriptEntry {
  role: "user" | "assistant";
  text: string;
  /** Milliseconds since 1970. */
  at?: number;
}

/** One model request of a stored conversation. */
export interface StoredRequest {
  /** Milliseconds since 1970. */
  at: number;
  usage: Usage;
  model?: string;
}

/** A session in the provider's own store. */
export interface ListedSession {
  id: string;
  /** Milliseconds since 1970. */
  updatedAt?: number;
  title?: string;
  model?: string;
}
