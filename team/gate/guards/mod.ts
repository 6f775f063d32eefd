/** What is looked for in a change before it is checked: large files, secrets and changed tests. */
export type { Change, Finding } from "./change.ts";
export { findChangedTests, type TestChanges } from "./changed_tests.ts";
export { findConflictMarkers } from "./conflict_markers.ts";
export { holdsSecret, secretsInCopiedFiles } from "./known_secrets.ts";
export { findSecrets } from "./secrets.ts";
export { shellCommands } from "./shell_commands.ts";
export { findLargeFiles } from "./size.ts";
export { type BaseFiles, checkScripts } from "./check_scripts.ts";
export { findKeys } from "./key_shapes.ts";
