import type { Step } from "./script.ts";

/**
 * For a package whose dependencies are ranges. With this flag npm installs the same tree on any day.
 * Move the date on when such a package's pinned version is newer.
 */
export const AS_TESTED = "--before=2026-12-31";

/** What to fetch from npm. */
export interface Package {
  /** Names the cache folder. For a CLI it is also the `provider=` value and the command. */
  name: string;
  package: string;
  version: string;
  /** More packages to install beside it, by exact version. */
  pins?: Record<string, string>;
  /** Dependencies whose install scripts must run. The package's own always do. */
  scripts?: string[];
  npmFlags?: string[];
}

/** How to install a provider's CLI and point it at the scripted model. */
export interface Recipe extends Package {
  /** The `model=` value to run with. */
  model: string;
  /** Variables, given the scripted model's origin (`http://127.0.0.1:PORT`). Keys are dummies. */
  env(origin: string): Record<string, string>;
  /** Files to write, by their path from `HOME`. */
  files?(origin: string): Record<string, string>;

  /** A call of the CLI's own tool for creating a file, given an absolute path. */
  write?(path: string, text: string): Step;

  /** Whether it can't run without `model=`. Otherwise it is seeded without, to observe one. */
  needsModel?: boolean;
  /**
   * The model that lmctl should report, given the names in the request and in the answer, or
   * undefined if there is no telling. Default: the name in the answer.
   */
  observed?(requested: string, served: string): string | undefined;
  /** An id of the CLI's own form that no session has. Default: a UUID. */
  unknownSession?: string;
  /** How it reaches its teammates. Default: by MCP. */
  route?: "mcp" | "shell";
  /** Whether a 2 MB message is handed over as a file that the message names. */
  bigPromptAsFile?: boolean;
  /** What the CLI can't do, with what lmctl must say instead of trying. */
  refuses?: {
    /** In the error of the chat. */
    bigPrompt?: RegExp;
    /** In lint's output for a member at default access. */
    delegation?: RegExp;
  };
}
