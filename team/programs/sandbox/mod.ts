/** The sandbox, in which checks, hooks, set-ups and members' commands run. */
export { confiningScript, refusalOf } from "./confine.ts";
export { homeVariables, sandboxEnv } from "./environment.ts";
export { confinedHint, itemsToExpose } from "./expose_hint.ts";
export { furnishHome, gitIdentity } from "./furnish_home.ts";
export {
  borrowedObjects,
  nameFor,
  packageCaches,
  privateHome,
  removePrivateHome,
} from "./kept_folders.ts";
export { isCacheInHome, isMadeAnew, withPassingHome } from "./passing_home.ts";
export { look } from "./paths.ts";
export { safeGitVariables } from "./outside_git.ts";
export { clearPlaces, holdPlaces } from "./placeholders.ts";
export { PROJECT_SETTINGS } from "./project_settings.ts";
export { holdsLogin } from "./system.ts";
export { hasNetwork, type Policy } from "./policy.ts";
export { hostSurvey, type HostView, hostView } from "./other_host.ts";
export { installVariables } from "./installs.ts";
export { fixFor, installLine } from "./fix.ts";
export { requireSandbox, type SandboxState, sandboxState } from "./probe.ts";
export { visiblePaths } from "./view.ts";
