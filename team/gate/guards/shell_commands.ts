/** Reads a shell script well enough to tell what it starts. Nothing is ever run from this. */

export interface ShellCommand {
  /** The program and its arguments, without quotes and without wrappers such as `env` or `npx`. */
  words: string[];
  /** Whether the script goes on to look at its output, as a test does with the code under test. */
  isExamined: boolean;
}

/** A comment, an operator, or a word with its quotes. */
const TOKEN =
  /#.*|\d*[<>]+&?[ \t]*[^\s;&|()]*|[;&|]+|[\n()]|(?:"(?:[^"\\]|\\.)*"|'[^']*'|\\.|[^\s;&|()<>"'\\])+/g;
const SUBSTITUTION = /\$\(([^()]*)\)|`([^`]*)`/g;
const HERE_DOCUMENT = /<<-?[ \t]*["']?([A-Za-z]\w*)["']?(.*)\n[^]*?^\t*\1$/gm;
const ASSIGNMENT = /^(\w+)=(.*)/s;

/** What only starts the command that follows it. */
const WRAPPER =
  /^(if|then|else|elif|do|while|until|[!{]|time|exec|command|env|export|local|readonly|nice|nohup|timeout|xvfb-run|xargs|npx|bunx|uvx|cross-env|dotenv|c8|nyc|-.*|\d[\d.]*[smh]?)$/;
const TWO_WORD_WRAPPER = /^((uv|poetry|pipenv|pdm|hatch) run|(bundle|npm|pnpm|yarn) exec)$/;

export function shellCommands(script: string): ShellCommand[] {
  const inner: string[] = [];
  let text = script.replaceAll("\\\n", " ").replace(/^[ \t]*#.*/gm, "").replace(
    HERE_DOCUMENT,
    "$2",
  );
  for (let before = ""; before !== text;) {
    before = text;
    text = text.replace(SUBSTITUTION, (_all, modern?: string, old?: string) => {
      inner.push(modern ?? old ?? "");
      return "$_";
    });
  }
  const variables = new Map<string, string>();
  return [
    ...commandsIn(text, variables),
    ...commandsIn(inner.join("\n"), variables).map(({ words }) => ({ words, isExamined: true })),
  ];
}

function commandsIn(text: string, variables: Map<string, string>): ShellCommand[] {
  const commands: ShellCommand[] = [];
  let [words, isExamined]: [string[], boolean] = [[], false];
  let pipedFrom: ShellCommand | undefined;
  for (const token of [...text.match(TOKEN) ?? [], "\n"]) {
    if (/^(#|\d*[<>])/.test(token)) isExamined ||= /^1?>+(?!&|\s*\/dev\/)/.test(token);
    else if (!/^[;&|\n()]/.test(token)) words.push(...expand(token, variables));
    else {
      const command: ShellCommand = { words: unwrap(words, variables), isExamined };
      if (pipedFrom && /^(e?grep|diff|cmp|jq|wc)$/.test(command.words[0])) {
        pipedFrom.isExamined = true;
      }
      if (command.words.length > 0) commands.push(command);
      [words, isExamined, pipedFrom] = [[], false, token === "|" ? command : undefined];
    }
  }
  return commands;
}

/** A variable that stands alone may hold several words, such as a program and its options. */
function expand(token: string, variables: Map<string, string>): string[] {
  const word = token.replace(/"((?:[^"\\]|\\.)*)"|'([^']*)'|\\(.)/g, "$1$2$3")
    .replace(/\$\{?(\w+)\}?/g, (all, name: string) => variables.get(name)?.slice(0, 1000) ?? all);
  return /^"?\$\{?\w+\}?"?$/.test(token) ? word.split(" ") : [word];
}

/** Notes the variables that a command sets, and gives what is left to run. */
function unwrap(words: string[], variables: Map<string, string>): string[] {
  for (let at = 0; at < words.length; at++) {
    const [, name, value] = ASSIGNMENT.exec(words[at]) ?? [];
    if (words[at] === "for") {
      variables.set(words[at + 1], words.slice(at + 3).join(" "));
      break;
    }
    if (name) variables.set(name, value);
    else if (TWO_WORD_WRAPPER.test(`${words[at]} ${words[at + 1]}`)) at++;
    else if (!WRAPPER.test(words[at])) return words.slice(at);
  }
  return [];
}
