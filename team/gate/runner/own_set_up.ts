/** Tells whether a set-up would run anything that an agent has changed. */
import { basename, join } from "node:path";
import { type ChangedEntry, entriesBetween, mergeBase } from "../../base/git/mod.ts";
import { plainFileText } from "../../base/platform/mod.ts";
import { isDependencyFile, type SetUpFiles } from "../../workspace/mod.ts";
import { shellCommands } from "../guards/mod.ts";
import { inputsOfInstall } from "./installs.ts";

/** These run no file of the project's. */
const PLAIN_PROGRAM = new RegExp(
  "^(\\[|:|\\}|cat|cd|chmod|cp|curl|cut|date|dirname|done|echo|exit|false|fi|grep|head|ln|ls|mkdir|" +
    "mv|printenv|printf|pwd|rm|set|sleep|tail|tee|test|touch|tr|true|wc|wget)$",
);
const SHELL = /^((ba|da|z)?sh|source|\.)$/;

/** All that isn't in the history of the user's HEAD counts as an agent's, landed or not. */
export async function isUsersOwnSetUp(files: SetUpFiles): Promise<boolean> {
  const { checkout, commit, tree = commit, setup } = files;
  const shared = await mergeBase(checkout, ["HEAD", commit]).catch(() => undefined);
  if (!shared) return false;
  const changes = await entriesBetween(checkout, shared, tree);
  if (changes.length === 0) return true;
  if (changes.some(({ path }) => isDependencyFile(path))) return false;
  return runsNoneOf(changes, setup, { ...files, followed: new Set() });
}

/** A program that isn't known, such as a build, may run any file. Files are told by name alone. */
function runsNoneOf(
  changes: readonly ChangedEntry[],
  script: string,
  project: SetUpFiles & { followed: Set<string> },
): boolean {
  const { top, paths, folder, followed } = project;
  return shellCommands(script).every(({ words }) => {
    const names = words.map((word) => basename(word));
    if (changes.some(({ path }) => names.includes(basename(path)))) return false;
    if (PLAIN_PROGRAM.test(words[0])) return true;
    const isInput = inputsOfInstall(words.join(" "), folder, project);
    if (isInput) return !changes.some(isInput);
    const isShell = SHELL.test(names[0]);
    if (!isShell && !words[0].includes("/")) return false;
    const name = isShell ? names.slice(1).find((word) => !/^-[eux]+$/.test(word)) : names[0];
    const scripts = paths.filter((path) => basename(path) === name);
    return scripts.length > 0 && scripts.every((path) => {
      if (followed.has(path)) return true;
      followed.add(path);
      const text = plainFileText(join(top, path));
      return text !== undefined && !/^#!(?!.*sh\b)/.test(text) &&
        runsNoneOf(changes, text, project);
    });
  });
}
