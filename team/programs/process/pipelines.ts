/** Makes a failure in any part of a pipeline count, without failing the pipelines that are sound. */
import { shellWord } from "../../words.ts";

/** What the shell doesn't read as operators: escapes, quotes, expansions and comments. */
const QUOTED =
  /\\.|'[^']*'|"(?:\\.|\$\([^()]*\)|[^"\\])*"|`[^`]*`|\$\([^()]*\)|\$\{[^{}]*\}|(?<!\S)#[^\n]*/gs;
const PIPE = /(?<!\|)\|(?!\|)/;
/** Commands with nothing but pipes between them. `2>&1` has no `&` of its own. */
const PIPELINE = /(?:[<>]&|(?<!\|)\|(?!\|)\s*|[^;&|(){}\n])+/g;
const KEYWORDS = /^\s*(?:(?:then|do|else|if|elif|while|until|!)\s+)*/;
const OPENS_A_BLOCK = /(?:^|\|)\s*(?:(?:if|while|until|for|case)\s|$)/;
/** These stop reading early, and the program before them then dies of SIGPIPE. */
const EARLY_READER = /\|\s*(?=(?:head|grep)(?:\s|$))/g;
/** These write for ever, so nothing may wait for their end. */
const ENDLESS_WRITER =
  /^\s*yes\b|\/dev\/(?:u?random|zero)|\b(?:tail|logs|journalctl)\b[^|]*\s(?:-\w*[fF]|--follow)\b/;

/** Being cut off would hide whether the writer was going to fail, so it is read to its end. */
const READ_TO_END = 'lmctl_read_all() { "$@"; set -- $?; command -p cat >/dev/null; return "$1"; }';

/** dash has pipefail only since 0.5.13. Its `echo` reads backslashes, and bash's must too. */
const LIKE_DASH = `set +B; echo() {
  local IFS=' '
  if [ "\${1-}" = -n ]; then shift; printf %b "$*"; else printf '%b\\n' "$*"; fi
}`;

const NO_PIPEFAIL = "lmctl: /bin/sh can't tell if the first part of a pipeline fails, " +
  "and there is no bash; install bash, or take the pipe out of the command";

/** Whether a command may have a pipeline. One that has none runs in /bin/sh just as it is. */
export function mayHavePipeline(command: string): boolean {
  return PIPE.test(command);
}

/** A script for /bin/sh that runs `script` with pipefail, in bash if /bin/sh has none. */
export function withPipefail(script: string, bash: string | undefined): string {
  const strict = `set -o pipefail; ${READ_TO_END}; ${script}`;
  const otherwise = bash
    ? `exec ${shellWord(bash)} --posix -c ${shellWord(`${LIKE_DASH}; ${strict}`)} /bin/sh`
    : `{ echo ${shellWord(NO_PIPEFAIL)}; exit 126; }`;
  return `(set -o pipefail) 2>/dev/null || ${otherwise}; ${strict}`;
}

/**
 * Adapts the pipelines that pipefail alone would get wrong. `! lint | grep error` would pass when
 * `lint` fails, and `yes | install` and `test | head` would fail by SIGPIPE.
 */
export function adaptPipelines(given: string): string {
  const command = given.replace(QUOTED, adaptSubstitution);
  const bare = command.replace(
    QUOTED,
    (quoted) => (quoted[0] === "#" ? ";" : "_").repeat(quoted.length),
  );
  // The text of a here-document can't be told from commands.
  if (bare.includes("<<")) return given;
  let adapted = "";
  let done = 0;
  for (const { 0: found, index } of bare.matchAll(PIPELINE)) {
    const keywords = found.match(KEYWORDS)?.[0] ?? "";
    const [start, end] = [index + keywords.length, index + found.length];
    const [shape, text] = [bare.slice(start, end), command.slice(start, end)];
    const isPattern = bare[end] === ")" && /\bcase\s/.test(bare);
    if (!PIPE.test(shape) || isPattern) continue;
    const isQuestion = /!|if|while|until/.test(keywords) ||
      /^&&\s*(?:exit [1-9]|false)/.test(bare.slice(end));
    const isWhole = !OPENS_A_BLOCK.test(shape) && !/^\s*(?:done|fi|esac)\b/.test(shape) &&
      !/[)}]/.test(bare[index - 1] ?? "");
    adapted += command.slice(done, start);
    done = end;
    if (isWhole && isQuestion) adapted += `(set +o pipefail; ${text})`;
    else if (isWhole && ENDLESS_WRITER.test(text)) adapted += forgivingWriter(shape, text);
    else adapted += readingToEnd(shape, text);
  }
  return adapted + command.slice(done);
}

function adaptSubstitution(quoted: string): string {
  const [, quote, inner] = quoted.match(/^("?)\$\(([^()]*)\)\1$/) ?? [];
  return inner === undefined ? quoted : `${quote}$( ${adaptPipelines(inner)})${quote}`;
}

/** The first part can only end by being cut off, and so can the filters that it feeds. */
function forgivingWriter(shape: string, text: string): string {
  let at = 0;
  const parts = shape.split("|").map(({ length }) => text.slice(at, (at += length + 1) - 1));
  const isFilter = (part: string): boolean => /^\s*(?:\w+=\S* )*(?:tr|base64|fold|od)\b/.test(part);
  return parts.map((part, index) =>
    index < parts.length - 1 && (ENDLESS_WRITER.test(part) || isFilter(part))
      ? `{ ${part} || [ $? = 141 ]; }`
      : part
  ).join("|");
}

function readingToEnd(shape: string, text: string): string {
  return [...shape.matchAll(EARLY_READER)].map(({ 0: pipe, index }) => index + pipe.length)
    .reduceRight((rest, at) => `${rest.slice(0, at)}lmctl_read_all ${rest.slice(at)}`, text);
}
