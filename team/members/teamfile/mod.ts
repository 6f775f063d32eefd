/** Finds, reads, checks and writes teamfiles. */
export {
  type AddressedMember,
  addressOf,
  findMember,
  findSession,
  findTeamfile,
  labelOf,
  rereadMember,
  resolveAddress,
  resolveTeam,
  splitTeamWords,
  teamfilesIn,
  teamFlag,
  typedPath,
} from "./address.ts";
export { cloneTeamfile } from "./clone.ts";
export { realExposeItem, whyNotExposed } from "./exposed_paths.ts";
export { gatherFacts } from "./facts.ts";
export {
  assertEditable,
  editTeamfile,
  memberFolder,
  memoryFolder,
  readTeamfile,
  teamName,
} from "./file.ts";
export { movedFolder } from "./find_move.ts";
export { findForeign, foreignError, teamOfSession } from "./foreign.ts";
export { hireMember } from "./hire.ts";
export { type Linted, lintNamed, lintTeamfile, lintText, unreadable } from "./lint.ts";
export { saveLocalSession } from "./local_session.ts";
export { makeLocal } from "./make_local.ts";
export { plannedPath, type PlanOptions, planTeam } from "./plan.ts";
export { projectCommands } from "./plan_commands.ts";
export { DEFAULT_PATTERN, PATTERNS } from "./plan_patterns.ts";
export { assertProviderInstalled } from "./plan_providers.ts";
export { asStandIn, openSideSession } from "./side_session.ts";
export { loadTeam, type Team, type TeamMember } from "./team.ts";
