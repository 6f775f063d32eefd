/** A repository's remote, and the forge that hosts it. All that is GitHub's is in `github/`. */
export type { CiCheck, Forge, Issue, PullRequestStatus } from "./forge.ts";
export { findRemote } from "./find_remote.ts";
export { lookEveryMs, patienceMs } from "./pace.ts";
export type { Remote, RemoteBranches } from "./remote.ts";
