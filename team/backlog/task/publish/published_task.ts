import type { PullRequestLink } from "../../../base/store/mod.ts";

/** How a task stands on the remote, as `task publish --json` gives it. */
export interface PublishedTask {
  id: string;
  title: string;
  /** What was done, or in a dry run would be. One that is `current` needed nothing. */
  outcome: "opened" | "pushed" | "current" | "waiting" | "failed";
  branch: string;
  base: string;
  pullRequest: PullRequestLink | null;
  /** The body of a pull request that is new. */
  body: string | null;
  /** What a server that isn't GitHub said to the push. */
  answer: string | null;
  /** What holds it up. It may have gone out all the same, as when CI fails on it. */
  reason: string | null;
  hint: string | null;
}
