import { shellWord } from "../../team/words.ts";

/**
 * An error's hint was worded for the folder where its lmctl ran, and a reader of the page may be in
 * any. This names the teamfile by its whole path in each command that a text offers.
 */
export function withWholePaths(text: string, team: string): string {
  return text.replace(/`lmctl ([^`\n]+)`/g, (_, line: string) => {
    const words = line.replace(/(?:[^\s'\\]|\\.|'[^']*')+/g, (word) => wholeWord(word, team));
    const lacksTeam = words.startsWith("task ") && !words.includes(" --team ");
    return `\`lmctl ${words}${lacksTeam ? ` --team ${shellWord(team)}` : ""}\``;
  });
}

function wholeWord(word: string, team: string): string {
  const plain = word.replace(/'([^']*)'|\\(.)/g, "$1$2");
  const [, path, alias = ""] = plain.match(/^(?:\.\/)?(.*\.[^./:]+)(:[^:]+)?$/) ?? [];
  return path && team.endsWith(`/${path}`) ? shellWord(team + alias) : word;
}
