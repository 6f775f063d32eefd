/** claude 2.1 puts the model's command in an `eval`, between its own set-up and a note of the folder. */
const WRAPPED = /^eval '((?:[^']|'"'"')*)'(?: < \/dev\/null)? && pwd -P >\| \S+$/;
const BEFORE = " && eval '";

/**
 * The model's command in the line that claude gives its shell, or else that whole line. What this
 * gives is both judged and run, so a wrong guess can't let anything else out of the sandbox.
 */
export function commandIn(line: string): string {
  const quoted = WRAPPED.exec(line.slice(line.indexOf(BEFORE) + " && ".length))?.[1];
  return quoted?.replaceAll(`'"'"'`, "'") ?? line;
}
