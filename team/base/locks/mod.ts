/** File locks, and the test of whether the process that owns a row still runs. */
export { FileLock } from "./file_lock.ts";
export { isAlive, Liveness, removeOwnerFiles } from "./liveness.ts";
