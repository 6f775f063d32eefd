/** What depends on the operating system: paths, files, programs and launcher scripts. */
export {
  clearIfKilled,
  hasLeftNothing,
  hasMarkOf,
  type Leftovers,
  startChild,
  STARTER_VARIABLE,
  startTool,
  undoIfKilled,
  watchChildrenWith,
  watcherIsTold,
} from "./children.ts";
export { denoArguments } from "./deno_arguments.ts";
export { fileText } from "./file_text.ts";
export { isInForeground, suspendJob } from "./job_control.ts";
export { launcherScript } from "./launcher_script.ts";
export {
  entryAt,
  expandHome,
  homeFolder,
  homePath,
  isFolder,
  isGone,
  isWithin,
  mayExist,
  namesInFolder,
  pathOfUrl,
  plainFileText,
  realPath,
  removePath,
  shortPath,
  textIfExists,
} from "./paths.ts";
export {
  isSuspended,
  type ListedProcess,
  listProcesses,
  type ProcessMark,
  signalChild,
  signalProcesses,
  withOffspring,
} from "./processes.ts";
export { childEnv, findProgram, type Finished } from "./programs.ts";
export { replaceFile, writeDraft } from "./replace_file.ts";
export { outputWasClosed } from "./closed_output.ts";
export { removeFolder, removeFolderNow } from "./remove_folder.ts";
