/** Loads a provider, and starts, reads and ends its programs. */
export { inPassingHome, runConfined, withWhatItMissed } from "./confined_check.ts";
export { checkEvent } from "./check_event.ts";
export {
  cleanUpAfter,
  endProcesses,
  MARK_VARIABLE,
  processesOfTurn,
  type ProcessIdentity,
  turnMark,
} from "./end_processes.ts";
export { ProviderHost } from "./host.ts";
export {
  asProviderFault,
  inProvider,
  type LoadedProvider,
  loadProvider,
  ProviderFault,
  providerNames,
} from "./load_provider.ts";
export { isSecretVariable, passwordsIn, redactor } from "./redact.ts";
export {
  evaluationOf,
  openUserShell,
  runShellCommand,
  type ShellOptions,
  type ShellResult,
  TIMED_OUT,
} from "./shell_command.ts";
export { commandOutput } from "./shell_output.ts";
