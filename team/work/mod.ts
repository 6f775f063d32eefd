/** The loop above the turn, which chats, queued mail and flow ops all go through. */
export { runWork, type WorkRequest } from "./run_work.ts";
