/** Ways to end a turn early. */
export interface TurnOptions {
  /** Ends the turn and its processes, with `interrupted`. */
  signal?: AbortSignal;
  /** Ends a turn that takes longer, with `timeout`. */
  timeoutMs?: number;
}

/** What work must pass, what it may spend, and whether it may ask. */
export interface WorkOptions extends TurnOptions {
  /** Starts no turn once all that the call sets off has cost so many dollars. */
  budgetUsd?: number;
  /** A shell command that must pass before the work is done. */
  check?: string;
  /** The member who must approve the work, once the check has passed. */
  review?: string;
  /** Globs for the paths that the work may not change. */
  protect?: readonly string[];
  /** The most tries at passing. Default: the member's `rounds=`, or 3. */
  rounds?: number;
  /** How long a member waits for an answer or an approval. Default: nobody is there. */
  askMs?: number;
}

/** The options of `chat` and `streamChat`. */
export interface ChatOptions extends WorkOptions {
  /** How long to wait for a busy member, or for a usage limit to lift. Default: not at all. */
  waitMs?: number;
  /** The paths of images to send, and of other files for the member to read. */
  attach?: readonly string[];
  /** A JSON Schema that the reply must meet. The result then has `replyJson`. */
  schema?: object;
}

/** The options of `runTasks`. */
export interface TaskRunOptions extends WorkOptions {
  /** How many tasks run at once. Default: 4. */
  parallel?: number;
  /** The branch that work lands on. Default: `lmctl/<team>/landed`. */
  into?: string;
  /** Whether to start though the check fails before any task has run. */
  allowFailing?: boolean;
  /** Whether to leave out the repository's `pre-commit` and `commit-msg` hooks. */
  noVerify?: boolean;
  /** Where set-up, hooks and checks run. Default: the setting `runner`. */
  runners?: readonly string[];
  /** The only tasks to run, with those that they need. */
  ids?: readonly string[];
  /** The member that takes over, once, a task that is stuck or out of rounds. */
  escalate?: string;
  /** Whether to forget the options that the team keeps from its last run. */
  defaults?: boolean;
}
