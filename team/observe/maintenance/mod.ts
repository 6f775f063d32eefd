/** Looks after the store: `prune`. */
export { prune, type Pruned } from "./prune.ts";
export { repairStore, restoreStore } from "./repair.ts";
