/** Decides which op of a flow, or which task, starts when. */
export { type Backlog, type Job, runJobs, type Slot } from "./run_jobs.ts";
