/** What `config.toml` can set. The variable `LMCTL_<KEY>` overrides each key but the tables. */
export interface Settings extends SettingsTables {
  mailboxQueueEnabled: boolean;
  maxCallDepth: number;
  maxMailHops: number;
  dailyBudgetUsd?: number;
  /** A shell command that hears of finished runs, failures, caps and limits. */
  notify?: string;
  /** How long a provider's process is kept after its turn. With 0, none is kept. */
  keepWarmMs: number;
  /** The most processes that are kept so. */
  maxWarm: number;
  /** Whether checks, hooks, set-ups and members' commands are confined. */
  sandbox: boolean;
  /** Where set-ups, hooks and checks run. Each name is `local` or one of `runners`. */
  runner: readonly string[];
}

export interface SettingsTables {
  /** Prices are kept by the model's name, in lower case. */
  prices: ReadonlyMap<string, Rates>;
  accounts: ReadonlyMap<string, Environment>;
  mcpServers: ReadonlyMap<string, Environment & { command: string; args: readonly string[] }>;
  /** It has no prototype, so any name can be looked up. */
  runners: Record<string, RunnerSettings>;
}

/** No value can be read as an option. `cpu` and `memory` are spelt as that kind's program wants. */
export type RunnerSettings =
  & { slots?: number }
  & (
    | {
      kind: "container";
      image: string;
      engine?: "docker" | "podman";
      cpu?: string;
      memory?: string;
    }
    | { kind: "ssh"; hosts: string[]; sandbox: boolean }
    | {
      kind: "kubernetes";
      context?: string;
      namespace?: string;
      image: string;
      cpu?: string;
      memory?: string;
    }
  );

/** US dollars for a million tokens. */
export interface Rates {
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
}

/** Changes to a program's environment, as the file has them. */
export interface Environment {
  env: Readonly<Record<string, string>>;
  /** For each variable, the one in lmctl's own environment that gives its value. */
  env_from: Readonly<Record<string, string>>;
  unset?: readonly string[];
}
