/** The sandbox, in which checks, hooks, set-ups and members' commands run. */
export { confine, type Confined, confinedShellScript, refusalOf } from "./confine.ts";
export { packageCaches, privateHome } from "./kept_folders.ts";
export type { Policy } from "./policy.ts";
export { requireSandbox, type SandboxState, sandboxState } from "./probe.ts";
export { visiblePaths } from "./view.ts";
