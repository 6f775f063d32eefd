/**
 * What lmctl needs of a forge such as GitHub. A refusal is an error of the kind `invalid`. Any other
 * kind is trouble that passes, such as a rate limit. Each call takes many things at once, so that
 * the number of requests doesn't grow with theirs.
 */
export interface Forge {
  /** Whether pull requests come from a fork. One of those can't be based on another. */
  isFork: boolean;
  /** The settings that let git log in as the forge's own client does. */
  gitSettings: string[];
  /** Throws if the client isn't installed. It asks the forge nothing. */
  requireClient(): void;
  /** The open issues with a label: all of them, or those that have changed since a moment. */
  issues(label: string, since?: number): Promise<Issue[]>;
  /** Which of some issues are closed or gone. */
  closedAmong(numbers: readonly number[]): Promise<number[]>;
  /** The titles of those numbers that are issues. A pull request's number has none. */
  titlesOf(numbers: readonly number[]): Promise<Map<number, string>>;
  /** The repository's template for the body of a pull request. */
  template(): Promise<string | undefined>;
  /** Opens a pull request, unless the branch has one that isn't among the `earlier`. */
  open(request: NewPullRequest): Promise<OpenedPullRequest>;
  retarget(id: string, baseBranch: string): Promise<void>;
  /** By the pull requests' ids. One that no longer exists is left out. */
  statuses(ids: readonly string[]): Promise<Map<string, PullRequestStatus>>;
  comments(ids: readonly string[]): Promise<Map<string, Comment[]>>;
  /** By commit. A new commit has none for a while, so having none says nothing. */
  checks(commits: readonly string[]): Promise<Map<string, CiCheck[]>>;
  /** Comments on a pull request, or in one of its threads. `key` comes back as a `replyKey`. */
  reply(id: string, reply: { key: string; text: string; thread?: string }): Promise<void>;
  /** A text that mentions nobody, closes nothing and loads nothing, and reads as it did. */
  inert(text: string): string;
}

export interface Issue {
  number: number;
  title: string;
  body: string;
  /** Who wrote its text, if neither they may write nor anyone has labelled it since. */
  unvouchedBy?: string;
  /** Those of people who may write to the repository. */
  comments: { author: string; text: string }[];
  /** How many others there are. */
  leftOut: number;
}

export interface NewPullRequest {
  branch: string;
  baseBranch: string;
  title: string;
  body: string;
  draft: boolean;
  earlier: readonly number[];
}

export interface OpenedPullRequest {
  id: string;
  number: number;
  url: string;
}

export interface PullRequestStatus {
  /** One that is `orphaned` was closed by nobody's wish, because its base branch was deleted. */
  state: "open" | "merged" | "closed" | "orphaned";
  /** It may lag behind a push. */
  head: string;
  baseBranch: string;
  /** The commit of the base branch that it was merged as. */
  mergedAs?: string;
  /** Undefined while the forge hasn't worked that out. */
  conflicts?: boolean;
  /** It changes when there may be a new comment. Undefined if there is none. */
  commentsMark?: string;
  /** It changes when a check of `head` ends. Undefined if none has failed. */
  checksMark?: string;
}

export interface Comment {
  key: string;
  author: string;
  url: string;
  text: string;
  /** Whether all who had a hand in its text may write to the repository. */
  isFromWriter: boolean;
  /** Whether it asks for a change, as a comment on a line does. */
  asksForChange: boolean;
  /** The file and line that it is about. */
  place?: string;
  thread?: string;
  /** Only lmctl's own replies have one. */
  replyKey?: string;
}

export interface CiCheck {
  /** It is the same on every commit. */
  name: string;
  state: "pending" | "failed" | "over";
  /** Its output up to the failure, or else what the forge knows of it. */
  log(): Promise<string>;
}
