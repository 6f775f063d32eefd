/** What the gate is given, and what it answers. */
import type { CheckResult } from "../base/store/mod.ts";
import type { ErrorKind } from "../error.ts";

/** Some work, as a commit in the user's repository. */
export interface Candidate {
  checkout: string;
  /** The commit that the work is a change to. */
  base: string;
  commit: string;
  tree: string;
  /** The message that it is to land with. */
  message: string;
}

/** What a candidate must pass. */
export interface Demands {
  commands: readonly string[];
  /** Globs for the paths that it may not change. */
  protect: readonly string[];
  /** Where the commands run, from the top of the repository. */
  folder: string;
  setup?: string;
  copy?: readonly string[];
  expose?: readonly string[];
  /** How long one command may run. */
  timeoutMs?: number;
  /** The steps to leave out. */
  skip?: readonly ("guards" | "hooks" | "old tests")[];
  /** Whether work that raises no doubt and changes no test may go on unchecked, to the queue. */
  checkedLater?: boolean;
}

export interface Verdict {
  /** The candidate that was judged. It is a new one if a hook reformatted its files. */
  candidate: Candidate;
  /** The last command that ran on it, and the file with that command's whole output. */
  check?: CheckResult;
  log?: string;
  tests?: ChangedTests;
  /** Whether its check was left for later. */
  isUnchecked?: boolean;
  /** With a refusal the work can't land. With a doubt it can, once someone has approved that. */
  refusal?: Refusal;
  doubts: Doubt[];
}

/** The existing tests, and the files that run them, that some work has changed. */
export interface ChangedTests {
  files: string[];
  removed: string[];
  /** How the check failed with those files as the base has them, if it did. */
  failure?: CheckResult;
}

/** Why work didn't pass. */
export interface Refusal {
  kind: ErrorKind;
  /** Completes "Coder's work …". */
  summary: string;
  /** The output or the review, line for line. */
  evidence?: string;
  /** What the author is to do about it. With none, another round is no use. */
  advice?: string;
  /** If a command failed in the sandbox: the items of `expose=` that its output points to. */
  toExpose?: string[];
  /** What a guard found, in words that stay the same if the author keeps it. */
  findings?: string[];
  /** The check that failed, and when its first run ended, on the clock of `performance.now()`. */
  failedCheck?: {
    command: string;
    endedAt: number;
    /** Whether these very files had failed it before. */
    isKnown: boolean;
  };
  /** The files in which it conflicts with other work. */
  conflicts?: string[];
  /** Whether it is no fault of the author's, and so uses up none of its rounds. */
  isFree?: boolean;
}

/** Something that may be right or wrong, which the gate can't tell. */
export interface Doubt {
  about: "guards" | "tests";
  /** Completes "Coder's work …". It leaves out no file, since an approval covers them all. */
  summary: string;
  /** It is the same for as long as the changes in doubt are, and so is what an approval covers. */
  key: string;
}
